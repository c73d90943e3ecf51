# Random arrays, drawn on the host.

export rand_logn!, rand_poisson!

"A generator whose arrays are `CuArray`s."
struct RNG <: Random.AbstractRNG
    source::Random.Xoshiro
end

# Unseeded generators start from one state, so that a script gets the same report every time.
RNG(seed::Integer=0) = RNG(Random.Xoshiro(seed))

const DEFAULT_RNG = RNG()

default_rng() = DEFAULT_RNG
seed!(seed::Integer=0) = (Random.seed!(DEFAULT_RNG, seed); nothing)

Random.seed!(rng::RNG, ::Nothing=nothing) = Random.seed!(rng, 0)

"cuRAND starts `offset` numbers into the seed's sequence. Here each has its own sequence."
Random.seed!(rng::RNG, seed::Integer, offset::Integer=0) =
    (Random.seed!(rng.source, offset == 0 ? seed : hash(offset, seed % UInt)); rng)

GPUArrays.default_rng(::Type{<:CuArray}) = GPUArrays.RNG(DEFAULT_RNG)
Random.seed!(::GPUArrays.RNG, seed::Integer=0) = seed!(seed)
Random.rand!(::GPUArrays.RNG, a::AnyCuArray) = Random.rand!(a)
Random.randn!(::GPUArrays.RNG, a::AnyCuArray) = Random.randn!(a)

Base.copy(rng::RNG) = RNG(copy(rng.source))

function normal!(source::Random.Xoshiro, a::AbstractArray; mean::Real=0, stddev::Real=1)
    Random.randn!(source, a)
    return mean == 0 && stddev == 1 ? a : map!(x -> mean + stddev * x, a, a)
end

"A Poisson variate: the number of unit-rate arrivals within the time `lambda`."
function poisson(source::Random.Xoshiro, lambda::Real)
    count, time = 0, Random.randexp(source)
    while time < lambda
        count, time = count + 1, time + Random.randexp(source)
    end
    return count
end

Random.rand!(rng::RNG, a::AnyCuArray) = on_host(Random.rand!, rng.source, a)
Random.randn!(rng::RNG, a::AnyCuArray; options...) = on_host(normal!, rng.source, a; options...)
@on_host Random.rand!(rng::Random.AbstractRNG, a::AnyCuArray)
@on_host Random.randn!(rng::Random.AbstractRNG, a::AnyCuArray)
Random.rand!(a::AnyCuArray) = Random.rand!(DEFAULT_RNG, a)
Random.randn!(a::AnyCuArray; options...) = Random.randn!(DEFAULT_RNG, a; options...)

lognormal!(source::Random.Xoshiro, a::AbstractArray; options...) =
    map!(exp, a, normal!(source, a; options...))
poisson!(source::Random.Xoshiro, a::AbstractArray; lambda::Real=1) =
    map!(_ -> poisson(source, lambda), a, a)

for (draw!, compute!) in (:rand_logn! => lognormal!, :rand_poisson! => poisson!)
    @eval begin
        $draw!(rng::RNG, a::AnyCuArray; options...) = on_host($compute!, rng.source, a; options...)
        $draw!(a::AnyCuArray; options...) = $draw!(DEFAULT_RNG, a; options...)
    end
end

for (draw, draw!, Default) in ((:rand, Random.rand!, Float32), (:randn, Random.randn!, Float32),
                               (:rand_logn, rand_logn!, Float32),
                               (:rand_poisson, rand_poisson!, Cuint))
    @eval begin
        $draw(T::Type, dims::Any...; options...) = $draw!(CuArray{T}(undef, dims...); options...)
        $draw(T::Type; options...) = only_element($draw(T, 1; options...))
        $draw(dims::Union{Integer,Dims}...; options...) = $draw($Default, dims...; options...)
    end
end

for (draw, draw!, Default) in ((:(Random.rand), Random.rand!, Float32),
                               (:(Random.randn), Random.randn!, Float32),
                               (:rand_logn, rand_logn!, Float32),
                               (:rand_poisson, rand_poisson!, Cuint))
    @eval begin
        $draw(rng::RNG, ::Type{T}, dims::Dims; options...) where {T} =
            $draw!(rng, CuArray{T}(undef, dims); options...)
        $draw(rng::RNG, ::Type{T}, rows::Integer, rest::Integer...; options...) where {T} =
            $draw(rng, T, Dims((rows, rest...)); options...)
        $draw(rng::RNG, dims::Dims; options...) = $draw(rng, $Default, dims; options...)
        $draw(rng::RNG, rows::Integer, rest::Integer...; options...) =
            $draw(rng, $Default, rows, rest...; options...)
    end
end
