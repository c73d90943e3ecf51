# What CUDA.jl's own sorts cannot do, up to 6.3. What later releases do with the same calls is not known.

KernlensHost.sorts_one_type(::typeof(NVIDIA)) = !behaves_as(v"6.4")

function KernlensHost.check_sort(::typeof(NVIDIA), @nospecialize(shape::Dims), dims::Union{Integer,Nothing},
                                 @nospecialize(alg::Any), permutes::Bool)
    is_empty, along = 0 in shape, something(dims, 1)
    permutes && is_empty && behaves_as(v"6.2") && return nothing
    along in eachindex(shape) || refuse_call("a sort along a dimension that the array lacks", "`dims` is $along")
    if !behaves_as(v"6.5")
        permutes && alg !== nothing && refuse_call("`sortperm` with `alg`", "leave that out")
        if alg === QuickSort
            length(shape) == 1 && dims === nothing ||
                refuse_call("`QuickSort` of a matrix or with `dims`", "leave `alg` out")
            return nothing
        end
    end
    # Lines of one element need no launch.
    is_empty && shape[along] != 1 || return nothing
    behaves_as(v"6.4") && throw(Unsupported("a sort of no elements, from CUDA.jl 6.4"))
    # No `Refusal`, since the size may follow from values that were not computed.
    return error("in this release of CUDA.jl a sort of no elements fails; test `isempty` first")
end
