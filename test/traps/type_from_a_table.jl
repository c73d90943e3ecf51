using CUDA
struct Particle{T}
    x::T
end
kinds = Dict(:single => Particle{Float32}, :double => Particle{Float64})
P = kinds[:single]
function k!(out)
    i = threadIdx().x
    out[i] = P(i).x
    return
end
out = CUDA.zeros(Float32, 4)
@cuda threads=4 k!(out)
println(Array(out))
"-v" in ARGS && println(P(1))
