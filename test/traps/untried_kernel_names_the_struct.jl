using CUDA
mutable struct Params
    gain::Float32
    cap::Float32
end
function scale!(x, p)
    x[threadIdx().x] *= p.gain
    return
end
function cap!(x, p::Params)
    i = threadIdx().x
    x[i] = min(x[i], p.cap)
    return
end
p = Params(1f0, 1.5f0)
p.gain = 2f0
x = CUDA.ones(Float32, 2)
@cuda threads=2 scale!(x, p)
limit = 10
if maximum(x) > limit
    @cuda threads=2 cap!(x, p)
end
println(Array(x))
