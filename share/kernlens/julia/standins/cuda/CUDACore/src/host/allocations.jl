# Memory that a script allocates, pins and frees by hand. It is all host memory here, so hints about
# where it should lie change nothing.

export is_managed

"What `alloc` and `register` give: memory of the kind `M`."
struct Allocation{M<:AbstractMemory}
    memory::Vector{UInt8}
end

"Allocations live until they are freed, since a script may keep only a pointer."
const UNFREED = Base.IdSet{Vector{UInt8}}()

function keep(M::Type, memory::Vector{UInt8})
    Base.@lock POINTERS_LOCK push!(UNFREED, memory)
    return Allocation{M}(memory)
end

function alloc(M::Type{<:AbstractMemory}, bytes::Integer, ::Integer=0; options...)
    bytes < 0 && throw(ArgumentError("cannot allocate $bytes bytes"))
    memory = KernlensHost.allocate_memory(Int(bytes))
    return keep(M, M === HostMemory ? memory : KernlensHost.count_as_used(memory))
end

function free(a::Allocation; options...)
    Base.@lock POINTERS_LOCK delete!(UNFREED, a.memory)
    return nothing
end

register(::Type{HostMemory}, p::Ptr, bytes::Integer, ::Integer=0) =
    keep(HostMemory, unsafe_wrap(Vector{UInt8}, Ptr{UInt8}(p), bytes))
unregister(a::Allocation{HostMemory}) = free(a)

Base.sizeof(a::Allocation) = length(a.memory)
Base.pointer(a::Allocation{M}) where {M} = convert(M === HostMemory ? Ptr{Cvoid} : CuPtr{Cvoid}, a)
Base.show(io::IO, a::Allocation{M}) where {M} =
    print(io, nameof(M), "(", Base.format_bytes(sizeof(a)), ")")

Base.convert(::Type{CuPtr{T}}, a::Allocation{M}) where {T,M} = pointer_into(T, M, a.memory, 0)

function Base.convert(::Type{Ptr{T}}, a::Allocation{M}) where {T,M}
    M === DeviceMemory && throw(ArgumentError("device memory has no address on the host"))
    return reinterpret(Ptr{T}, convert(CuPtr{T}, a))
end

is_managed(p::Union{Ptr,CuPtr}) = kind_at(UInt(p)) === UnifiedMemory

function memset(p::CuPtr{T}, value::T, count::Integer; options...) where {T<:Unsigned}
    fill!(unsafe_wrap(CuArray, p, Int(count)), value)
    return nothing
end

pin(data::Union{AbstractArray,Base.RefValue}) = data
prefetch(::Union{Allocation{UnifiedMemory},CuArray}, ::Integer=0; options...) = nothing
advise(::Union{Allocation{UnifiedMemory},CuArray}, ::Integer, ::Integer=0; options...) = nothing

"The driver's flags and advice, without their prefix `MEM` or `MEM_`."
const MEMORY_FLAGS = (
    HOSTALLOC_PORTABLE=1, HOSTALLOC_DEVICEMAP=2, HOSTALLOC_WRITECOMBINED=4, HOSTREGISTER_PORTABLE=1,
    HOSTREGISTER_DEVICEMAP=2, HOSTREGISTER_IOMEMORY=4, ATTACH_GLOBAL=1, ATTACH_HOST=2,
    ATTACH_SINGLE=4, ADVISE_SET_READ_MOSTLY=1, ADVISE_UNSET_READ_MOSTLY=2,
    ADVISE_SET_PREFERRED_LOCATION=3, ADVISE_UNSET_PREFERRED_LOCATION=4, ADVISE_SET_ACCESSED_BY=5,
    ADVISE_UNSET_ACCESSED_BY=6)

# The names from before CUDA.jl 5.4, which 5.9 keeps as deprecated.
behaves_as(v"6") || @eval module Mem

using ..CUDACore: CUDACore, advise, alloc, free, pin, prefetch, register, unregister

const AbstractBuffer = CUDACore.AbstractMemory
const Device, Host, Unified = CUDACore.DeviceMemory, CUDACore.HostMemory, CUDACore.UnifiedMemory
const DeviceBuffer, HostBuffer, UnifiedBuffer = Device, Host, Unified
const info = CUDACore.memory_info
const set! = CUDACore.memset

end
behaves_as(v"6") || @eval export Mem

for (flag, value) in pairs(MEMORY_FLAGS)
    local name = Symbol(startswith(String(flag), "HOST") ? :MEM : :MEM_, flag)
    @eval const $name = $value
    @eval const $(Symbol(:CU_, name)) = $value
    behaves_as(v"6") || @eval Mem const $flag = $value
end

if !behaves_as(v"6")
    available_memory() = free_memory()
    memory_status() = pool_status()
end
