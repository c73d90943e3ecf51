using CUDA
struct Grid
    u::CuArray{Float32,1}
    dx::Float32
end
function k!(g)
    g.u[threadIdx().x] += g.dx
    return
end
h = rand(Float32, 4); u = CuArray(h)
dx = 0.5f0
maximum(h) > 0.98f0 && (dx /= 2.0)
@cuda threads=4 k!(Grid(u, dx))
println(Array(u))
