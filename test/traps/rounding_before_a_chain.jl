using CUDA
function k!(ok, ratio, limit)
    i = threadIdx().x
    bin = ceil(ratio[i])
    ok[i] = 0 < ratio[i] < limit[bin]
    return
end
tries = rand(0:24, 4)
ratio = CuArray(Float32.(min.(tries, 3) ./ tries))
limit = CuArray(Float32[0.5, 1.5]); ok = CUDA.zeros(Bool, 4)
@cuda threads=4 k!(ok, ratio, limit)
println(Array(ok))
