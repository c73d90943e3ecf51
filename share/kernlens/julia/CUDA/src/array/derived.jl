# Arrays and pointers that share another array's memory.

derive(a::CuArray{<:Any,<:Any,M}, ::Type{T}, dims::Dims{N}, skipped_bytes::Int=0) where {T,N,M} =
    CuArray{T,N,M}(a.memory, a.capacity, a.offset + skipped_bytes, dims)

function Base.reshape(a::CuArray, dims::Dims)
    prod(dims) == length(a) ||
        throw(DimensionMismatch("cannot reshape an array of size $(size(a)) to $dims"))
    return dims === size(a) ? a : derive(a, eltype(a), dims)
end

# Base's lazy wrappers check the request and work out the new size.
Base.reinterpret(::Type{T}, a::CuArray) where {T} = derive(a, T, size(reinterpret(T, mirror(a))))
Base.reinterpret(::typeof(reshape), ::Type{T}, a::CuArray) where {T} =
    derive(a, T, size(reinterpret(reshape, T, mirror(a))))

"True if `indices` are whole dimensions, then at most one unit range, then scalars."
function is_contiguous(@nospecialize(indices::Tuple))
    position = 1
    while position <= nfields(indices) && getfield(indices, position) isa Union{Colon,Base.Slice}
        position += 1
    end
    position <= nfields(indices) && getfield(indices, position) isa AbstractUnitRange &&
        (position += 1)
    return all(p -> getfield(indices, p) isa Union{Real,CartesianIndex}, position:nfields(indices))
end

Base.@nospecializeinfer function Base.view(@nospecialize(a::CuArray), @nospecialize(I::Any...))
    given = downloaded(I)
    indices = to_indices(LinearIndices(a), given)
    checkbounds(Bool, a, indices...) || throw(BoundsError(a, indices))
    if is_contiguous(I)
        skipped = Base.compute_offset1(LinearIndices(a), 1, indices)
        dims = map(length, Base.index_shape(indices...))
        return derive(a, eltype(a), dims, max(skipped, 0) * Base.elsize(a))
    end
    indices = uploaded(Base.ensure_indexable(indices))
    return SubArray(Base._maybe_reshape_parent(a, Base.index_ndims(indices...)), indices)
end

Base.dataids(a::CuArray) = (UInt(pointer(a.memory)),)
Base.unaliascopy(a::CuArray) = copy(a)
Base.mightalias(a::CuArray, b::CuArray) =
    a.memory === b.memory && a.offset < b.offset + sizeof(b) && b.offset < a.offset + sizeof(a)

function Adapt.adapt_storage(::KernelAdaptor, a::CuArray{T,N}) where {T,N}
    # The device finds a union's tags at the end of the bytes that it is told about.
    bytes = T isa Union ? Int(tag_pointer(a) - Ptr{UInt8}(host_pointer(a))) : a.capacity - a.offset
    return CuDeviceArray{T,N,AS.Global}(device_pointer(T, a.memory, a.offset), size(a), bytes)
end

Base.unsafe_convert(::Type{CuPtr{T}}, a::CuArray{T}) where {T} =
    reinterpret(CuPtr{T}, device_pointer(T, a.memory, a.offset))

function Base.unsafe_convert(::Type{Ptr{T}}, a::CuArray{T}) where {T}
    is_device(a) && throw(ArgumentError(
        "cannot take the host address of a CuArray: is it mixed with an Array in this operation?"))
    return host_pointer(a)
end

function Base.pointer(a::CuArray{T}, i::Integer=1; type::Type=DeviceMemory) where {T}
    start = Base.unsafe_convert(type === HostMemory ? Ptr{T} : CuPtr{T}, a)
    return start + (i - 1) * Base.elsize(a)
end

Base.pointer(v::SubArray{<:Any,<:Any,<:CuArray,<:Tuple{Vararg{Base.RangeIndex}}}) =
    pointer(parent(v), Base.first_index(v))

function Base.unsafe_wrap(::Type{<:CuArray}, p::CuPtr{T}, dims::Union{Integer,Dims};
                          options...) where {T}
    memory = KernlensDevice.buffer_at(UInt(p))
    memory === nothing && throw(ArgumentError("the pointer is not in a live device allocation"))
    offset = Int(UInt(p) - UInt(pointer(memory)))
    offset + prod(dims) * Base.aligned_sizeof(T) <= length(memory) ||
        throw(ArgumentError("an array of size $dims would reach past the pointer's allocation"))
    return CuArray{T,length(dims),DeviceMemory}(memory, length(memory), offset, Dims((dims...,)))
end

function Base.unsafe_wrap(::Type{<:CuArray}, a::Array{T,N}) where {T,N}
    isbitstype(T) || throw(ArgumentError("only an array of plain data can be wrapped"))
    memory = unsafe_wrap(Vector{UInt8}, Ptr{UInt8}(pointer(a)), sizeof(a))
    return CuArray{T,N,UnifiedMemory}(memory, sizeof(a), 0, size(a))
end

Base.unsafe_wrap(::Type{<:Array}, a::CuArray) =
    unsafe_wrap(Array, pointer(a; type=HostMemory), size(a))
