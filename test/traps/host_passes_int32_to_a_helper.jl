using CUDA
window(a, n) = ntuple(j -> a[j], n)
function k(out, a, n)
    out[threadIdx().x] = sum(window(a, n))
    return
end
h = rand(Float32, 16)
a = CuArray(h)
out = CUDA.zeros(Float32, 16)
@cuda threads=16 k(out, a, 12)
println(Array(out))
shown = Int32(5)
if maximum(h) > 0.995f0
    println("spike; the data begin with ", window(h, shown))
end
