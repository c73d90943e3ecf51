using CUDA
gain = 2f0
amplify(v) = gain * v
scale!(x) = (x[1] = amplify(x[1]); nothing)
@cuda scale!(CUDA.ones(1))
twice(v) = amplify(amplify(v))
println(twice.(Float32[]))
