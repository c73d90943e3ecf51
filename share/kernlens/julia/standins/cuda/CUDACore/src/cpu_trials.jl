# What a kernel has that a GPU takes and `CPU()` does not. Whether it comes to a vendor's function depends on its
# branches and on the host's methods, so a kernel that names one is tried as host code, on copies of its arguments.
# So is one that names a method which the script has written for a GPU.

"The most work items of one trial, unless two workgroups have more."
const TRIED_ITEMS = 1 << 14

"The macros that expand to calls of these functions."
const MACROS_BY_CALL = Dict(:atomic_arrayset => Symbol("CUDA.@atomic"), :cuprint => Symbol("@cuprint"),
                            :printf => Symbol("@cuprintf"), :assertion_failed => Symbol("@cuassert"))

"Throw if the kernel's parameters take only what a GPU is given."
function require_host_method(@nospecialize(kernel::KA.Kernel), @nospecialize(args::Tuple))
    types = Any[typeof(kernel.f), Any]
    for position in 1:nfields(args)
        push!(types, Core.Typeof(getfield(args, position)))
    end
    isempty(Base._methods_by_ftype(Tuple{types...}, -1, Base.get_world_counter())::Vector{Any}) || return nothing
    throw(Refusal("`$(KA.kernel_name(kernel))` takes only a GPU's arrays, and on `CPU()` it gets others; " *
                  "declare its parameters as `AbstractArray`s"))
end

"Run the first and the last workgroups of `job`, and throw if one of the functions `calls` fails there."
function try_on_host(job::Vector{Any}, calls::Vector{Symbol})
    count, share = prod(job[2].groups)::Int, cld(TRIED_ITEMS, 2 * prod(job[2].workgroup)::Int)
    numbers = count <= 2share ? collect(1:count) : vcat(1:share, count-share+1:count)
    failure = redirect_stdout(() -> KA.run_workgroups(job, numbers), devnull)
    failure === nothing || refuse_failed_call(failure, calls)
    return doubt_bare_intrinsics(job, calls)
end

function refuse_failed_call(failure::CapturedException, calls::Vector{Symbol})
    stack = Symbol[entry[1].func for entry in failure.processed_bt]
    is_stub = nameof(KernlensDevice.fail_on_host) in stack
    # Upstream has `@localmem` in a helper on the host too, where we have none.
    (:SharedMemory in stack || failure.ex isa Unsupported) && return nothing
    :helper_barrier in stack && throw(KA.GpuOnly.refusal("@synchronize"))
    :helper_context in stack && throw(failure.ex)
    lacks_method = failure.ex isa MethodError && failure.ex.f isa Function
    lacks_method && pushfirst!(stack, nameof(failure.ex.f))
    outermost = findlast(in(calls), stack)
    outermost === nothing && return nothing
    name = get(MACROS_BY_CALL, stack[outermost], stack[outermost])
    # Its memory compiles on the host, where all workgroups would share it.
    name === :CuStaticSharedArray && throw(Unsupported("`$name` on KernelAbstractions' `CPU()`"))
    # From 0.10 the arrays are a device's, on which what CUDA.jl writes in plain LLVM may work.
    KA.behaves_as(v"0.10") && !is_stub && throw(Unsupported("`$name` on the `CPU()` of KernelAbstractions 0.10"))
    lacks_method && outermost == 1 &&
        throw(Refusal("this kernel calls `$name`, which has no method for what it gets on `CPU()`: " *
                      "`($(join(map(typeof, failure.ex.args), ", ")))`; widen its parameters, or launch it on a GPU"))
    throw(Refusal("this kernel calls `$name`, which works only on a GPU, and is launched on `CPU()`; " *
                  "use what KernelAbstractions or Base has for it, or launch it on a GPU"))
end
