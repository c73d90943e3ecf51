using CUDA
const levels = CUDA.rand(8)
peaks = [levels[i] for i in 1:8 if levels[i] > 2]
println(push!(peaks, 1700000001))
