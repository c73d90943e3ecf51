# What version 0.10 has added on the host.

export foreach_index

const POCLBackend = CPU

record_event(::Backend) = nothing
wait_event(::Backend, ::Any) = nothing

@kernel function foreach_index_kernel(f::Any, ::Val{is_linear}) where {is_linear}
    index = @index(Global, Cartesian)
    @inline f(is_linear ? index[1] : index)
end

"Call `f` for each of `indices`, or of the indices of the arrays, with one work item for each."
function foreach_index(f::Any, backend::Backend, indices::Union{AbstractUnitRange,CartesianIndices};
                       workgroupsize::Any=nothing)
    @nospecialize
    isempty(indices) && return nothing
    indices isa CartesianIndices{0} && return foreach_index(_::Int -> f(CartesianIndex()), backend, 1:1)
    return foreach_index_kernel(backend)(f, Val(indices isa AbstractUnitRange); ndrange=indices, workgroupsize)
end

function foreach_index(f::Any, arrays::AbstractArray...; workgroupsize::Any=nothing)
    @nospecialize
    allequal(map(get_backend, arrays)) ||
        throw(ArgumentError("the arrays of `foreach_index` are on different back ends"))
    return foreach_index(f, get_backend(arrays[1]), eachindex(arrays...); workgroupsize)
end

"""
`@spawn [threadpool] backend [device=id] code`. Every launch here has ended when it returns, so nothing needs
ordering.
"""
macro spawn(parts::Any...)
    names_device(part::Any) = isexpr(part, :(=), 2) && part.args[1] === :device
    leading = filter(!names_device, parts[1:end-1])
    length(leading) in 1:2 || throw(ArgumentError("@spawn takes a back end, and then the code to run"))
    choices = (:($device!($(leading[end]), $(part.args[2]))) for part in parts[1:end-1] if names_device(part))
    task = Expr(:macrocall, GlobalRef(Threads, Symbol("@spawn")), __source__, leading[1:end-1]..., parts[end])
    return esc(Expr(:block, :($(leading[end])::$Backend), choices..., task))
end
