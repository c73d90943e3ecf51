using CUDA
relu(v) = v > 0.1f0 ? v : 0
function total!(out, x, start)
    acc = start
    add(j) = (acc += x[j])
    add(1); add(2); add(3)
    out[1] = acc
    return
end
w = relu.(rand(Float32, 4))
out = CUDA.zeros(Float32, 1)
@cuda threads=1 total!(out, CuArray(Float32[0.5, 1.25, 2]), w[1])
println(Array(out))
