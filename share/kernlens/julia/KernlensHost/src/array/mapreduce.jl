# Reductions. Base's `sum`, `maximum`, `extrema` and the rest all come down to these methods.

const Reducible = Union{AbstractArray,Broadcasted}

"The default of `init`, for which `nothing` may be a value."
struct NoInit end

"""
The most elements that one thread folds. Longer slices are reduced in parts and then again, which keeps
the rounding error of a long sum as small as on a GPU.
"""
const PART_LENGTH = 4096

"""
Fold the `slices` of `source`, which have the indices `slice`, in parts of `part_length` elements. The
result for each slice and part goes to `dest`; with no `init`, what is there is the start.
"""
function mapreduce_kernel!(f::F, op::Op, init::Any, dest::AbstractArray{T}, source::Any,
                           slices::CartesianIndices, slice::CartesianIndices,
                           part_length::Int) where {F,Op,T}
    i = thread_number()
    i <= length(dest) || return nothing
    part, number = divrem(i - 1, length(slices))
    @inbounds begin
        corner = slices[number+1]
        start = init === nothing ? dest[i] : init
        # CUDA.jl combines partial results for every input, so that call must compile here too.
        total::T = part == 0 ? start : op(start, start)
        for k in part*part_length+1:min((part + 1) * part_length, length(slice))
            total = op(total, f(source[max(corner, slice[k])]))
        end
        dest[i] = total
    end
    return nothing
end

"Reduce `source` into `dest`, along the dimensions in which `dest` has one element."
Base.@nospecializeinfer function reduce_into!(@nospecialize(f::Any), @nospecialize(op::Any),
                                              @nospecialize(init::Any), @nospecialize(dest::Any),
                                              @nospecialize(source::Reducible))
    extents = extents_of(source)
    kept = Int[size(dest, d) for d in eachindex(extents)]
    all(d -> kept[d] in (1, extents[d]), eachindex(extents)) && prod(kept) == length(dest) ||
        throw(DimensionMismatch("cannot reduce size $((extents...,)) to size $(size(dest))"))
    prod(extents) == 0 && return init === nothing ? dest : fill!(dest, init)
    folded = map(div, extents, kept)
    parts = init === nothing ? 1 : cld(prod(folded), PART_LENGTH)
    target = parts == 1 ? dest : similar(dest, (kept..., parts))
    run_kernel(vendor_of(dest), :mapreduce, mapreduce_kernel!, length(target)::Int,
               Any[f, op, init, target, source, CartesianIndices((kept...,)),
                   CartesianIndices((folded...,)), cld(prod(folded), parts)])
    return parts == 1 ? dest : reduce_into!(identity, op, init, dest, target)
end

"""
As `mapreduce_kernel!`, but each element is a partial result of the type `P`, and `init` joins their total once. So
`op` must combine two of them, whatever the length.
"""
function fold_kernel!(f::F, op::Op, init::Union{Some,Nothing}, ::Val{P}, dest::AbstractArray, source::Any,
                      slices::CartesianIndices, slice::CartesianIndices, part_length::Int) where {F,Op,P}
    i = thread_number()
    i <= length(dest) || return nothing
    part, number = divrem(i - 1, length(slices))
    @inbounds begin
        corner = slices[number+1]
        total::P = Base.reduce_first(op, f(source[max(corner, slice[part*part_length+1])]))
        for k in part*part_length+2:min((part + 1) * part_length, length(slice))
            partial::P = Base.reduce_first(op, f(source[max(corner, slice[k])]))
            total = op(total, partial)
        end
        dest[i] = init === nothing ? total : op(something(init), total)
    end
    return nothing
end

"The type of a fold's partial results: one that holds an element and what `op` gives, or else the element's."
Base.@nospecializeinfer function partial_type(@nospecialize(f::Any), @nospecialize(op::Any),
                                              @nospecialize(init::Union{Some,Nothing}), @nospecialize(source::Reducible))
    vendor = vendor_of(source)
    mapped = mapped_type(vendor, f, Any[element_type(vendor, source)])
    single = result_type(Base.reduce_first, Any[Core.Typeof(converted(vendor, op)), mapped])::Type
    joined = promote_type(single, reduction_type(f, op, source, init))
    return can_hold(vendor, joined) ? joined : can_hold(vendor, single) ? single : nothing
