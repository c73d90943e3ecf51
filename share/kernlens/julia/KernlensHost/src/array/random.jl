# Random arrays, drawn on the host.

"A generator whose arrays are those of the vendor `V`."
struct ArrayRNG{V<:Vendor} <: Random.AbstractRNG
    source::Random.Xoshiro
end

KernlensHooks.guard_fields(KernlensHost, ArrayRNG)

# Unseeded generators start from one state, so that a script gets the same report every time.
ArrayRNG{V}(seed::Integer=0) where {V<:Vendor} = ArrayRNG{V}(Random.Xoshiro(seed))

const DEFAULT_SOURCE = Random.Xoshiro(0)

default_rng(vendor::Vendor) = ArrayRNG{typeof(vendor)}(DEFAULT_SOURCE)
seed!(seed::Integer=0) = (Random.seed!(DEFAULT_SOURCE, seed); nothing)

Random.seed!(rng::ArrayRNG, ::Nothing=nothing) = Random.seed!(rng, 0)

"cuRAND starts `offset` numbers into the seed's sequence. Here each has its own sequence."
Random.seed!(rng::ArrayRNG, seed::Integer, offset::Integer=0) =
    (Random.seed!(rng.source, offset == 0 ? seed : hash(offset, seed % UInt)); rng)

Base.copy(rng::ArrayRNG) = typeof(rng)(copy(rng.source))

function normal!(source::Random.Xoshiro, a::AbstractArray; mean::Real=0, stddev::Real=1)
    Random.randn!(source, a)
    return mean == 0 && stddev == 1 ? a : map!(x -> mean + stddev * x, a, a)
end

"Throws a `Refusal` if the vendor's `randn!` takes no `mean` or `stddev` for this array."
check_scaled_normals(::Vendor, ::AbstractArray) = nothing

Random.rand!(rng::ArrayRNG, a::AnyGpuArray) = on_host(Random.rand!, rng.source, a)
function Random.randn!(rng::ArrayRNG, a::AnyGpuArray; options...)
    isempty(options) || check_scaled_normals(vendor_of(a), a)
    return on_host(normal!, rng.source, a; options...)
end
Random.rand!(rng::ArrayRNG, a::Array) = Random.rand!(rng.source, a)
Random.randn!(rng::ArrayRNG, a::Array; options...) = normal!(rng.source, a; options...)
@on_host Random.rand!(rng::Random.AbstractRNG, a::AnyGpuArray)
@on_host Random.randn!(rng::Random.AbstractRNG, a::AnyGpuArray)
Random.rand!(a::AnyGpuArray) = Random.rand!(default_rng(vendor_of(a)), a)
Random.randn!(a::AnyGpuArray; options...) = Random.randn!(default_rng(vendor_of(a)), a; options...)

"Whether the vendor's `rand` takes a tuple of sizes only after a type, and gets a single number by indexing."
draws_strictly(::Vendor) = false

drawn_number(a::GpuArray) = draws_strictly(vendor_of(a)) ? a[1] : only_element(a)

untyped_sizes(::Vendor, ::Symbol, ::Type, dims::Integer...) = dims
function untyped_sizes(vendor::Vendor, draw::Symbol, Default::Type, dims::Dims)
    draws_strictly(vendor) &&
        throw(Refusal("`$draw` takes a tuple of sizes only after an element type, as in `$draw($Default, $dims)`"))
    return (dims,)
end

"Give `mod` the function `draw`, which makes an array and fills it by `draw!`, and its forms for a generator."
function define_drawing(mod::Module, vendor::Vendor, draw::Symbol, draw!::Function, Default::Type)
    seeded, RNG = isdefined(Random, draw) ? :($Random.$draw) : draw, ArrayRNG{typeof(vendor)}
    return Core.eval(mod, quote
        $draw(T::Type, dims::Any...; storage::Type=$private_memory($vendor), options...) =
            $draw!($allocated($vendor, T, dims; storage); options...)
        $draw(T::Type; options...) = $drawn_number($draw(T, 1; options...))
        $draw(dims::Union{Integer,Dims}...; options...) =
            $draw($Default, $untyped_sizes($vendor, $(QuoteNode(draw)), $Default, dims...)...; options...)

        $seeded(rng::$RNG, ::Type{T}, dims::Dims; options...) where {T} =
            $draw!(rng, $allocated($vendor, T, dims); options...)
        $seeded(rng::$RNG, ::Type{T}, rows::Integer, rest::Integer...; options...) where {T} =
            $seeded(rng, T, Dims((rows, rest...)); options...)
        $seeded(rng::$RNG, dims::Dims; options...) = $seeded(rng, $Default, dims; options...)
        $seeded(rng::$RNG, rows::Integer, rest::Integer...; options...) =
            $seeded(rng, $Default, rows, rest...; options...)
    end)
end
