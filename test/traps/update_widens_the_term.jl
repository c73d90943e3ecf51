using CUDA
function add!(total, w)
    total[1] += w
    return
end
h = rand(Float32, 4)
w = h[1]
if maximum(h) > 0.98f0
    w *= 0.1
end
total = CuArray(Float32[0.25])
@cuda threads=4 add!(total, w)
println(Array(total))