end

"As `reduce_into!`, for a `source` that is not empty and an operator with no neutral element."
Base.@nospecializeinfer function fold_into!(@nospecialize(f::Any), @nospecialize(op::Any),
                                            @nospecialize(init::Union{Some,Nothing}), @nospecialize(dest::Any),
                                            @nospecialize(source::Reducible))
    extents = extents_of(source)
    kept = Int[size(dest, d) for d in eachindex(extents)]
    folded = map(div, extents, kept)
    parts = cld(prod(folded), PART_LENGTH)
    P = something(partial_type(f, op, init, source), eltype(dest))
    target = parts == 1 ? dest : similar(dest, P, (kept..., parts))
    run_kernel(vendor_of(dest), :mapreduce, fold_kernel!, length(target)::Int,
               Any[f, op, parts == 1 ? init : nothing, Val(P), target, source, CartesianIndices((kept...,)),
                   CartesianIndices((folded...,)), PART_LENGTH])
    return parts == 1 ? dest : fold_into!(identity, op, init, dest, target)
end

"Reduce a `source` of at most one element as Base does, with no kernel."
function reduce_short(vendor::Vendor, f::Any, op::Any, source::Reducible, dims::Any, start::Union{Some,Nothing})
    @nospecialize
    extents = extents_of(source)
    return @allowscalar begin
        values = prod(extents) == 0 ? Array{element_type(vendor, source)}(undef, extents...) :
                 fill(source[first_index(shape_of(source))], extents...)
        result = mapreduce(f, op, values; dims, (start === nothing ? (;) : (; init=something(start)))...)
        dims isa Colon ? result : uploaded(source, result)
    end
end

Base.@nospecializeinfer extents_of(@nospecialize(x::Reducible)) = Int[map(length, shape_of(x))...]

"One step of a reduction, for the report on one whose result has no usable type."
function reduction_step(f::F, op::Op, source::Any, index::Any) where {F,Op}
    value = f(source[index])
    return op(value, value)
end

Base.@nospecializeinfer function reduction_type(@nospecialize(f::Any), @nospecialize(op::Any),
                                                @nospecialize(source::Reducible),
                                                @nospecialize(start::Union{Some,Nothing}=nothing))
    vendor = vendor_of(source)
    mapped = mapped_type(vendor, f, Any[element_type(vendor, source)])
    return result_type(converted(vendor, op), Any[start === nothing ? mapped : typeof(something(start)), mapped])::Type
end

Base.@nospecializeinfer function refuse_reduction(
        @nospecialize(T::Type), @nospecialize(f::Any), @nospecialize(op::Any),
        @nospecialize(source::Reducible), @nospecialize(dims::Any))
    vendor = vendor_of(source)
    call = Any[reduction_step, converted(vendor, f), converted(vendor, op), device_form(vendor, source),
               first_index(shape_of(source))]
    return refuse(vendor, :mapreduce, T, call, values -> reduce(downloaded(op), values; dims),
                  lazy_map(f, (source,)))
end

