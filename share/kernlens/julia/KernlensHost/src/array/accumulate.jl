# Scans, which Base's `cumsum`, `cumprod` and `accumulate!` come down to.

"The lines of an array along one dimension: `count` of them, with `length` elements `stride` apart."
struct Lines
    count::Int
    length::Int
    stride::Int
end

function Lines(@nospecialize(a::AbstractArray), dim::Int)
    dim > 0 || throw(ArgumentError("dims must be a positive integer"))
    extents = append!(extents_of(a), ones(Int, dim))
    others = deleteat!(copy(extents), dim)
    return Lines(prod(others), extents[dim], prod(extents[1:dim-1]))
end

"The linear index of element `k` of line `number`."
@inline function element_index(lines::Lines, number::Int, k::Int)
    outer, inner = divrem(number - 1, lines.stride)
    return (outer * lines.length + k - 1) * lines.stride + inner + 1
end

function accumulate_kernel!(op::Op, dest::AbstractArray{T}, source::AbstractArray, lines::Lines,
                            neutral::Any, init::Union{Some,Nothing}) where {Op,T}
    number = thread_number()
    number <= lines.count || return nothing
    total::T = neutral === nothing ? @inbounds(source[element_index(lines, number, 1)]) : op(neutral, neutral)
    @inbounds for k in 1:lines.length
        i = element_index(lines, number, k)
        (neutral === nothing && k == 1) || (total = op(total, source[i]))
        dest[i] = init === nothing ? total : op(something(init), total)
    end
    return nothing
end

Base.@nospecializeinfer function scan!(@nospecialize(op::Any), @nospecialize(dest::AnyGpuArray),
                                       @nospecialize(source::AnyGpuArray); dims::Integer,
                                       init::Any=nothing,
                                       neutral::Any=follows_base(vendor_of(dest)) ? nothing :
                                                    neutral_element(op, eltype(dest)))
    axes(dest) == axes(source) || throw(DimensionMismatch("a scan keeps the size of its input"))
    lines = Lines(source, Int(dims))
    start = init === nothing ? nothing : Some(something(init))
    isempty(source) ||
        run_kernel(vendor_of(dest), :accumulate, accumulate_kernel!, lines.count,
                   Any[op, dest, source, lines, neutral, start])
    return dest
end

"Whether the vendor's scan with `init` and no `dims` takes a vector that is a wrapper, such as a strided view."
starts_wrapped_scans(::Vendor) = true

"A scan that the vendor lacks is Base's loop on the host."
function check_scan_with_init(@nospecialize(source::AbstractArray))
    source isa GpuArray || ndims(source) != 1 || isempty(source) || starts_wrapped_scans(vendor_of(source))::Bool ||
        GPUArraysCore.assertscalar("getindex")
    return nothing
end

for Init in (Nothing, Some)
    @eval function Base._accumulate!(op::Any, dest::AnyGpuArray, source::AnyGpuVector, ::Nothing, init::$Init)
        init === nothing || check_scan_with_init(source)
        return scan!(op, dest, source; dims=1, init)
    end
    @eval Base._accumulate!(op::Any, dest::AnyGpuArray, source::AnyGpuArray, dims::Integer,
                            init::$Init) = scan!(op, dest, source; dims, init)
end

Base.accumulate_pairwise!(op::Any, dest::AnyGpuVector, source::AnyGpuVector) =
    scan!(op, dest, source; dims=1)

function Base.accumulate(op::Any, a::AnyGpuArray; dims::Union{Integer,Nothing}=nothing,
                         init::Any=NoInit())
    @nospecialize
    dims === nothing && !(init isa NoInit) && check_scan_with_init(a)
    dims === nothing && return reshape(accumulate(op, vec(a); dims=1, init), size(a))
    vendor = vendor_of(a)
    T = result_type(converted(vendor, op), Any[init isa NoInit ? eltype(a) : typeof(init), eltype(a)])
    can_hold(vendor, T) && return scan!(op, similar(a, T), a; dims, init=init isa NoInit ? nothing : Some(init))
    options = init isa NoInit ? (; dims) : (; dims, init)
    return refuse(vendor, :accumulate, T, Any[reduction_step, identity, converted(vendor, op), converted(vendor, a), 1],
                  values -> narrowed(accumulate(downloaded(op), values; options...)),
                  lazy_map(identity, (a,)))
end
