using CUDA
function tally!(counts, bins)
    i = threadIdx().x
    counts[bins[i]] += 1
    return
end
n = 300
bins = CUDA.ones(Int32, n)
counts = n < 256 ? CUDA.zeros(UInt8, 1) : CUDA.zeros(Int32, 1)
@cuda threads=n tally!(counts, bins)
println(Array(counts))