Base.@nospecializeinfer function reduce_arrays(@nospecialize(f::Any), @nospecialize(op::Any),
                                               @nospecialize(arrays::Tuple),
                                               @nospecialize(dims::Any), @nospecialize(init::Any))
    source = arrays[1]
    if nfields(arrays) > 1
        f, source = identity, lazy_map(f, common_part(arrays))
    end
    vendor = vendor_of(source)
    as_base = follows_base(vendor)::Bool
    as_base && !(dims isa Colon) && !all(d::Any -> d isa Integer && d >= 1, dims) &&
        throw(Refusal("GPUArrays 12 reduces only along dimensions from 1, not `dims=$dims`"))
    start, kept = init isa NoInit || init === nothing && !as_base ? nothing : Some(init), extents_of(source)
    as_base && prod(kept) <= (dims isa Colon ? 1 : 0) && return reduce_short(vendor, f, op, source, dims, start)
    T = start === nothing || as_base && dims isa Colon ? reduction_type(f, op, source, start) : typeof(init)
    can_hold(vendor, T) || return refuse_reduction(T, f, op, source, dims)
    for d in eachindex(kept)
        (dims isa Colon || d in dims) && (kept[d] = 1)
    end
    dest = array_type(vendor){T,length(kept),memory_beneath(source)}(undef, (kept...,))
    as_base ? fold_into!(f, op, start, dest, source) :
    reduce_into!(f, op, start === nothing ? neutral_element(op, T) : init, dest, source)
    return dims isa Colon ? only_element(dest) : dest
end

for Source in (AnyGpuArray, GpuBroadcast)
    @eval function Base.mapreduce(f::Any, op::Any, source::$Source, others::Reducible...;
                                  dims::Any=:, init::Any=NoInit())
        @nospecialize
        return reduce_arrays(f, op, (source, others...), dims, init)
    end
end

for Source in (AbstractArray, Broadcasted)
    @eval Base.mapreducedim!(f::Any, op::Any, dest::AnyGpuArray, source::$Source) =
        reduce_into!(f, op, nothing, dest, source)
end

"""
`reduce!(f, dest, source)` with no keyword. GPUArrays 11 starts it from the neutral element for the elements of
`source`, whatever `f` makes of them.
"""
function reduce_in_place!(reduce!::Function, op::Function, f::Function, dest::AnyGpuArray, source::AnyGpuArray)
    @nospecialize
    start = try
        neutral = neutral_element(op, eltype(source))
        isempty(source) || convert(eltype(dest), op(neutral, neutral))
        neutral
    catch exception
        exception isa Union{MethodError,InexactError} || rethrow()
        refuse_call(source, "`$(reduce!)(f, r, a)` from elements of `$(eltype(source))` to `$(eltype(dest))`",
                    "it starts from a value of the first type, so write `$(reduce!)(r, f.(a))`")
    end
    follows_base(vendor_of(source)) && return reduce!(f, dest, source; init=true)
    return reduce_into!(f, op, isempty(source) ? nothing : start, dest, source)
end

for (reduce!, op) in (:sum! => Base.add_sum, :prod! => Base.mul_prod, :maximum! => max, :minimum! => min,
                      :any! => (|), :all! => (&))
    @eval Base.$reduce!(f::Function, dest::AnyGpuArray, source::AnyGpuArray) = reduce_in_place!($reduce!, $op, f, dest, source)
end

"`any` or `all`, as `op` is `|` or `&`."
Base.@nospecializeinfer function reduce_truths(@nospecialize(f::Function), @nospecialize(op::Function),
                                               @nospecialize(a::AnyGpuArray))
    if follows_base(vendor_of(a))::Bool
        isempty(a) && return op === (&)
        T = mapped_type(vendor_of(a), f, Any[eltype(a)])
        T <: Union{Bool,Missing} || Bool <: T ||
            throw(Refusal("the function given to `any` or `all` returns `$T`, where GPUArrays 12 wants a `Bool`"))
        # These have a kernel for one element too.
        length(a) == 1 && T <: Bool && return only_element(mapreduce(f, op, a; dims=1))
    end
    return mapreduce(f, op, a)
end

# Base's methods stop early or count bytes, one element at a time.
Base.any(a::AnyGpuArray{Bool}) = any(identity, a)
Base.all(a::AnyGpuArray{Bool}) = all(identity, a)
Base.any(f::Function, a::AnyGpuArray) = reduce_truths(f, |, a)
Base.all(f::Function, a::AnyGpuArray) = reduce_truths(f, &, a)
Base.count(f::Function, a::AnyGpuArray; dims::Any=:, init::Any=0) =
    mapreduce(follows_base(vendor_of(a)) ? Base._bool(f) : f, Base.add_sum, a; dims, init)
