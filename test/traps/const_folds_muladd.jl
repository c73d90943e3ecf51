using CUDA
dt = 0.1f0
function k!(v)
    i = threadIdx().x
    v[i] += dt
    return
end
residual(total) = muladd(dt, 10f0, -total)
v = CUDA.zeros(Float32, 4)
@cuda threads=4 k!(v)
println(Array(v))
"--drift" in ARGS && println(residual(1f0))
