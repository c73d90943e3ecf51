# Pointers into device memory, as the host holds them.

export CuPtr, CU_NULL

"The address of a `T` in device memory, as the host holds it."
primitive type CuPtr{T} 64 end

CuPtr{T}(address::Union{Int,UInt,CuPtr}) where {T} = reinterpret(CuPtr{T}, address)

const CU_NULL = CuPtr{Cvoid}(0)

Adapt.adapt_storage(::KernelAdaptor, p::CuPtr{T}) where {T} = reinterpret(LLVMPtr{T,AS.Generic}, p)

Base.UInt(p::CuPtr) = reinterpret(UInt, p)
Base.Int(p::CuPtr) = reinterpret(Int, p)
Base.convert(::Type{CuPtr{T}}, p::CuPtr) where {T} = CuPtr{T}(p)
Base.eltype(::Type{CuPtr{T}}) where {T} = T
Base.:+(p::CuPtr, bytes::Integer) = typeof(p)(UInt(p) + bytes % UInt)
Base.:-(p::CuPtr, bytes::Integer) = typeof(p)(UInt(p) - bytes % UInt)
Base.:-(p::CuPtr, q::CuPtr) = UInt(p) - UInt(q)
Base.:(==)(p::CuPtr, q::CuPtr) = UInt(p) == UInt(q)
Base.hash(p::CuPtr, seed::UInt) = hash(UInt(p), seed)

for (Dest, Source) in ((CuPtr, CuPtr), (CuPtr, Ptr), (Ptr, CuPtr))
    @eval function Base.unsafe_copyto!(dest::$Dest{T}, source::$Source{T}, n::Integer;
                                       options...) where {T}
        KernlensDevice.mark_copied!(UInt(dest), UInt(source), Int(n) * Base.aligned_sizeof(T))
        unsafe_copyto!(reinterpret(Ptr{T}, dest), reinterpret(Ptr{T}, source), n)
        return dest
    end
end

"The kinds of the unified and host memories whose pointers were taken, by their first address."
const POINTER_KINDS = Dict{UInt,Type}()
const POINTERS_LOCK = ReentrantLock()

function pointer_into(::Type{T}, M::Type, memory::Vector{UInt8}, offset::Int) where {T}
    start = UInt(pointer(memory))
    Base.@lock POINTERS_LOCK begin
        M === DeviceMemory ? delete!(POINTER_KINDS, start) : setindex!(POINTER_KINDS, M, start)
    end
    return reinterpret(CuPtr{T}, KernlensDevice.device_pointer(T, memory, offset))
end

"The kind of memory that `address` points into, or `nothing` for the host's ordinary memory."
function kind_at(address::UInt)
    memory = KernlensDevice.buffer_at(address)
    memory === nothing && return nothing
    return Base.@lock POINTERS_LOCK get(POINTER_KINDS, UInt(pointer(memory)), DeviceMemory)
end

Base.unsafe_convert(::Type{CuPtr{T}}, a::CuArray{T}) where {T} =
    pointer_into(T, memory_type(a), KernlensHost.live_memory(a), a.offset)

function Base.pointer(a::CuArray{T}, i::Integer=1; type::Type=DeviceMemory) where {T}
    start = Base.unsafe_convert(type === HostMemory ? Ptr{T} : CuPtr{T}, a)
    return start + (i - 1) * Base.elsize(a)
end

"Refuse the forms of `unsafe_wrap(family, pointer, dims; given...)` that CUDA.jl has no method for."
function check_wrap(A::Type, family::Type, T::Type, dims::Union{Integer,Tuple}, given::Tuple, keywords::Tuple)
    @nospecialize
    dims isa Union{Int,Dims} || refuse_call("`unsafe_wrap` with a size of type `$(typeof(dims))`", "make each size an `Int`")
    A == family || A == family{T} || A <: family{T,length(dims)} ||
        refuse_call("`unsafe_wrap` of a pointer to `$T` as this type of array",
                    "ask for a plain `$(nameof(family))`, and convert the pointer if its type is wrong")
    for name in given
        name in keywords || refuse_call("`unsafe_wrap` of this pointer and size with `$name`", "leave that keyword out")
    end
    return nothing
end

function Base.unsafe_wrap(A::Type{<:CuArray}, p::Ptr{T}, dims::Union{Integer,KernlensHost.Extents}; options...) where {T}
    check_wrap(A, CuArray, T, dims, keys(options), dims isa Tuple ? (:ctx,) : ())
    A <: CuArray{<:Any,<:Any,DeviceMemory} &&
        refuse_call("`unsafe_wrap` of the host's memory as `DeviceMemory`", "leave the kind of memory out")
    return invoke(unsafe_wrap, Tuple{Type{<:KernlensHost.GpuArray},Ptr{T},typeof(dims)}, A, p, dims)
end

function Base.unsafe_wrap(A::Type{<:CuArray}, p::CuPtr{T}, dims::Union{Integer,KernlensHost.Extents};
                          options...) where {T}
    check_wrap(A, CuArray, T, dims, keys(options), (:own, :ctx))
    memory = KernlensDevice.buffer_at(UInt(p))
    memory === nothing && throw(ArgumentError("the pointer is not in a live device allocation"))
    return KernlensHost.wrapped(A, kind_at(UInt(p)), T, memory, UInt(p), dims)
end

function Base.unsafe_wrap(A::Type{<:Array}, p::CuPtr{T}, dims::Union{Integer,KernlensHost.Extents};
                          options...) where {T}
    check_wrap(A, Array, T, dims, keys(options), (:own,))
    kind_at(UInt(p)) in (UnifiedMemory, HostMemory) ||
        throw(ArgumentError("an `Array` can wrap unified or host memory, but not the device's"))
    return unsafe_wrap(Array, reinterpret(Ptr{T}, p), dims)
end
