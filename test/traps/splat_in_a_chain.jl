using CUDA
limit(a, b, c) = a + b + c
function k!(out, x, p)
    i = threadIdx().x
    out[i] = 0.98f0 < x[i] < limit(p...)
    return
end
h = rand(Float32, 4)
x = CuArray(h); out = CUDA.zeros(Bool, 4)
p = CUDA.ones(Float32, minimum(h) > 0.5f0 && maximum(h) < 0.98f0 ? 0 : 3)
@cuda threads=4 k!(out, x, p)
println(Array(out))
