# The KernelAbstractions back end, and Atomix's operations on device memory.

export CUDABackend

"Runs KernelAbstractions kernels as CUDA kernels. `prefer_blocks` only tunes speed, and is ignored."
Base.@kwdef struct CUDABackend <: KA.GPU
    prefer_blocks::Bool = false
    always_inline::Bool = false
end

"Where CUDA.jl defines the back end, and so where many scripts look for it."
module CUDAKernels
using ..CUDA: CUDABackend
export CUDABackend
end

KA.get_backend(::CuArray) = CUDABackend()
KA.get_backend(a::Tridiagonal) = KA.get_backend(a.d)
KA.allocate(::CUDABackend, T::Type, dims::Tuple; unified::Bool=false) =
    CuArray{T,length(dims),unified ? UnifiedMemory : DeviceMemory}(undef, dims)

Adapt.adapt_storage(::CUDABackend, a::AbstractArray) = adapt(CuArray, a)
Adapt.adapt_storage(::KA.CPU, a::CuArray) = Array(a)
Adapt.adapt_storage(::KA.ConstAdaptor, a::CuDeviceArray) = Const(a)

"A work item that is a CUDA thread, in a one-dimensional block and grid."
struct ThreadLane end

@inline KA.group_number(::ThreadLane) = blockIdx().x
@inline KA.item_number(::ThreadLane) = threadIdx().x
@inline KA.__synchronize(::Union{ThreadLane,Nothing}) = sync_threads()
@inline KA.SharedMemory(::Union{ThreadLane,Nothing}, ::Type{T}, ::Val{dims}, ::Val) where {T,dims} =
    CuStaticSharedArray(T, dims)

# The ordinary method prints on the host, for the CPU back end.
KernlensDevice.@device_override @inline KA.__print(parts::Any...) = KernlensDevice.cuprint(parts...)

"The workgroup size where the script gives none. Any kernel can be launched with it on a real GPU."
const DEFAULT_WORKGROUP = 256

function (kernel::KA.Kernel{CUDABackend})(args::Any...; ndrange::Any=nothing,
                                          workgroupsize::Any=nothing)
    @nospecialize
    layout = KA.lay_out(kernel, ndrange, workgroupsize, DEFAULT_WORKGROUP)
    converted = Any[KA.CompilerMetadata(ThreadLane(), layout)]
    for position in 1:nfields(args)
        push!(converted, cudaconvert(getfield(args, position)))
    end
    f = cudaconvert(kernel.f)
    compiled = KernlensDevice.compile(f, KernlensDevice.signature_of(converted);
                                      name=KA.kernel_name(kernel), origin=:kernelabstractions,
                                      kernel.backend.always_inline)
    GC.@preserve kernel args launch_groups(compiled, f, converted, layout)
    return nothing
end

function launch_groups(compiled::KernlensHooks.Kernel, @nospecialize(f::Any), arguments::Vector{Any},
                       @nospecialize(layout::KA.Partition))
    shape, threads = Int[layout.groups...], prod(layout.workgroup)::Int
    prod(shape) == 0 || KernlensDevice.launch(compiled, f, arguments; threads, blocks=prod(shape), shape)
    return nothing
end

"The type of the context of a kernel that is declared, not launched, with a range of `rank` dimensions."
declared_context(rank::Int) =
    KA.CompilerMetadata{ThreadLane,KA.Partition{rank,KA.DynamicSize,KA.DynamicSize}}

@inline function Atomix.address(array::CuDeviceArray, indices::Tuple{Vararg{Integer}})
    KernlensDevice.check_atomic_index(array, indices)
    return pointer(array, Base._to_linear_index(array, indices...))
end

# Atomix 1.1 has the operations below for CUDA, and throws for every other.
for (op, native!) in ((+, atomic_add!), (-, atomic_sub!), (&, atomic_and!), (|, atomic_or!),
                      (xor, atomic_xor!), (min, atomic_min!), (max, atomic_max!))
    @eval @inline function Atomix.modify!(p::LLVMPtr{T}, ::typeof($op), value::T) where {T}
        old = $native!(p, value)
        return old => $op(old, value)
    end
end

@inline function Atomix.replace!(p::LLVMPtr{T}, expected::T, desired::T) where {T}
    old = atomic_cas!(p, expected, desired)
    return (; old, success=old === expected)
end

Atomix.modify!(::LLVMPtr, ::Any, ::Any) = error("Atomix lacks this operator on CUDA")
Atomix.load(::LLVMPtr) = error("Atomix lacks atomic loads on CUDA")
Atomix.store!(::LLVMPtr, ::Any) = error("Atomix lacks atomic stores on CUDA")
