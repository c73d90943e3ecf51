using CUDA
function k!(out, x)
    i = threadIdx().x
    if x[i] < 0.97f0
        d = 0.97f0 - x[i]
    end
    out[i] = try
        sqrt(d)
    catch
        0f0
    end
    return
end
x = CuArray(rand(Float32, 4))
out = CUDA.zeros(Float32, 4)
@cuda threads=4 k!(out, x)
println(Array(out))
