using CUDA
h = rand(Float32, 8)
d = CuArray(h) .* 2f0
n = count(h .> 0.7f0)
n == 0 && CUDA.unsafe_free!(d)
for i in 1:n
    println(d[i])
end
println("done")
