# The KernelAbstractions back end.

export CUDABackend

"Runs KernelAbstractions kernels as CUDA kernels. `prefer_blocks` only tunes speed, and is ignored."
Base.@kwdef struct CUDABackend <: KernlensPortable.VendorBackend
    prefer_blocks::Bool = false
    always_inline::Bool = false
end

"Where CUDA.jl defines the back end, and so where many scripts look for it."
module CUDAKernels
using ..CUDACore: CUDABackend
export CUDABackend
end

KernlensHost.vendor_of(::CUDABackend) = NVIDIA
KA.get_backend(::CuArray) = CUDABackend()
