# Each launch must fail on the GPU with the rule, and at the line, that a comment gives.
using CUDA

# Only the CPU knows this line, and only while no earlier launch has failed.
function unchecked!(out)
    @inbounds out[threadIdx().x] = 1  # gpu: out-of-bounds
    return nothing
end
@cuda threads=9 unchecked!(CUDA.zeros(Float32, 8))

@noinline neighbour(x, i) = x[i+1]  # gpu: out-of-bounds

function shift!(out, x)
    i = threadIdx().x
    out[i] = x[i]
    out[i] += neighbour(x, i)
    return nothing
end
@cuda threads=8 shift!(CUDA.zeros(Float32, 8), CUDA.ones(Float32, 8))

function round_down!(out, x)
    i = threadIdx().x
    x[i] < 100 || throw(ArgumentError("too large"))
    out[i] = Int(x[i])  # gpu: device-exception
    return nothing
end
@cuda threads=4 round_down!(CUDA.zeros(Int, 4), CuArray(Float32[1, 2, 2.5, 4]))

function divide!(x)
    i = (blockIdx().x - 1) * blockDim().x + threadIdx().x
    x[i] = 60 ÷ x[i]  # gpu: device-exception
    return nothing
end
@cuda threads=2 blocks=2 divide!(CuArray([1, 2, 3, 0]))
