using CUDA
cap = 1f0
function clip!(x)
    i = threadIdx().x
    x[i] = min(x[i], cap)
    return
end
d = CuArray(rand(Float32, 4))
@sync begin
    cap = 0.95f0
    @cuda threads=4 clip!(d)
    println("above ", cap, ": ", count(Array(d) .> cap))
end
