using CUDA
gain = 2f0
amplify(v) = gain * v
data = Float32[1, 2, 3]
d = amplify.(CuArray(data))
println(Array(d))
threshold = 0
loud = amplify.(filter(>(threshold), data))
println(loud[2:end])
println(sum(loud[2:end]))
