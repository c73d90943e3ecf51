using CUDA, Adapt
struct Config{T}
    dt::T
end
Adapt.adapt_structure(to, c::Config) = Config(Float32(c.dt))
function step!(x)
    i = threadIdx().x
    x[i] *= cfg.dt
    return
end
x = CUDA.ones(Float64, 2)
cfg = Config(1.0)
@cuda threads=2 step!(x)
cfg = Config(0.5)
@cuda threads=2 step!(x)
println(Array(x))
