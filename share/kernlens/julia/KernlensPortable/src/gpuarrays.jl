# The functions of GPUArrays that scripts call by name.

GPUArrays.mapreducedim!(f::Any, op::Any, dest::AnyGpuArray, source::KernlensHost.Reducible; init::Any=nothing) =
    KernlensHost.reduce_into!(f, op, init, dest, source)

GPUArrays.default_rng(A::Type{<:GpuArray}) = GPUArrays.RNG(KernlensHost.default_rng(vendor_of(A)))
Random.seed!(::GPUArrays.RNG, seed::Integer=0) = KernlensHost.seed!(seed)
Random.rand!(::GPUArrays.RNG, a::AnyGpuArray) = Random.rand!(a)
Random.randn!(::GPUArrays.RNG, a::AnyGpuArray) = Random.randn!(a)
