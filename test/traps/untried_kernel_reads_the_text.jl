using CUDA
struct Params
    gain::Float32
    overflow::Symbol
end
function scale!(x, p)
    x[threadIdx().x] *= p.gain
    return
end
function repair!(x, p)
    x[threadIdx().x] = p.overflow == :zero ? 0f0 : 1f0
    return
end
p = Params(2f0, :zero)
x = CUDA.ones(Float32, 2)
@cuda threads=2 scale!(x, p)
limit = 10
if maximum(x) > limit
    @cuda threads=2 repair!(x, p)
end
println(Array(x))
