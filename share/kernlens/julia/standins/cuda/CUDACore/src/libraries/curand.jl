"cuRAND's generators, which are all the one kind of `CUDA.RNG` here."
module CURAND

using ..CUDACore: CUDACore, CuStream, default_rng, rand_logn, rand_logn!, rand_poisson, rand_poisson!
using Random
import ..CUDACore: RNG

@enum GeneratorKind begin
    CURAND_RNG_PSEUDO_DEFAULT
    CURAND_RNG_PSEUDO_XORWOW
    CURAND_RNG_PSEUDO_MRG32K3A
    CURAND_RNG_PSEUDO_MTGP32
    CURAND_RNG_PSEUDO_MT19937
    CURAND_RNG_PSEUDO_PHILOX4_32_10
end

RNG(::GeneratorKind; stream::CuStream=CUDACore.stream()) = RNG()

version() = v"10.3"

end

curand_rng() = default_rng()
