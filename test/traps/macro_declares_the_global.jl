using CUDA
macro halve(name)
    return esc(:(global $name /= 2))
end
dt = 0.1f0
refine() = @halve dt
step!(x) = (x[1] += dt; nothing)
"fine" in ARGS && refine()
@cuda step!(CUDA.ones(1))
