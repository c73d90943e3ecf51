using CUDA
struct Op
    f::Function
end
function apply!(y, op)
    i = threadIdx().x
    y[i] = op.f(y[i])
    return
end
h = rand(Float32, 4); y = CuArray(h)
k = @cuda launch=false apply!(y, Op(sin))
k(y, Op(sin); threads=4)
if maximum(h) > 0.98f0
    k(y, Op(cos); threads=4)
end
println(Array(y))
