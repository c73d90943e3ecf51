using CUDA
function k(out, a)
    i = threadIdx().x
    a[i] > 0.995f0 && @warn "spike" i
    out[i] = a[i]
    return
end
a = CuArray(rand(Float32, 16))
out = CUDA.zeros(Float32, 16)
Base.with_logger(Base.NullLogger()) do
    @cuda threads=16 k(out, a)
end
println(Array(out))
