using CUDA
function step!(x, damped)
    i = threadIdx().x
    if damped
        x[i] *= damping
    else
        x[i] += 1f0
    end
    return
end
x = CUDA.ones(Float32, 2)
warmup = 0
for _ in 1:warmup
    @cuda threads=2 step!(x, false)
end
damping = 0.5f0
@cuda threads=2 step!(x, true)
damping = 0.25f0
@cuda threads=2 step!(x, true)
println(Array(x))
