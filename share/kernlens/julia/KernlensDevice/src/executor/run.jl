# Runs one launch and says how it went.

"What each thread does: call `values[1]` on the other values, whose types `Signature` lists."
struct KernelCall{Signature}
    values::Vector{Any}
end

# Inlining the kernel specialises it on every argument, as the GPU compiler does. The `ccall` keeps
# Julia from interpreting it under `--compile=min`.
@generated function (call::KernelCall{Signature})() where {Signature}
    values = Any[Base.isType(T) ? T.parameters[1] : :(call.values[$index]::$T)
                 for (index, T) in enumerate(Signature.parameters)]
    names = [Symbol(:value, index) for index in eachindex(values)]
    return quote
        isempty(call.values) && ccall(:abort, Cvoid, ())
        $((:($name = $value) for (name, value) in zip(names, values))...)
        @inline $(Expr(:call, names...))
        return nothing
    end
end

"More tasks than this would take too much memory."
const MAX_RESIDENT_THREADS = 1 << 14

function prepare!(executor::Executor, launch::KernlensHooks.Launch, cooperative::Bool)
    executor.grid, executor.block_size = index3(launch.blocks), index3(launch.threads)
    executor.threads_per_block = prod(launch.threads)
    executor.cooperative = cooperative
    executor.failure = nothing
    executor.order_dependent = false
    foreach(empty!, (executor.threads, executor.warnings, executor.heap))
    truncate(executor.output, 0)
    resident = cooperative ? prod(launch.blocks) : 1
    resident * executor.threads_per_block <= MAX_RESIDENT_THREADS ||
        throw(Skip("it is a cooperative launch of more than $MAX_RESIDENT_THREADS threads"))
    for _ in 1:resident
        block = Block(launch.shmem)
        register(block.dynamic)
        for rank in 0:executor.threads_per_block-1
            push!(executor.threads, Thread(; index=position_of(rank, executor.block_size), block,
                                           slot=length(executor.threads) + 1,
                                           lane=rank % WARP_SIZE))
        end
    end
    return nothing
end

"Run `body` as every thread, within the time that is left. Returns what ended that early, if any."
function run_timed!(executor::Executor, @nospecialize(body::Any))
    executor.body = body
    Base.invokelatest(precompile, Tuple{typeof(body)})
    started, allowed = processor_seconds(), seconds_left()
    BUDGET.deadline = started + allowed
    patience = ceil(allowed) + 1
    executor.emulating || interrupt_after(patience)
    try
        run_threads!(executor)
    finally
        interrupt_after(0.0)
    end
    elapsed = processor_seconds() - started
    BUDGET.seconds += elapsed
    return executor.failure isa DivideError && elapsed > allowed ? out_of_time() : executor.failure
end

function as_fault(@nospecialize(exception::Any))
    exception isa Fault && return exception
    message = Base.invokelatest(sprint, showerror, exception)::String
    return Fault(exception isa BoundsError ? :out_of_bounds : :exception,
                 String(first(eachsplit(message, '\n'))))
end

"Pass on what the kernel printed and did wrong."
function conclude(executor::Executor, @nospecialize(failure::Any))
    position(executor.output) > 0 && Base.invokelatest(write, stdout, take!(executor.output))
    foreach(KernlensHooks.device_fault, executor.warnings)
    failure === nothing && return Outcome(; status=:completed, executor.order_dependent)
    failure isa StackOverflowError && throw(Skip("it recurses too deeply for the CPU executor"))
    failure isa Union{Skip,InterruptException,KernlensHooks.Unsupported} && throw(failure)
    KernlensHooks.device_fault(device_fault(as_fault(failure), executor.current, executor.backtrace))
    return Outcome(; status=:faulted)
end

"Run `launch` on the CPU, with each thread calling `values[1]` on the other values."
function execute(launch::KernlensHooks.Launch, values::Vector{Any}, cooperative::Bool)
    executor = EXECUTOR
    Base.@lock EXECUTOR_LOCK try
        reserve_steps(prod(Float64, launch.blocks) * prod(launch.threads))
        prepare!(executor, launch, cooperative)
        body = Base.invokelatest(KernelCall{signature_of(values)}, values)
        return conclude(executor, run_timed!(executor, body))
    catch exception
        exception isa Skip || rethrow()
        return Outcome(; status=:skipped, exception.reason)
    end
end

signature_of(values::Vector{Any}) = Tuple{Any[Core.Typeof(value) for value in values]...}
