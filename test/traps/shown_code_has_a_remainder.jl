using CUDA
function parity()
    i = threadIdx().x
    @show i % 2
    return
end
@cuda parity()
