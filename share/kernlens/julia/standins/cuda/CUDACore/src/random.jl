# The distributions that only cuRAND has.

behaves_as(v"6") || @eval export rand_logn!, rand_poisson!

const RNG = KernlensHost.ArrayRNG{typeof(NVIDIA)}

default_rng() = KernlensHost.default_rng(NVIDIA)
KernlensHost.draws_strictly(::typeof(NVIDIA)) = true

"A Poisson variate: the number of unit-rate arrivals within the time `lambda`."
function poisson(source::Random.Xoshiro, lambda::Real)
    count, time = 0, Random.randexp(source)
    while time < lambda
        count, time = count + 1, time + Random.randexp(source)
    end
    return count
end

lognormal!(source::Random.Xoshiro, a::AbstractArray; options...) =
    map!(exp, a, KernlensHost.normal!(source, a; options...))
poisson!(source::Random.Xoshiro, a::AbstractArray; lambda::Real=1) =
    map!(_ -> poisson(source, lambda), a, a)

"cuRAND fills only dense arrays, of the element `types`."
function require_curand(@nospecialize(a::AbstractArray), what::String, types::Tuple)
    a isa CuArray || throw(Refusal("$what needs a `CuArray` or a contiguous view, not a `$(nameof(typeof(a)))`"))
    eltype(a) in types || throw(Refusal("$what needs elements of `$(join(types, "` or `"))`, not of `$(eltype(a))`"))
    return nothing
end

KernlensHost.check_scaled_normals(::typeof(NVIDIA), a::AbstractArray) =
    require_curand(a, "`randn` with `mean` or `stddev`", (Float32, Float64))

for (draw, compute!, types) in ((:rand_logn, lognormal!, (Float32, Float64)), (:rand_poisson, poisson!, (Cuint,)))
    draw! = Symbol(draw, :!)
    @eval begin
        function $draw!(rng::RNG, a::AnyCuArray; options...)
            require_curand(a, $("`$draw`"), $types)
            return on_host($compute!, rng.source, a; options...)
        end
        $draw!(a::AnyCuArray; options...) = $draw!(default_rng(), a; options...)
    end
end

KernlensHost.define_drawing(CUDACore, NVIDIA, :rand_logn, rand_logn!, Float32)
KernlensHost.define_drawing(CUDACore, NVIDIA, :rand_poisson, rand_poisson!, Cuint)
