using Adapt, LinearAlgebra, Test
using KernlensHooks: Refusal

struct Widen end
Adapt.adapt_storage(::Widen, x::Array{Float32}) = Float64.(x)
struct Narrow end
Adapt.adapt_storage(to::Widen, ::Narrow) = to

struct Layer{W}
    weights::W
    width::Int
end
Adapt.@adapt_structure Layer

struct Affine{T} <: Function
    slope::T
    offset::T
end

struct Lookup{T} <: Function
    table::Vector{T}
end

struct Scale{T} <: Function
    factors::T
end

scaled_lookup(table::AbstractArray{T}, scale::Int) where {T} = i -> T(scale) * table[i]

struct Doubled{T}
    value::T
end
Base.getproperty(x::Doubled, name::Symbol) = 2 * getfield(x, name)
Adapt.@adapt_structure Doubled

function boxed_lookup(table::Vector{Float32}, scale::Int)
    weights = table
    weights = 2 .* weights
    countdown(i::Int) = i > 1 ? countdown(i - 1) : scale * weights[i]
    return countdown
end

@testset "Adapt" begin
    v, m = Float32[1, 2, 3], Float32[1 2; 3 4]

    @testset "containers" begin
        @test @inferred(adapt(Widen(), (1, (a=v,)))) isa Tuple{Int,@NamedTuple{a::Vector{Float64}}}
        @test @inferred(adapt(Widen(), Layer(v, 3))) isa Layer{Vector{Float64}}
        @test adapt(Widen(), Doubled(3)) === Doubled(6)
        @test adapt(Array, 1:3) === 1:3
        @test adapt(Array{Int}, v) isa Vector{Int}
        @test adapt(Widen(), Broadcast.broadcasted(+, v, 1)).args[1] isa Vector{Float64}
    end

    @testset "closures" begin
        lookup = @inferred adapt(Widen(), scaled_lookup(v, 2))
        @test lookup.table isa Vector{Float64}
        @test lookup(3) === 6.0
        @test adapt(Widen(), boxed_lookup(v, 3))(1) === 6.0
        @test adapt(Widen(), sin) === sin
        @test adapt(Widen(), let mark = Narrow(); () -> mark end)() === Widen()
        @test adapt(Widen(), Base.Fix1(getindex, v))(2) === 2.0
        @test adapt(Widen(), Base.Fix1(convert, Float32)) === Base.Fix1(convert, Float32)
    end

    @testset "a callable struct that is a Function is taken for a closure" begin
        @test @inferred(adapt(Widen(), Scale(v))) isa Scale{Vector{Float64}}
        @test_throws Refusal adapt(Widen(), Affine(1, 2))
        @test_throws Refusal adapt(Widen(), Lookup(v))
    end

    @testset "$(nameof(typeof(x)))" for x in Any[
            view(m, :, 1), m', Symmetric(m, :L), Diagonal(v), UpperTriangular(m),
            PermutedDimsArray(m, (2, 1)), reshape(view(m, 1:2, 1:2), 4)]
        adapted = adapt(Widen(), x)
        @test adapted == x
        @test unwrap_type(typeof(adapted)) <: Array{Float64}
        @test adapted isa WrappedArray{Float64,<:Any,Array,Array}
    end
end
