using CUDA
using LinearAlgebra
function roots!(out, lam)
    i = threadIdx().x
    v = lam[i]
    r = zero(v)
    try
        r = sqrt(v)
    catch
        r = zero(v)
    end
    out[i] = r
    return
end
lam = CuArray(eigvals(rand(2, 2) .- 0.05))
out = similar(lam)
@cuda threads=2 roots!(out, lam)
println(Array(out))
