using CUDA
@inline function window(x, w)
    s = 0f0
    foreach(1:w) do j
        @boundscheck j <= 3 || error("window too wide")
        s += x[j]
    end
    return s
end
function k!(out, x)
    i = threadIdx().x
    @inbounds out[i] = window(x, x[i] > 0.98f0 ? 4 : 3)
    return
end
x = CuArray(rand(Float32, 4)); out = CUDA.zeros(Float32, 4)
@cuda threads=4 k!(out, x)
println(Array(out))
