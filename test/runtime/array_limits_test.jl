# Calls on device arrays for which GPUArrays 11 or CUDA.jl has a method of its own, and their neighbours that have none.
include("support.jl")

using Statistics: mean

is_scalar(call::Function) = !isempty(recorded(call).scalar_accesses)

@testset "indices on the device" begin
    test_against_base(quote
        (view(s, 1:2, :)[findall(m .> 2)], s'[argmax(s; dims=1)], view(s, 1:2, :)[view(findall(m .> 2), 1:2:3)])
        (view(s, 1:2, :)[k'], s'[:, view(k .- 1, 1:2:3)], collect(view(view(s, 1:2, :), :, view(k .- 1, 1:2:3))))
        (checkbounds(Bool, m, findall(m .> 0)), checkbounds(Bool, m, findall(s .> 0)), checkbounds(Bool, x, k'))
        (setindex!(view(s, 1:2, :), x, findall(m .> 2)); s)
    end)
    s = CuArray(SAMPLES.s)
    @test is_scalar(() -> s'[transpose(CuArray(SAMPLES.k))])
end

@testset "a mask of another size" begin
    v, s, mask = CuArray(SAMPLES.v), CuArray(SAMPLES.s), CuArray([false, true])
    @test Array(v[mask]) == Array(v[[false, true]]) == Array(view(v, mask)) == [-1]
    @test Array(s[mask, :]) == [1 5 2] && Array(s[CuArray([true false; false true])]) == [4, 5]
    v[mask] = [7f0]
    @test Array(v)[1:3] == [3, 7, 4]
    @test_throws BoundsError v[CuArray(1:7) .> 6]
end

@testset "copies" begin
    test_against_base(quote
        (copyto!(PermutedDimsArray(zero(s), (2, 1)), s .+ x), copy!(PermutedDimsArray(zero(m), (2, 1)), m'))
        (copyto!(PermutedDimsArray(zero(m), (2, 1)), [1.0 2; 3 4; 5 6]), copyto!(PermutedDimsArray(m, (2, 1)), reshape(1:6, 3, 2)))
        copyto!(s', CartesianIndices((1:2, 1:2)), m, CartesianIndices((1:2, 2:3)))
    end)
    v, s, block = CuArray(SAMPLES.v), CuArray(SAMPLES.s), CartesianIndices((1:2, 1:2))
    @test collect(copyto!(PermutedDimsArray(CUDA.zeros(2, 3), (2, 1)), v)) == reshape(SAMPLES.v, 3, 2)
    @test copyto!(zeros(Float32, 2, 2), block, s, block) == [4 1; 1 5]
    @test Array(copyto!(CUDA.zeros(3), 1:2, CuArray(SAMPLES.k), 2:3)) == [1, 3, 0]
    @test is_scalar(() -> copyto!(v, 1:2, [8.0, 9.0], 1:2)) && Array(v)[1:3] == [8, 9, 4]
    @test is_scalar(() -> copyto!(s, block, ones(2, 2), block))
    @test is_scalar(() -> copyto!(zeros(Float32, 2, 2), block, view(s, 1:2, :), block))
    @test_throws Hooks.Unsupported fill!(UpperTriangular(s), 0)
    @test_throws Hooks.Unsupported fill!(Symmetric(s), 0)
end

@testset "concatenation and repetition" begin
    m, x = CuArray(SAMPLES.m), CuArray(SAMPLES.x)
    @test Array([7f0 m]) == [7 4 1 2; 7 0 5 3] && Array([7f0; m]) == [7 7 7; 4 1 2; 0 5 3]
    @test Array([7.0; x]) == [7, 1, 2, 3] && eltype([7.0; x]) == Float64
    @test_throws DimensionMismatch [7f0 x]
    test_against_base(quote
        (repeat(x, Int32(2)), repeat(m, Int32(2), Int32(1)), repeat(m; inner=[2, 1]), repeat(m; inner=(1, 2), outer=(2, 1, 2)))
    end)
    @test_throws Hooks.Refusal repeat(x; inner=Int32(2))
    @test_throws Hooks.Refusal repeat(m; inner=(Int32(2), 1))
    @test_throws Hooks.Refusal repeat(m, Int32(2))
end

@testset "map over any wrapper" begin
    test_against_base(quote
        (map(+, s, Symmetric(s)), map(+, Diagonal(x), s), map(+, s, s', UpperTriangular(s)), map(+, x', x'))
        (map(abs, Diagonal(x)), map(*, UpperTriangular(s), UpperTriangular(s)), map(-, Tridiagonal(x[1:2], x, x[2:3])))
    end)
    @test map(abs, Diagonal(CuArray(SAMPLES.x))) isa CuMatrix
end

@testset "extremes need linear indices" begin
    test_against_base(quote
        (findmax(v'), findmin(view(v, 1:2:5)), argmax(view(v, k)), findmax(copy(m')), findfirst(>(4), m'))
    end)
    s = CuArray(SAMPLES.s)
    for a in (view(s, 1:2, :), s', Symmetric(s), PermutedDimsArray(s, (2, 1)))
        @test_throws "linear indices" argmax(a)
        @test_throws "linear indices" findmin(abs, a; dims=1)
    end
end

@testset "reductions start from the source's element type" begin
    test_against_base(quote
        (sum!(abs2, copy(x), s), prod!(-, copy(x), s), maximum!(-, copy(x), s), minimum!(abs, copy(x), s))
        (sum!(abs, copy(x), complex.(s)), sum!(abs, copy(x), s; init=false), any!(>(5), x .> 0, Int.(s)))
        (all!(!, x .> 0, s .> 5), all!(x .> 0, s .> 0))
    end)
    s, r, truths, pairs = CuArray(SAMPLES.s), CUDA.zeros(3), CUDA.zeros(Bool, 3), CUDA.fill((1f0, 2f0), 3, 2)
    @test_throws Hooks.Refusal all!(>(0), truths, s)
    @test_throws Hooks.Refusal any!(>(0), truths, s)
    @test_throws Hooks.Refusal all!(>(0), truths, Int.(s))
    @test_throws Hooks.Refusal maximum!(abs, r, complex.(s))
    @test_throws Hooks.Refusal sum!(first, r, pairs)
    @test Array(sum!(first, r, pairs; init=true)) == [2, 2, 2]

    @test_throws Hooks.Refusal mean(first, pairs; dims=1)
    @test mean(last, pairs) == 2
    halves = mean(k -> k / 2f0, CuArray([1 2; 3 6]); dims=1)
    @test Array(halves) == [1 2] && eltype(halves) == Float64
end

@testset "sorts" begin
    v, none = CuArray(SAMPLES.v), CUDA.zeros(0)
    @test_throws "no elements" sort(none)
    @test_throws "no elements" sortperm(none)
    @test_throws "no elements" sort!(CUDA.zeros(2, 0); dims=1)
    @test isempty(sort(CUDA.zeros(1, 0); dims=1)) && isempty(sort(none; alg=CUDA.QuickSort))
    @test_throws Hooks.Refusal sort(v; dims=2)
    @test_throws Hooks.Refusal sort(CuArray(SAMPLES.m); dims=1, alg=CUDA.QuickSort)
    @test_throws Hooks.Refusal sortperm(v; alg=CUDA.BitonicSort)
end

@testset "the forms of unsafe_wrap" begin
    host, device = Float32[1, 2, 3, 4], CuArray(Float32[5, 6])
    GC.@preserve host device begin
        p = pointer(host)
        @test Array(unsafe_wrap(CuArray, p, (2, 2); ctx=context())) == [1 3; 2 4]
        @test Array(unsafe_wrap(CuVector{Float32}, p, 2)) == [1, 2]
        @test Array(unsafe_wrap(CuArray{Float32}, pointer(device), 2; own=false)) == [5, 6]
        @test_throws Hooks.Refusal unsafe_wrap(CuArray, p, (4,); own=false)
        @test_throws Hooks.Refusal unsafe_wrap(CuArray, p, 4; ctx=context())
        @test_throws Hooks.Refusal unsafe_wrap(CuArray{Float32,1,CUDA.DeviceMemory}, p, 4)
        @test_throws Hooks.Refusal unsafe_wrap(CuArray{Int32}, pointer(device), 2)
        @test_throws Hooks.Refusal unsafe_wrap(CuArray, pointer(device), Int32(2))
    end
end
