# Dynamic parallelism. A kernel that another launches is judged with it, and the simulator runs neither.

export CuDeviceStream, dynamic_cufunction

struct CuDeviceStream
    handle::Ptr{Cvoid}
end

@inline CuDeviceStream(flags::Integer=1) =
    CuDeviceStream(Ptr{Cvoid}(device_runtime(Val(:cudaStreamCreateWithFlags), flags % UInt)))
@inline unsafe_destroy!(stream::CuDeviceStream) =
    (device_runtime(Val(:cudaStreamDestroy), UInt(stream.handle)); nothing)

"Stands for a call of NVIDIA's library for kernels, whose result decides nothing in a verdict."
@device_function @inline device_runtime(name::Val, operand::UInt)::UInt = emit_runtime_call(name, operand)

@generated emit_runtime_call(::Val{name}, operand::UInt) where {name} =
    :(@inline; ccall($("extern $name"), llvmcall, UInt, (UInt,), operand))

@inline cudaGetLastError() = device_runtime(Val(:cudaGetLastError), UInt(0)) % Cint

const NO_WAITING = Val(Symbol("from compute capability 9.0, a kernel cannot call `device_synchronize`"))

@device_override function device_synchronize()
    KernlensDevice.assert_statically(KernlensDevice.sm_major() < 9, NO_WAITING)
    device_runtime(Val(:cudaDeviceSynchronize), UInt(0))
    return nothing
end

struct DeviceKernel{F,Types}
    f::F
end

@inline function dynamic_cufunction(f::F, ::Type{Types}=Tuple{}) where {F<:Function,Types}
    KernlensHooks.launches_child(signature_with(F, Types))
    return DeviceKernel{F,Types}(f)
end

@generated signature_with(::Type{F}, ::Type{Types}) where {F,Types} = Tuple{F,Types.parameters...}

@inline function (::DeviceKernel)(arguments::Vararg{Any,N}; blocks::CuDim=1, threads::CuDim=1, shmem::Integer=0,
                                  stream::CuDeviceStream=CuDeviceStream(C_NULL)) where {N}
    device_runtime(Val(:cudaLaunchDevice), (prod(blocks) * prod(threads) + shmem) % UInt)
    return nothing
end

@inline child_kernel(f::F, arguments::Vararg{Any,N}) where {F,N} = dynamic_cufunction(f, types_of(arguments...))

@generated types_of(arguments::Any...) = Tuple{arguments...}

"The code for `@cuda dynamic=true`."
function child_launch_code(syntax::KernlensHost.LaunchSyntax)
    launch = KernlensHost.take_switch!(syntax, :launch, true)
    all(keyword::Pair -> keyword.first in LAUNCH_OPTIONS, syntax.keywords) ||
        error("@cuda dynamic parallelism does not support backend-specific or compiler keyword arguments")
    kernel, arguments = gensym(:kernel), gensym(:arguments)
    options = (Expr(:kw, name, value) for (name, value) in syntax.keywords)
    return :(let $arguments = ($(syntax.call[2:end]...),), $kernel = $child_kernel($(syntax.call[1]), $arguments...)
        $launch && $kernel($arguments...; $(options...))
        $kernel
    end)
end
