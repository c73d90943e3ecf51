using CUDA
function window!(out, x, n)
    t = ntuple(k -> x[k], n)
    out[1] = sum(t)
    return
end
x = CuArray(Float32[1, 2, 3, 4])
out = CUDA.zeros(Float32, 1)
@cuda window!(out, x, 3)
limit = 10
if Array(out)[1] > limit
    @cuda window!(out, x, Int32(2))
end
println(Array(out))
