using CUDA
gain = 2f0
amplify(v) = gain * v
data = Float32[1, 2, 3]
d = amplify.(CuArray(data))
println(Array(d))
threshold = 0
picked = filter(>(threshold), data)
loud = [amplify(v) for v in picked]
println(loud ≈ 2 .* picked)
