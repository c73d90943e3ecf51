# The virtual driver's calls to us. tools/driver/Host.h describes these records.

const IMAGE_SIGNATURE = 0x736e656c6e72656b

struct DriverBuffer
    address::Ptr{UInt8}
    bytes::Int
    written::Ptr{UInt8}
end

struct DriverLaunch
    kernel::Int
    blocks::Hooks.Dim3
    threads::Hooks.Dim3
    shmem::Int
    max_threads::Int
    max_shmem::Int
    arguments::Ptr{Ptr{Cvoid}}
    buffers::Ptr{DriverBuffer}
    buffer_count::Int
    cooperative::Bool
    stale::Bool
    complete::Bool
end

@enum DriverOutcome::UInt8 COMPLETED UNFINISHED STRAY FAILED

struct DriverHost
    capability::Int
    epoch::Ptr{Int}
    launch::Ptr{Cvoid}
    stale_read::Ptr{Cvoid}
    may_move::Ptr{Cvoid}
end

"The library, once it is attached."
const DRIVER = Ref(C_NULL)

driver_function(name::Symbol) = Libc.Libdl.dlsym(DRIVER[], name)
claim(address::Ptr) = ccall(driver_function(:kernlensClaim), Bool, (Ptr{Cvoid},), address)
spoil(address::Ptr) = ccall(driver_function(:kernlensSpoil), Cvoid, (Ptr{Cvoid},), address)

"The callable and the arguments of a launch. The driver has CUDA.jl's kernel state before them."
function launch_values(judged::Probe.Judged, arguments::Ptr{Ptr{Cvoid}})
    values, position = Any[], 1
    for T in Probe.argument_types(judged.request)
        if !Probe.is_passed(T)
            push!(values, Base.issingletontype(T) ? T.instance : T.parameters[1])
            continue
        end
        bytes = unsafe_load(arguments, position += 1)
        # An invalid kernel's launch is not run, and may have arguments that cannot be read.
        push!(values, isbitstype(T) ? ccall(:jl_new_bits, Any, (Any, Ptr{Cvoid}), T, bytes) :
                      judged.kernel.valid ? unsafe_load(Ptr{Base.allocatedinline(T) ? T : Any}(bytes)) : nothing)
    end
    return values
end

function offer_launch(order::DriverLaunch)
    judged = session().kernels[order.kernel]
    buffers, written = Vector{UInt8}[], Union{Nothing,Vector{UInt8}}[]
    for buffer in unsafe_wrap(Array, order.buffers, order.buffer_count)
        push!(buffers, unsafe_wrap(Array, buffer.address, buffer.bytes))
        push!(written, buffer.written == C_NULL ? nothing :
                       unsafe_wrap(Array, buffer.written, cld(buffer.bytes, 8)))
    end
    return Hooks.launch(Hooks.Launch(; judged.kernel, values=launch_values(judged, order.arguments),
                                     order.blocks, order.threads, order.shmem, order.cooperative,
                                     order.max_threads, order.max_shmem, buffers, written,
                                     order.stale, order.complete))
end

function run_launch(order::Ptr{DriverLaunch}, stray::Ptr{UInt})
    try
        outcome = Base.invoke_in_world(session().world, offer_launch, unsafe_load(order))::Hooks.Outcome
        outcome.status === :stray && (unsafe_store!(stray, parse(UInt, outcome.reason)); return STRAY)
        return outcome.status === :completed ? COMPLETED : UNFINISHED
    catch exception
        project().failure = exception
        return FAILED
    end
end

function attach_driver(runtime::Project)
    DRIVER[] = Libc.Libdl.dlopen(runtime.driver)
    host = DriverHost(runtime.capability, Base.unsafe_convert(Ptr{Int}, Hooks.EPOCH),
                      @cfunction(run_launch, DriverOutcome, (Ptr{DriverLaunch}, Ptr{UInt})),
                      @cfunction(Hooks.stale_read, Cvoid, ()), @cfunction(Hooks.may_compute, Bool, (Int,)))
    return ccall(driver_function(:kernlensAttach), Cvoid, (Ref{DriverHost},), host)
end

precompile(offer_launch, (DriverLaunch,))
precompile(attach_driver, (Project,))
