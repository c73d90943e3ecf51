include("support.jl")

using Random: rand!, randn!

Core.eval(Host, :(using Statistics))
Core.eval(Device, :(using Statistics))

@testset "library operations" begin
    test_against_base(quote
        (m * s, m * x, m' * m, x' * s, x' * x, x * x', s^2, view(s, 1:2, :) * x, mul!(copy(x), s, x, 2, 1))
        (Diagonal(x) * s, s * Diagonal(x), Diagonal(x) * x, Symmetric(s) * x, UpperTriangular(s) * x)
        (dot(v, w), dot(k, k), dot(m, m), dot(x, s, x), norm(v), norm(m, 1), opnorm(s, 1), tr(s))
        (axpy!(2, v, w), axpby!(2, x, 3, copy(x)), rmul!(m, 2), lmul!(2, s))
        (triu(s), tril(s, -1), diag(s), diagm(x), diagm(1 => x), kron(m, m), s + I, I - s, one(s))
        (normalize(v), normalize(m, 1), kron(m', s), kron(Diagonal(x), m), kron!(similar(x, 9), x, x))
        (issymmetric(s), istriu(s), Array(Diagonal(x)), Array(Symmetric(s)), Array(UpperTriangular(s)))
        (s \ x, s / s, s \ s, inv(s), UpperTriangular(s) \ x, Diagonal(x) \ x, lu(s) \ x, cholesky(s) \ x)
        (s \ s', s' \ transpose(s), s / s', m' \ s', Symmetric(s) \ s', cholesky(s) \ s', lu(s, RowMaximum()).p)
        (eigvals(Hermitian(s .+ im .* s')), eigen(Hermitian(complex.(s))).values, real(parent(exp(Hermitian(complex.(s) / 9)))))
        (real(transpose(complex.(s)') * complex.(s)), real(complex.(s) * transpose(complex.(s))'))
        (svd(m).S, svdvals(m), eigvals(Symmetric(s)), eigen(Symmetric(s)).values, lu(s).p)
        (norm(m'), norm(view(v, k)), norm(Diagonal(x)), opnorm(s', 1), tr(view(s, 1:2, 1:2)), diagm(3, 4, 0 => x))
        (dot(view(k, 1:2:3), view(k, 1:2:3)), dot(view(m, 1, :), x), dot(x', x), axpy!(2, view(m, 1, :), x))
        (axpby!(2, view(m, 1, :), 3, x), mul!(s, 2f0, I), rmul!(Diagonal(v), 2), lmul!(2, Diagonal(w)))
        (Symmetric(s) + I, I - UpperTriangular(s), inv(UpperTriangular(s)), UpperTriangular(s) \ s', lu(s).L)
        (s / Diagonal(x), ldiv!(similar(x), Diagonal(x), x), cholesky(Diagonal(x)).U, lmul!(Diagonal(x), s'))
        (UpperTriangular(s) * LowerTriangular(s), UpperTriangular(Int.(s)) * k, istriu(LowerTriangular(s)))
        (Symmetric(s) == s, map(abs, Symmetric(s)), copyto!(similar(s), UpperTriangular(s)), svdvals!(m))
        (transpose!(similar(s), s'), LinearAlgebra.copytri!(s, 'U'), setindex!(m', w[1:2], 2:3))
        (kron(x, m), kron(m', x), kron(x', x), kron(x', x'), kron(x', transpose(x)), kron(x, x))
        (kron!(Diagonal(similar(x, 9)), Diagonal(x), Diagonal(x)).diag, adjoint!(similar(s), Symmetric(s)))
        (mul!(copy(s), UpperTriangular(s), LowerTriangular(s), 2, 3), mul!(copy(s), Diagonal(x), Diagonal(x), 2, 3))
        (mul!(Diagonal(copy(x)), Diagonal(x), Diagonal(x)).diag, mul!(view(copy(s), 1:2, 1:2), 2f0, I, 1, 1))
        (Symmetric(view(s, 1:2, 1:2)) * m, norm(reinterpret(Int32, view(s, 1, :)), 1), BLAS.asum(view(v, 1:2:5)))
        (dot(m', m'), dot(transpose(m), transpose(m)), dot(transpose(m), m'), dot(Hermitian(s), s), dot(x, s', x))
        (dot(UpperTriangular(s), s), dot(PermutedDimsArray(s, (2, 1)), s), dot(view(m, 1, :), s, x))
        (isequal(Symmetric(s), s), opnorm(s))
        (findfirst(>(1), Diagonal(x)), view(v, 1:2:5)[findall(x .> 1)], view(v, 1:2:5)[x .> 0])
        transpose(complex.(x, x)) * complex.(x, 1)
        (mean(v), mean(abs, v), mean(m; dims=1), var(v), std(v), std(m; dims=2), cov(s), cor(s))
    end)

    @testset "what Base has and GPUArrays has not" begin
        v, s, x = CuArray(SAMPLES.v), CuArray(SAMPLES.s), CuArray(SAMPLES.x)
        @test_throws UndefKeywordError sortperm(s)
        if VERSION >= v"1.11"
            @test_throws "findall(mask)" s'[x .> 1, :]
            @test_throws "findall(mask)" view(v, 1:2:5)[x .> 1] = [0f0, 0f0]
        end
        for call in (() -> lmul!(2, view(s, 1, :)), () -> rmul!(view(CuArray([1 2; 3 4]), 1, :), 2),
                     () -> Diagonal(x) * view(s, :, 1:2:3), () -> Diagonal(x) * Symmetric(s),
                     () -> Array(view(s, 1:2, :)'))
            @test_throws "scalar" call()
        end
    end

    @testset "between host and device" begin
        s, x = CuArray(SAMPLES.s), CuArray(SAMPLES.x)
        @test Array(CuArray(Diagonal(x))) == Diagonal(SAMPLES.x) && Array(CuArray(Symmetric(s))) == Symmetric(SAMPLES.s)
        VERSION >= v"1.12" && @test Matrix(Symmetric(s)) == Matrix{Float64}(Hermitian(s)) == Symmetric(SAMPLES.s)
        @test CUDA.@allowscalar(zeros(3) .= x .+ 1) == SAMPLES.x .+ 1
        @test allunique(rand!(CUDA.default_rng(), zeros(3))) && allunique(randn!(CUDA.default_rng(), zeros(3)))
    end

    @testset "what GPUArrays has and Base has not" begin
        @test findmax(CUDA.zeros(0)) === (-Inf32, 1)
        v, s = CuArray(SAMPLES.v), CuArray(SAMPLES.s)
        @test Array(reverse(s; dims=1:2)) == reverse(SAMPLES.s) && Array(reverse(v; dims=[1])) == reverse(SAMPLES.v)
        @test Array(copyto!(v, 1:2, SAMPLES.w, 3:4))[1:3] == [1, 8, 4]
        @test Array(rotate!(copy(s), zero(s), 0f0, 1f0)[2]) == -SAMPLES.s
        fill!(view(reinterpret(Int32, view(s, 1, :)), 1:2), 0)
        @test Array(s)[:, 2] == [0, 5, 2]
        @test all(0 .< Array(CUDA.rand!(CUDA.GPUArrays.RNG{CuArray}(), v)) .< 1)
    end

    @testset "what Base has and GPUArrays 11 has not" begin
        pairs = CuArray([(1, 2), (3, 4)])
        @test_throws Hooks.Refusal findmax(pairs)
        @test_throws Hooks.Refusal findmin(first, pairs)
        @test_throws Hooks.Refusal sort(CuArray(SAMPLES.v); alg=MergeSort)
        @test_throws Hooks.Refusal accumulate(+, CuArray(SAMPLES.k); init=nothing)
        @test :setindex! in recorded(() -> append!(CuArray(SAMPLES.k), 1:2)).scalar_accesses
    end

    @testset "a host operand is refused" begin
        @test_throws Union{ArgumentError,Hooks.Refusal} SAMPLES.s * CuArray(SAMPLES.s)
    end
end

@testset "what cuSOLVER may lack is not judged" begin
    s, x = CuArray(SAMPLES.s), CuArray(SAMPLES.x)
    @test Array(lu(s) \ SAMPLES.x) ≈ SAMPLES.s \ SAMPLES.x
    @test_throws Hooks.Unsupported svd(s) \ x
    @test_throws Hooks.Unsupported Hermitian(s) \ x
    @test_throws Hooks.Unsupported inv(Hermitian(s))
    @test_throws Hooks.Unsupported inv(Int.(s))
    @test_throws Hooks.Unsupported lu(Float16.(s))
end

@testset "the forms of CUDA.rand" begin
    @test size(CUDA.rand(Float32, (2, 3))) == size(CUDA.randn(2, 3)) == (2, 3)
    @test_throws Hooks.Refusal CUDA.rand((2, 3))
    @test_throws Hooks.Refusal CUDA.randn()
    @test CUDA.@allowscalar(CUDA.rand(Float64)) isa Float64
end

@testset "a sparse array is not quietly made dense" begin
    sparse = Base.require(Main, :SparseArrays).sparse
    @test_throws Hooks.Unsupported Base.invokelatest(cu, Base.invokelatest(sparse, SAMPLES.s))
    @test_throws Hooks.Unsupported Base.invokelatest(sparse, CuArray(SAMPLES.s))
end

@testset "devices, streams and timing" begin
    @test CUDA.functional() && device!(0) == device() == only(devices())
    @test attribute(device(), CUDA.DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK) == 1024
    @test warpsize(device()) == 32
    @test_throws Hooks.Unsupported device!(1)

    outer, inner = stream(), CuStream()
    @test stream!(stream, inner) === inner && stream() === outer
    start, stop = CuEvent(), CuEvent()
    record(start)
    sleep(0.01)
    record(stop)
    @test elapsed(start, stop) >= 0.01

    @test CUDA.@sync(blocking = true, 1 + 1) == 2
    @test CUDA.@elapsed(sleep(0.01)) >= 0.01
    @test CUDA.@timed(3).value == redirect_stdout(() -> CUDA.@time(3), devnull) == 3
end

@testset "what CUDA.jl has no kernel for" begin
    none, strided, complex = CUDA.zeros(0), view(CuArray(SAMPLES.v), 1:2:5), CUDA.ones(ComplexF32, 2, 2)
    @test_throws "empty grid" reverse(none)
    @test_throws "empty grid" reverse(CuArray(SAMPLES.v), 3, 2)
    @test_throws "empty grid" reverse!(CUDA.zeros(0, 2))
    @test isempty(reverse!(none)) && isempty(reverse(CUDA.zeros(1, 0); dims=1))

    @test recorded(() -> accumulate(+, strided; init=1f0)).scalar_accesses == [:getindex]
    @test recorded(() -> accumulate!(+, CUDA.zeros(3), strided; init=1f0)).scalar_accesses == [:getindex]
    @test Array(accumulate(+, strided; dims=1, init=1f0)) == [4, 8, 3]
    @test recorded(() -> issymmetric(complex)).scalar_accesses == [:getindex]
    @test ishermitian(complex) && issymmetric(CUDA.ones(2, 2))
    var = Base.require(Main, :Statistics).var
    @test recorded(() -> Base.invokelatest(var, complex; dims=1)).scalar_accesses == [:getindex]

    @test_throws Hooks.Refusal CUDA.rand_logn(Float16, 2)
    @test_throws Hooks.Refusal CUDA.rand_poisson(Int, 2)
    @test_throws Hooks.Refusal CUDA.rand_logn!(strided)
    @test_throws Hooks.Refusal CUDA.randn!(strided; mean=1)
    @test_throws Hooks.Refusal CUDA.randn(Float16, 2; stddev=2)
    @test Array(CUDA.randn!(view(CUDA.zeros(4), 1:2); mean=1, stddev=0)) == [1, 1]
end

@testset "what cuSOLVER and cuBLAS take" begin
    singular, b = CUDA.ones(2, 2), CuArray(Float32[1, 2])
    for a in (singular, singular', Symmetric(singular))
        @test !all(isfinite, Array(a \ b))
    end

    whole = CuArray(SAMPLES.s)
    factorisation = lu!(view(whole, 1:2, 1:2))
    @test Array(whole)[1:2, 1:2] == lu(SAMPLES.s[1:2, 1:2]).factors
    @test Array(factorisation \ b) ≈ SAMPLES.s[1:2, 1:2] \ [1, 2]

    x, y = CuArray(Float16[1, 2, 3, 4]), CUDA.ones(Float16, 4)
    axpy!(2, view(x, 1:2:3), view(y, 2:2:4))
    axpby!(1, x[1:2], 2, view(y, 1:2:3))
    @test Array(y) == [3, 3, 4, 7]
end
