# Calls from a kernel to the host. Such a kernel is judged, and the simulator does not run it.

struct HostCall{Result,Arguments}
    buffer::LLVMPtr{UInt8,AS.Global}
end

mutable struct HostCallHolder
    const hc::HostCall
    const task::Task
end

function HostCallHolder(::Base.Callable, Result::Type, Arguments::Type{<:Tuple}; options...)
    return HostCallHolder(HostCall{Result,Arguments}(reinterpret(LLVMPtr{UInt8,AS.Global}, C_NULL)), @async nothing)
end

Base.istaskdone(holder::HostCallHolder) = istaskdone(holder.task)

for name in (:free!, :finish!, :non_continuous!)
    @eval $name(::HostCallHolder) = nothing
end

@intrinsic AMD @inline function hostcall!(call::HostCall{Result,Arguments},
                                          arguments::Any...)::Result where {Result,Arguments}
    ccall("extern __ockl_hostcall", llvmcall, Cvoid, (UInt,), reinterpret(UInt, call.buffer))
    unsafe_store!(reinterpret(LLVMPtr{Arguments,AS.Global}, call.buffer), convert(Arguments, arguments))
    return unsafe_load(reinterpret(LLVMPtr{Result,AS.Global}, call.buffer))
end
