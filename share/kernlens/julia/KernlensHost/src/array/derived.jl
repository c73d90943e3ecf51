# Arrays and pointers that share another array's memory.

derive(a::GpuArray{<:Any,<:Any,M}, ::Type{T}, dims::Dims{N}, skipped_bytes::Int=0) where {T,N,M} =
    array_type(vendor_of(a)){T,N,M}(live_memory(a), a.maxsize, a.offset + skipped_bytes, dims, a.data)

function Base.reshape(a::GpuArray, dims::Dims)
    prod(dims) == length(a) ||
        throw(DimensionMismatch("cannot reshape an array of size $(size(a)) to $dims"))
    return dims === size(a) ? a : derive(a, eltype(a), dims)
end

# Base's lazy wrappers check the request and work out the new size.
Base.reinterpret(::Type{T}, a::GpuArray) where {T} = derive(a, T, size(reinterpret(T, mirror(a))))
Base.reinterpret(::typeof(reshape), ::Type{T}, a::GpuArray) where {T} =
    derive(a, T, size(reinterpret(reshape, T, mirror(a))))

"Whether the vendor's package has GPUArrays 11.5 or later, which looks at the lengths of a view's ranges."
joins_ranges(::Vendor) = false

"""
True if `indices` are whole dimensions, then at most one unit range, then scalars. If the view `may_join` them, more
unit ranges can follow the first.
"""
function is_contiguous(@nospecialize(indices::Tuple), may_join::Bool)
    position = 1
    while position <= nfields(indices) && getfield(indices, position) isa Union{Colon,Base.Slice}
        position += 1
    end
    is_range(p::Int) = p <= nfields(indices) && getfield(indices, p) isa AbstractUnitRange
    joined = may_join && is_range(position) && is_range(position + 1)
    is_range(position) && (position += 1)
    return all(p -> getfield(indices, p) isa Union{Real,CartesianIndex} || joined && is_range(p),
               position:nfields(indices))
end

"True if `indices`, which are unit ranges or scalars, leave no gap in `a`."
function is_gapless(@nospecialize(a::GpuArray), @nospecialize(indices::Tuple))
    covered, stride = 1, 1
    for position in 1:nfields(indices)
        count = length(getfield(indices, position))::Int
        count == 1 || covered == stride || return false
        covered, stride = covered * count, stride * size(a, position)::Int
    end
    return true
end

Base.@nospecializeinfer function Base.view(@nospecialize(a::GpuArray), @nospecialize(I::Any...))
    given = downloaded(with_positions(a, I))
    indices = to_indices(LinearIndices(a), given)
    checkbounds(Bool, a, indices...) || throw(BoundsError(a, indices))
    # With fewer indices than dimensions, the last one runs over all that remain.
    shaped = Base._maybe_reshape_parent(a, Base.index_ndims(indices...))
    joins = joins_ranges(vendor_of(a))::Bool
    if is_contiguous(I, false) || joins && is_contiguous(I, true) && is_gapless(shaped, indices)
        skipped = Base.compute_offset1(LinearIndices(shaped), 1, indices)
        dims = map(length, Base.index_shape(indices...))
        return derive(a, eltype(a), dims, max(skipped, 0) * Base.elsize(a))
    end
    return SubArray(shaped, uploaded(a, Base.ensure_indexable(indices)))
end

Base.dataids(a::GpuArray) = (UInt(pointer(a.memory)),)
Base.unaliascopy(a::GpuArray) = copy(a)
Base.mightalias(a::GpuArray, b::GpuArray) =
    a.memory === b.memory && a.offset < b.offset + sizeof(b) && b.offset < a.offset + sizeof(a)

"`a` as its vendor's kernels receive it."
function device_view(a::GpuArray{T,N}) where {T,N}
    # The device finds a union's tags at the end of the bytes that it is told about.
    bytes = T isa Union ? Int(tag_pointer(a) - Ptr{UInt8}(host_pointer(a))) : a.maxsize - a.offset
    start = device_pointer(T, live_memory(a), a.offset)
    return KernlensDevice.family(vendor_of(a)){T,N,AS.Global}(start, size(a), bytes)
end

function Base.unsafe_convert(::Type{Ptr{T}}, a::GpuArray{T}) where {T}
    is_private(a) && throw(ArgumentError(
        "cannot take the host address of a $(nameof(typeof(a))): is it mixed with an Array in this operation?"))
    return host_pointer(a)
end

Base.pointer(a::GpuArray{T}, i::Integer=1) where {T} =
    device_pointer(T, live_memory(a), a.offset + (i - 1) * Base.elsize(a))

Base.pointer(v::SubArray{<:Any,<:Any,<:GpuArray,<:Tuple{Vararg{Base.RangeIndex}}}) =
    pointer(parent(v), Base.first_index(v))

"An array of `T` over `memory` from `address` on. It is of the kind that `A` names, or else of the kind `M`."
function wrapped(A::Type, M::Type, T::Type, memory::Vector{UInt8}, address::UInt, dims::Union{Integer,Extents})
    offset = Int(address - UInt(pointer(memory)))
    offset + prod(dims) * Base.aligned_sizeof(T) <= length(memory) ||
        throw(ArgumentError("an array of size $dims would reach past the pointer's allocation"))
    kind = isconcretetype(A) ? memory_type(A) : M
    return array_type(vendor_of(A)){T,length(dims),kind}(memory, length(memory), offset, Dims((dims...,)))
end

function Base.unsafe_wrap(A::Type{<:GpuArray}, p::Union{Ptr{T},LLVMPtr{T}}, dims::Union{Integer,Extents};
                          options...) where {T}
    isbitstype(T) || throw(ArgumentError("only an array of plain data can be wrapped"))
    bytes = prod(dims) * Base.aligned_sizeof(T)
    # There is one buffer for each address, so one that is known already is shared.
    known = KernlensDevice.bytes_after(UInt(p)) >= bytes
    memory = known ? KernlensDevice.buffer_at(UInt(p)) : unsafe_wrap(Vector{UInt8}, Ptr{UInt8}(UInt(p)), bytes)
    return wrapped(A, shared_memory(vendor_of(A)), T, memory, UInt(p), dims)
end

Base.unsafe_wrap(A::Type{<:GpuArray}, a::Array, dims::Dims=size(a)) = unsafe_wrap(A, pointer(a), dims)

Base.unsafe_wrap(::Type{<:Array}, a::GpuArray{T}, dims::Union{Integer,Dims}=size(a); own::Bool=false) where {T} =
    unsafe_wrap(Array, Base.unsafe_convert(Ptr{T}, a), dims)
