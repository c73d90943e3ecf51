using CUDA, KernelAbstractions
gain = 1f0
@kernel function total!(out, x)
    s = 0f0
    @simd for k in eachindex(x)
        s += gain * @inbounds x[k]
    end
    out[1] = s
end
total!(CUDABackend())(CUDA.zeros(1), CUDA.ones(4); ndrange=1)
total!(CPU())(zeros(Float32, 1), [2f0^24; ones(Float32, 255)]; ndrange=1)
