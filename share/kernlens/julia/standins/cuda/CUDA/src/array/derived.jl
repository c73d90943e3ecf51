# Arrays and pointers that share another array's memory.

derive(a::CuArray{<:Any,<:Any,M}, ::Type{T}, dims::Dims{N}, skipped_bytes::Int=0) where {T,N,M} =
    CuArray{T,N,M}(a.memory, a.capacity, a.offset + skipped_bytes, dims, a.data)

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
    # With fewer indices than dimensions, the last one runs over all that remain.
    shaped = Base._maybe_reshape_parent(a, Base.index_ndims(indices...))
    if is_contiguous(I)
        skipped = Base.compute_offset1(LinearIndices(shaped), 1, indices)
        dims = map(length, Base.index_shape(indices...))
        return derive(a, eltype(a), dims, max(skipped, 0) * Base.elsize(a))
    end
    return SubArray(shaped, uploaded(Base.ensure_indexable(indices)))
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

"The kinds of the unified and host memories whose pointers were taken, by their first address."
const POINTER_KINDS = Dict{UInt,Type}()
const POINTERS_LOCK = ReentrantLock()

function pointer_into(::Type{T}, M::Type, memory::Vector{UInt8}, offset::Int) where {T}
    start = UInt(pointer(memory))
    Base.@lock POINTERS_LOCK begin
        M === DeviceMemory ? delete!(POINTER_KINDS, start) : setindex!(POINTER_KINDS, M, start)
    end
    return reinterpret(CuPtr{T}, device_pointer(T, memory, offset))
end

"The kind of memory that `address` points into, or `nothing` for the host's ordinary memory."
function kind_at(address::UInt)
    memory = KernlensDevice.buffer_at(address)
    memory === nothing && return nothing
    return Base.@lock POINTERS_LOCK get(POINTER_KINDS, UInt(pointer(memory)), DeviceMemory)
end

Base.unsafe_convert(::Type{CuPtr{T}}, a::CuArray{T}) where {T} =
    pointer_into(T, memory_type(a), a.memory, a.offset)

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

"An array over `memory` from `p` on. It is of the kind that `A` names, or else of the kind `M`."
function wrapped(A::Type, M::Type, memory::Vector{UInt8}, p::Union{Ptr{T},CuPtr{T}},
                 dims::Union{Integer,Extents}) where {T}
    offset = Int(UInt(p) - UInt(pointer(memory)))
    offset + prod(dims) * Base.aligned_sizeof(T) <= length(memory) ||
        throw(ArgumentError("an array of size $dims would reach past the pointer's allocation"))
    kind = isconcretetype(A) ? memory_type(A) : M
    return CuArray{T,length(dims),kind}(memory, length(memory), offset, Dims((dims...,)))
end

function Base.unsafe_wrap(A::Type{<:CuArray}, p::CuPtr, dims::Union{Integer,Extents}; options...)
    memory = KernlensDevice.buffer_at(UInt(p))
    memory === nothing && throw(ArgumentError("the pointer is not in a live device allocation"))
    return wrapped(A, kind_at(UInt(p)), memory, p, dims)
end

function Base.unsafe_wrap(A::Type{<:CuArray}, p::Ptr{T}, dims::Union{Integer,Extents};
                          options...) where {T}
    isbitstype(T) || throw(ArgumentError("only an array of plain data can be wrapped"))
    bytes = prod(dims) * Base.aligned_sizeof(T)
    # There is one buffer for each address, so one that is known already is shared.
    known = KernlensDevice.bytes_after(UInt(p)) >= bytes
    memory = known ? KernlensDevice.buffer_at(UInt(p)) :
             unsafe_wrap(Vector{UInt8}, Ptr{UInt8}(p), bytes)
    return wrapped(A, UnifiedMemory, memory, p, dims)
end

Base.unsafe_wrap(A::Type{<:CuArray}, a::Array) = unsafe_wrap(A, pointer(a), size(a))

function Base.unsafe_wrap(::Type{<:Array}, p::CuPtr{T}, dims::Union{Integer,Dims};
                          options...) where {T}
    kind_at(UInt(p)) in (UnifiedMemory, HostMemory) ||
        throw(ArgumentError("an `Array` can wrap unified or host memory, but not the device's"))
    return unsafe_wrap(Array, reinterpret(Ptr{T}, p), dims)
end

Base.unsafe_wrap(::Type{<:Array}, a::CuArray) =
    unsafe_wrap(Array, pointer(a; type=HostMemory), size(a))
