# `CuArray`, and its kinds of memory.

import KernlensHost: OutOfGPUMemoryError, memory_type

export OutOfGPUMemoryError, cu, cudaconvert, is_device, is_host, is_unified, memory_type

abstract type AbstractMemory end
struct DeviceMemory <: AbstractMemory end
struct UnifiedMemory <: AbstractMemory end
struct HostMemory <: AbstractMemory end

const default_memory = DeviceMemory

for name in KernlensHost.define_arrays(CUDACore, NVIDIA, :Cu; adaptor=:KernelAdaptor, private=DeviceMemory,
                                       shared=UnifiedMemory)
    @eval export $name
end

"Throw for a call that fails in CUDA.jl's own array code up to 6.3. What later releases do is not known."
refuse_call(call::String, advice::String) =
    throw(behaves_as(v"6.4") ? Unsupported("$call from CUDA.jl 6.4") : Refusal("$call fails in CUDA.jl; $advice"))

"`x` as a kernel receives it."
cudaconvert(x::Any) = KernlensHost.converted(NVIDIA, x)

is_device(a::CuArray) = memory_type(a) === DeviceMemory
is_unified(a::CuArray) = memory_type(a) === UnifiedMemory
is_host(a::CuArray) = memory_type(a) === HostMemory

KernlensHost.single_precision(::typeof(NVIDIA), ::Type{ComplexF16}) = ComplexF32
KernlensHost.single_precision(::typeof(NVIDIA), ::Type{T}) where {T<:AbstractFloat} =
    isbitstype(T) && sizeof(T) == 2 ? T : Float32

"Move the arrays in `x` to the device, narrowing their floats to `Float32`."
function cu(x::Any; device::Bool=false, unified::Bool=false, host::Bool=false)
    device + unified + host <= 1 ||
        throw(ArgumentError("choose at most one of `device`, `unified` and `host`"))
    return adapt(KernlensHost.SinglePrecision{CuArray,unified ? UnifiedMemory : host ? HostMemory : DeviceMemory}(), x)
end

Base.getindex(::typeof(cu), elements::Any...) = CuArray([elements...])

function Base.sortperm(a::AnyCuArray; options...)
    a isa AbstractVector || haskey(options, :dims) || throw(UndefKeywordError(:dims))
    return sortperm!(similar(a, Int), a; options...)
end
