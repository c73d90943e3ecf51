using CUDA
gain = 2f0
amplify(v) = gain * v
scale!(x) = (x[1] = amplify(x[1]); nothing)
@cuda scale!(CUDA.ones(1))
peaks = map(amplify, filter(>(2), rand(Float32, 8)))
println(vcat(peaks, [1700000001]))
