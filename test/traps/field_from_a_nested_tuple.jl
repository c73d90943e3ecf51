using CUDA
struct Amp
    gain::AbstractFloat
end
function k!(a, amp)
    a[threadIdx().x] *= amp.gain
    return
end
config = (gains = (0.1f0, 0.2f0, 0.3f0, 0.4f0, 0.5f0, 0.75f0, 1), n = 4)
score = rand(Float32, 7)
amp = Amp(config.gains[argmax(score)])
a = CUDA.ones(Float32, 4)
@cuda threads=4 k!(a, amp)
println(Array(a))
