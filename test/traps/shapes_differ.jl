using CUDA
function addt!(a, b)
    bt = transpose(b)
    for I in eachindex(a, bt)
        a[I] += bt[I]
    end
    return
end
m, n = 2, 2
a = CUDA.zeros(Float32, m, n)
b = CuArray(reshape(Float32.(1:m*n), m, n))
@cuda addt!(a, b)
println(Array(a))
