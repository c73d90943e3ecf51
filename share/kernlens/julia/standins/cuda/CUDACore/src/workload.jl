# Runs the commonest operations while the package is precompiled. The host code is not specialised, so
# a few of them compile nearly all of it.

module Samples

using ..CUDACore
using KernelAbstractions

function add!(c::AbstractVector, a::AbstractVector)
    i = (blockIdx().x - 1) * blockDim().x + threadIdx().x
    i <= length(c) && (c[i] += a[i])
    return nothing
end

@kernel function stage!(c::Any, @Const(a::Any))
    i = @index(Global)
    tile = @localmem Float32 (2,)
    tile[@index(Local)] = a[i]
    @synchronize
    c[i] = tile[1]
end

function run_all()
    for T in (Float32, Float64, Int32, Int64), dims in ((2,), (2, 2))
        a = CuArray(ones(T, dims))
        Array(CUDACore.zeros(T, dims...)), cudaconvert(similar(a)),
        CUDACore.KernlensHost.device_form(CUDACore.NVIDIA, a, a)
    end
    a, c, m = cu([1.0, 2.0]), CUDACore.zeros(2), CUDACore.ones(2, 2)
    @cuda threads = 2 blocks = 1 add!(c, a)
    kernel = @cuda launch = false add!(c, a)
    kernel(c, a; threads=min(2, launch_configuration(kernel.fun).threads), blocks=1)
    stage!(CUDABackend(), 2)(c, a; ndrange=2)
    c .= abs.(a) .* 2f0
    map!(abs, c, a .+ c)
    sum(a), sum(abs2, m; dims=1)
    CUDACore.synchronize()
    return nothing
end

end

if ccall(:jl_generating_output, Cint, ()) == 1
    Samples.run_all()
    KernlensDevice.forget_rehearsal()
    empty!(KERNEL_ATTRIBUTES)
end
