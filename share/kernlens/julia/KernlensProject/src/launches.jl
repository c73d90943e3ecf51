# Following a script's launches. The methods added here are more specific than the libraries' own,
# which stay as they are and do the work.

function intercept(stack::Stack)
    (; cuda, arrays) = stack
    @eval function $cuda.cufunction(@nospecialize(f::Any), @nospecialize(types::Type); options...)
        return judged_kernel($stack, f, types, NamedTuple(options))
    end
    @eval function $arrays._mapreduce(f::Any, op::Any, source::Base.AbstractArrayOrBroadcasted;
                                      dims::Any, init::Any)
        # GPUArrays 12 has a type for a missing `init`.
        init isa $(isdefined(arrays, :_NoInit) ? arrays._NoInit : Nothing) && check_reduction($stack, f, op, source)
        return invoke($arrays._mapreduce, Tuple{Any,Any,Vararg{Any}}, f, op, source; dims, init)
    end
    # From 10.3, GPUArrays marks such a broadcast by its destination's type, and throws later.
    isdefined(arrays, :BrokenBroadcast) &&
        @eval function $arrays._copyto!(dest::AbstractArray{<:$arrays.BrokenBroadcast},
                                        bc::Broadcast.Broadcasted)
            return isempty(dest) ? dest : refuse_broadcast($stack, dest, bc)
        end
    @eval function $(arrays.GPUArraysCore).errorscalar(operation::String)
        return Hooks.scalar_indexing(Symbol(operation))
    end
    return nothing
end

"The array operations whose kernels call a user's function, by a word in those kernels' names."
const OPERATIONS = ("broadcast" => :broadcast, "mapreduce" => :mapreduce, "map_" => :map,
                    "scan" => :accumulate, "accumulate" => :accumulate,
                    "sort" => :sort, "comparator" => :sort)

"The name and origin of a kernel, as `Hooks.Request` has them."
function identify(stack::Stack, @nospecialize(f::Any), types::Vector{Any})
    name = Probe.value_text(f)
    portable = !isempty(types) && types[1] isa DataType && nameof(types[1]) === :CompilerMetadata
    portable && (name = String(chopprefix(name, "gpu_")))
    owner = Base.moduleroot(parentmodule(typeof(f)))
    # From version 12, GPUArrays reduces, scans and sorts with that package's kernels.
    if owner in (stack.cuda, stack.arrays) || Base.PkgId(owner) in stack.helpers
        for (word, origin) in OPERATIONS
            occursin(word, name) && return String(origin), origin
        end
    end
    return name, portable ? :kernelabstractions : :cuda
end

"What runs on a GPU in place of a kernel that is invalid, or that kernlens was told not to run."
idle() = nothing

function judged_kernel(stack::Stack, @nospecialize(f::Any), @nospecialize(types::Type),
                       @nospecialize(options::NamedTuple))
    (; cuda) = stack
    arguments = Any[T for T in types.parameters]
    name, origin = identify(stack, f, arguments)
    request = Request(; signature=Tuple{Core.Typeof(f),arguments...}, name, origin,
                      cuda.method_table, always_inline=get(options, :always_inline, false),
                      fastmath=get(options, :fastmath, false))
    kernel = task_local_storage(() -> Hooks.compile(request), LAUNCH_OPTIONS, options)
    project().virtual && return virtual_kernel(project(), kernel, f, types, options)
    launch = Hooks.Launch(; kernel, values=[], blocks=(1, 1, 1), threads=(1, 1, 1), buffers=[])
    outcome = Hooks.launch(launch)
    if kernel.valid
        # Also when it will not run, since the back end and ptxas may still refuse it.
        compiled = invoke(cuda.cufunction, Tuple{Any,Any}, f, types; options...)
        outcome.status === :completed && return compiled
    end
    # The driver reads only the parameters that a kernel declares, so any arguments may follow.
    stand_in = invoke(cuda.cufunction, Tuple{Any,Any}, idle, Tuple{})
    return cuda.HostKernel{Core.Typeof(f),types}(f, stand_in.fun, stand_in.state)
end

"Report a broadcast whose elements have no usable type."
function refuse_broadcast(stack::Stack, @nospecialize(dest::Any), @nospecialize(bc::Any))
    expression = typeof(stack.cuda.cudaconvert(Broadcast.preprocess(dest, bc)))
    index = ndims(dest) == 1 ? Int : CartesianIndex{ndims(dest)}
    Hooks.refused(:broadcast, Tuple{typeof(getindex),expression,index}, eltype(eltype(dest)),
                  stack.cuda.method_table)
end

"One step of a reduction, for the report on one whose result has no usable type."
reduction_step(f::Any, op::Any, element::Any) = op(f(element), f(element))

"Report a reduction without `init` for whose result GPUArrays cannot make an array."
function check_reduction(stack::Stack, @nospecialize(f::Any), @nospecialize(op::Any),
                         @nospecialize(source::Any))
    mapped = Broadcast.combine_eltypes(f, (source,))
    result = Base.promote_op(op, mapped, mapped)
    result !== Union{} && Base.allocatedinline(result) && return nothing
    element = Broadcast.combine_eltypes(identity, (source,))
    functions = map(g::Any -> Core.Typeof(stack.cuda.cudaconvert(g)), (f, op))
    Hooks.refused(:mapreduce, Tuple{typeof(reduction_step),functions...,element}, result,
                  stack.cuda.method_table)
end
