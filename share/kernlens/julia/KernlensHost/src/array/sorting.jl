# Sorting: a merge sort, with one thread for each line.

"Orders values."
struct ValueOrder{reversed,By,Lt}
    by::By
    lt::Lt
end

"Orders indices into `values`. As in CUDA.jl before 6.5, `lt` gets pairs of key and index unless `reversed`."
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

@inline precedes(order::Base.Order.Ordering, a::Any, b::Any) = Base.Order.lt(order, a, b)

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

"The ordering that Base makes of these options, of values or of indices into `keys`."
base_ordering(rev::Union{Bool,Nothing}, order::Base.Order.Ordering, by::Any, lt::Any) =
    Base.Order.ord(lt, by, rev, order)
base_ordering(rev::Union{Bool,Nothing}, order::Base.Order.Ordering, by::Any, lt::Any, keys::AbstractArray) =
    Base.Order.By(Base.Fix1(getindex, keys), base_ordering(rev, order, by, lt))

"Whether the vendor's sorts compile only for keys of one type."
sorts_one_type(::Vendor) = false

"Throw if the vendor cannot sort an array of this `shape`, or find the permutation that does if `permutes`."
check_sort(::Vendor, shape::Dims, dims::Union{Integer,Nothing}, alg::Any, permutes::Bool) = nothing

"""
Sort `data` by its own values or, given `keys`, by the keys that its elements index. The choice of `alg` makes no
difference to the result, and nor does `scratch`.
"""
function sort_lines!(data::AnyGpuArray, keys::Union{AnyGpuArray,Nothing}; by::Any=identity, lt::Any=isless,
                     rev::Union{Bool,Nothing}=nothing, order::Union{Base.Order.Ordering,Nothing}=nothing,
                     dims::Union{Integer,Nothing}=nothing, alg::Any=nothing, scratch::Any=nothing)
    @nospecialize
    vendor = vendor_of(data)
    if follows_base(vendor)
        (dims === nothing) == (data isa AbstractVector) ||
            throw(Refusal("GPUArrays 12 sorts a vector without `dims`, and any other array only with it"))
    elseif order !== nothing || scratch !== nothing || alg isa Base.Sort.Algorithm
        throw(Refusal("sorting a device array takes `order`, `scratch` and Base's algorithms only from GPUArrays 12"))
    end
    check_sort(vendor, size(data), dims, alg, keys !== nothing)
    isempty(data) && return data
    parts = map(adapt(adaptor_of(vendor)), keys === nothing ? (by, lt) : (by, lt, keys))
    ordering = follows_base(vendor) ? base_ordering(rev, something(order, Base.Order.Forward), parts...) :
               (keys === nothing ? ValueOrder : IndexOrder){rev === true,map(Core.Typeof, parts)...}(parts...)
    spare, lines = similar(data), Lines(data, Int(something(dims, 1)))
    if sorts_one_type(vendor) && lines.length > 1
        Key = result_type(parts[1], Any[eltype(something(keys, data))])
        Base.isbitsunion(Key) && throw(Refusal(
            "CUDA.jl's sort compares only keys of one type, and these are `$Key`; have `by` return one type"))
    end
    run_kernel(vendor, :sort, sort_kernel!, lines.count,
               Any[converted(vendor, data), converted(vendor, spare), ordering, lines],
               Any[data, spare, keys, by, lt])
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
    initialized && !follows_base(vendor_of(a)) || copyto!(indices, collect(LinearIndices(a)))
    return sort_lines!(indices, a; options...)
end

Base.sortperm(a::AnyGpuArray; options...) = sortperm!(similar(a, Int), a; options...)

function Base.issorted(a::GpuArray; by::Any=identity, lt::Any=isless, rev::Bool=false,
                       order::Base.Order.Ordering=Base.Order.Forward)
    count, ordering = length(a), base_ordering(rev, order, by, lt)
    descends(x::Any, next::Any) = precedes(ordering, next, x)
    return count < 2 || !on_host(any, map(descends, view(vec(a), 1:count-1), view(vec(a), 2:count)))
end
