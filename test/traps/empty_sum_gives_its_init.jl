using CUDA
struct Gain
    value::AbstractFloat
end
function scale!(x, g)
    i = threadIdx().x
    x[i] *= g.value
    return
end
h = rand(Float32, 4)
g = Gain(sum(v for v in h if v > 0.4f0; init=0))
d = CUDA.ones(Float32, 2)
@cuda threads=2 scale!(d, g)
println(Array(d))
