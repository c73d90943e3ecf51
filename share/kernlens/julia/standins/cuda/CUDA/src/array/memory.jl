# Device memory, which is host memory here, and pointers into it.

export CuPtr, CU_NULL, OutOfGPUMemoryError

abstract type AbstractMemory end
struct DeviceMemory <: AbstractMemory end
struct UnifiedMemory <: AbstractMemory end
struct HostMemory <: AbstractMemory end

const default_memory = DeviceMemory

struct OutOfGPUMemoryError <: Exception
    bytes::Int
end

Base.showerror(io::IO, e::OutOfGPUMemoryError) =
    print(io, "out of memory for a device array of ", Base.format_bytes(e.bytes))

"Zeroed device memory. The pages of a huge array that no launch touches cost nothing."
function allocate_memory(bytes::Int)
    memory = try
        KernlensHooks.untouched_array(UInt8, (bytes,))
    catch exception
        exception isa OutOfMemoryError ? throw(OutOfGPUMemoryError(bytes)) : rethrow()
    end
    KernlensDevice.register(memory)
    return memory
end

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
