# Sorting: a merge sort, with one thread for each line.

"Orders values."
struct ValueOrder{reversed,By,Lt}
    by::By
    lt::Lt
end

"Orders indices into `values`. As in CUDA.jl, `lt` gets pairs of key and index unless `reversed`."
struct IndexOrder{reversed,By,Lt,A}
    by::By
    lt::Lt
    values::A
end

@inline function precedes(order::ValueOrder{reversed}, a::Any, b::Any) where {reversed}
    x, y = order.by(a), order.by(b)
    return reversed ? order.lt(y, x) : order.lt(x, y)
end

@inline function precedes(order::IndexOrder{reversed}, i::Integer, j::Integer) where {reversed}
    x, y = @inbounds order.by(order.values[i]), order.by(order.values[j])
    return reversed ? order.lt(y, x) : order.lt((x, i), (y, j))
end

"Merge the sorted runs `low:middle` and `middle+1:high` of one line of `data`, through `scratch`."
@inline function merge_runs!(data::Any, scratch::Any, order::Any, lines::Lines, number::Int,
                             low::Int, middle::Int, high::Int)
    origin, step = element_index(lines, number, 0), lines.stride
    left, right = low, middle + 1
    @inbounds for k in low:high
        takes_right = left > middle ||
            (right <= high && precedes(order, data[origin+right*step], data[origin+left*step]))
        scratch[origin+k*step] = data[origin+(takes_right ? right : left)*step]
        takes_right ? (right += 1) : (left += 1)
    end
    @inbounds for k in low:high
        data[origin+k*step] = scratch[origin+k*step]
    end
    return nothing
end

function sort_kernel!(data::Any, scratch::Any, order::Any, lines::Lines)
    number = thread_number()
    number <= lines.count || return nothing
    width = 1
    while width < lines.length
        low = 1
        while low + width <= lines.length
            high = min(low + 2width - 1, lines.length)
            merge_runs!(data, scratch, order, lines, number, low, low + width - 1, high)
            low = high + 1
        end
        width *= 2
    end
    return nothing
end

"""
Sort `data` by its own values or, given `keys`, by the keys that its elements index. The choice of `alg` makes no
difference.
"""
function sort_lines!(data::AnyGpuArray, keys::Union{AnyGpuArray,Nothing}; by::Any=identity,
                     lt::Any=isless, rev::Bool=false, dims::Integer=1,
                     alg::Any=nothing)
    @nospecialize
    isempty(data) && return data
    vendor = vendor_of(data)
    parts = map(adapt(adaptor_of(vendor)), keys === nothing ? (by, lt) : (by, lt, keys))
    order = (keys === nothing ? ValueOrder : IndexOrder){rev,map(Core.Typeof, parts)...}(parts...)
    scratch, lines = similar(data), Lines(data, Int(dims))
    run_kernel(vendor, :sort, sort_kernel!, lines.count,
               Any[converted(vendor, data), converted(vendor, scratch), order, lines],
               Any[data, scratch, keys, by, lt])
    return data
end

Base.sort!(a::AnyGpuArray; options...) = sort_lines!(a, nothing; options...)
Base.sort(a::AnyGpuArray; options...) = sort!(copy(a); options...)

function Base.partialsort!(a::AnyGpuVector, k::Union{Integer,OrdinalRange}; options...)
    sort!(a; options...)
    return @allowscalar a[k]
end

Base.partialsort(a::AnyGpuVector, k::Union{Integer,OrdinalRange}; options...) =
    partialsort!(copy(a), k; options...)

function Base.sortperm!(indices::AnyGpuArray, a::AnyGpuArray; initialized::Bool=false, options...)
    axes(indices) == axes(a) || throw(ArgumentError("the indices must have the size of the array"))
    initialized || copyto!(indices, collect(LinearIndices(a)))
    return sort_lines!(indices, a; options...)
end

Base.sortperm(a::AnyGpuArray; options...) = sortperm!(similar(a, Int), a; options...)
