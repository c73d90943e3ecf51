include("support.jl")
using Adapt, Random
import GPUArrays

@testset "CuArray" begin
    @testset "construction" begin
        @test CuArray([1 2; 3 4]) isa CuArray{Int,2,CUDA.DeviceMemory}
        @test Array(CuVector{Float32}(1:3)) == [1, 2, 3]
        @test cu((a=[1.0], b=1:2, c=[1])) isa
              @NamedTuple{a::CuArray{Float32,1,CUDA.DeviceMemory}, b::UnitRange{Int},
                          c::CuArray{Int,1,CUDA.DeviceMemory}}
        @test Array(CUDA.ones(2, 1)) == ones(Float32, 2, 1)
        @test Array(CUDA.zeros(Int, (2,))) == [0, 0]
        @test Array(CUDA.fill((1, 2.0), 2)) == [(1, 2.0), (1, 2.0)]
        @test Array(CuArray{Float32}(I, 2, 2)) == I
        @test adapt(CuArray, [1 2]') isa AnyCuMatrix{Int}
        @test isequal(Array(view(CuArray([1, missing, 3]), 2:3)), [missing, 3])
        @test_throws Hooks.Unsupported CuArray(["text"])
        @test_throws Hooks.Refusal CuArray{Real}(undef, 1)
        @test_throws ArgumentError CuArray{Int}(undef, -1)
    end

    @testset "random numbers" begin
        CUDA.seed!(1)
        first = Array(CUDA.rand(4, 2))
        CUDA.seed!(1)
        @test first isa Matrix{Float32} && first == Array(rand!(CUDA.zeros(4, 2)))
        @test 9 < sum(Array(CUDA.randn(Float64, 400; mean=10))) / 400 < 11
        @test rand(CUDA.default_rng(), Int32, 3) isa CuVector{Int32}
    end

    @testset "shared memory of derived arrays" begin
        a = CuArray(collect(1:6))
        @test view(reshape(a, 2, 3), :, 2) isa CuVector
        @test view(reshape(a, 2, 3), 1, :) isa SubArray
        fill!(view(reshape(a, 2, 3), :, 2), 0)
        @test Array(a) == [1, 2, 0, 0, 5, 6]
        @test Array(unsafe_wrap(CuArray, pointer(a, 5), 2)) == [5, 6]
        @test !Base.mightalias(view(a, 1:3), view(a, 4:6))
        @test_throws BoundsError view(a, 5:7)
    end

    @testset "scalar indexing" begin
        a = CuArray([1 2; 3 4])
        @test recorded(() -> a[1] = a[2, 1]).scalar_accesses == [:getindex, :setindex!]
        @test CUDA.@allowscalar(a[1]) == CUDA.allowscalar(() -> a[2]) == 3
        @test_throws Hooks.Refusal a[1]
        @test cu([5]; unified=true)[1] == 5
        @test repr(a) == "[3 2; 3 4]"
        @test endswith(repr(MIME"text/plain"(), a'), " 3  3\n 2  4")
        for f in (() -> a == [3 2; 3 4], () -> [x for x in a], () -> [1, 2][vec(a)[3:3]])
            @test !isempty(recorded(f).scalar_accesses)
        end
    end

    @testset "freed arrays" begin
        a = CuArray(Float32[1, 2, 3, 4])
        part, strided = view(a, 1:2), view(a, 1:2:3)
        CUDA.unsafe_free!(a)
        CUDA.unsafe_free!(a)
        @test Array(part) == [1, 2] && size(similar(a)) == (4,)
        for use in (Array, sum, pointer, cudaconvert, x -> x .+ 1, x -> view(x, 1:2), _ -> Array(strided))
            @test_throws Hooks.Refusal use(a)
        end
        finalize(part)
        @test_throws Hooks.Refusal Array(part)
        @test CuArray(collect, [1, 2]) == [1, 2]
        @test_throws Hooks.Refusal Array(CuArray(identity, [1, 2]))
        GPUArrays.@cached GPUArrays.AllocCache() cached = CuArray([7])
        CUDA.unsafe_free!(cached)
        @test Array(cached) == [7]
    end

    @testset "batches" begin
        kept = []
        for (x, ys) in CuIterator([([1, 2], [[3], [4, 5]]), ([6], [[7]])])
            @test x isa CuVector && ys isa Vector{<:CuVector} && Array(ys[1])[1] == Array(x)[end] + 1
            push!(kept, x, ys[1])
        end
        foreach(x -> @test_throws(Hooks.Refusal, Array(x)), kept)
        @test map(Array, CuIterator(CuArray{Float32}, [[1], [2]])) == [[1f0], [2f0]]
    end

    @testset "results keep their kind of memory" begin
        a = cu(Float32[1, 2, 3]; unified=true)
        @test (a[2:3][1], sum(a; dims=1)[1], sum(a'; dims=2)[1], repeat(a, 2)[4], view(a, [3, 1])[1]) == (2, 6, 6, 1, 3)
        @test is_device(findall(a .> 1)) && Array(findall(a .> 1)) == [2, 3]
    end

    @testset "what only Base takes" begin
        a = CuArray(Float32[2, 3])
        @test_throws Hooks.Refusal a .= rand.()
        @test_throws Hooks.Refusal findmax(x -> log(x - 1), a)
        @test findmin(x -> log(x + 1), a)[2] == 1
        @test_throws DimensionMismatch map(+, a, CUDA.ones(3))
        @test Array(map(+, a, CUDA.ones(1))) == [3]
        @test_throws Hooks.Refusal sort(a; by=x -> x > 2 ? x : 0)
        @test_throws Hooks.Refusal sort(a; by=x -> x > 2 ? x : 0, alg=CUDA.QuickSort)
        @test_throws Hooks.Refusal sortperm(CuArray([1, missing]))
        @test_throws Hooks.Refusal @cuda stream=nothing identity(nothing)
    end

    test_against_base(quote
        (r = view(reshape(view(s, 1:2, :), 3, 2), :, 1); (map(abs, r), r == r, dot(r, r), norm(r), findall(>(1), r)))
        (r = reinterpret(Int32, view(v, 1:2:5)); (map(abs, r), r == r, fill!(view(r, 1:2), 0), fill!(r, 0), v))
        (v[2:4], v[k], v[[1, 2]], v[end:-2:1], v[:], m[:, 2], m[1, :], s[2:3, [1, 3]])
        v[[true, false, true, false, false, true]]
        (m'[:, 1], view(m, 1, :)[2:3], view(v, k), view(v, k)[1:2], view(m, :, [1, 3]))
        (v[2:3] = w[1:2]; v[k] = x; m[1, :] = Float32[7, 8, 9]; (v, m))
        (view(m, 1, :)[1:2] = x[1:2]; m)
        (vcat(v, w), hcat(v, w), vcat(m, s), cat(m, m; dims=3), vcat(1f0, v))
        (permutedims(m), permutedims(m, (2, 1)), copy(m'), Array(m'), Array(view(m, 1, :)))
        (reverse(v), reverse(m; dims=2), reverse(v, 2, 4), reverse!(w), circshift(m, (0, 1)))
        (repeat(v, 2), repeat(m; inner=(2, 1)), reinterpret(Int32, v), vec(m), dropdims(m[1:1, :]; dims=1))
        (copyto!(v, x), copyto!(w, 2, [1, 2], 1, 2), copyto!(zeros(6), v), copy!(x, x), deepcopy(m))
        (append!(v, x), resize!(w, 2), fill!(view(m, 1, :), 0), clamp!(s, 1, 4), zero(k))
        (v == v, v == w, v ≈ w, isequal(m', m'), isapprox(v, w; atol=100))
    end)
end
