include("support.jl")
using KernelAbstractions
using KernelAbstractions: @atomic, @atomicreplace
using KernelAbstractions.Extras: @unroll
const KA = KernelAbstractions

@kernel function locate!(out)
    I = @index(Global, Cartesian)
    i = @index(Global)
    group = @index(Group)
    item = @index(Local)
    out[I] = (i, group, item, prod(@groupsize()), prod(@ndrange()))
end

"Sum each workgroup's elements. The last group is not full."
@kernel function group_sums!(out, @Const(values))
    i = @index(Global)
    group = @index(Group)
    width = @uniform @groupsize()[1]
    partial = @localmem eltype(out) (width,)
    own = @private eltype(out) (2,)
    item = @index(Local)
    own .= values[i]
    partial[item] = sum(own) / 2
    @synchronize
    for step in (1, 2)
        if (item - 1) % 2step == 0 && i + step <= length(values)
            partial[item] += partial[item+step]
        end
        @synchronize
    end
    item == 1 && (out[group] = partial[1])
end

@kernel inbounds = true function tally!(counts, @Const(bins), ::Val{N}) where {N}
    i = @index(Global)
    @unroll for _ in 1:N
        @atomic counts[bins[i]] += 1
    end
    @atomic max(counts[end-1], i)
    @atomicreplace counts[end] 0 => 7
end

@kernel function overrun!(out)
    i = @index(Global)
    out[i+1] = 0
end

@testset "KernelAbstractions" begin
    @testset "$(nameof(typeof(backend)))" for backend in (CPU(), CUDABackend())
        move(a::Array) = KA.copyto!(backend, allocate(backend, eltype(a), size(a)), a)

        places = allocate(backend, NTuple{5,Int}, 3, 2)
        @test get_backend(view(places, 1, :)) == backend
        locate!(backend, 2)(places; ndrange=(3, 2))
        @test vec(Array(places)) == [(i, group, item, 2, 6) for (i, group, item) in
                                     zip(1:6, [1, 1, 2, 3, 3, 4], [1, 2, 1, 1, 2, 1])]

        sums = KA.zeros(backend, Float32, 3)
        group_sums!(backend, 4, 10)(sums, move(Float32.(1:10)))
        @test Array(sums) == [10, 26, 19]

        counts = KA.zeros(backend, Int32, 4)
        tally!(backend)(counts, move([1, 2, 1]), Val(2); ndrange=3)
        @test Array(counts) == [4, 2, 3, 7]

        @test tally!(backend, 4)(counts, move([1]), Val(2); ndrange=0) === nothing
        @test_throws "ndrange" locate!(backend)(places)
        @test_throws "launched with" locate!(backend, 2)(places; ndrange=6, workgroupsize=3)
    end

    @testset "a request has the user's name, and a fault on the CPU throws" begin
        report = recorded(() -> overrun!(CUDABackend())(CUDA.zeros(3); ndrange=2))
        @test only(report.requests).name == "overrun!"
        @test only(report.requests).origin == :kernelabstractions
        @test_throws BoundsError overrun!(CPU())(zeros(2); ndrange=2)
    end

    @testset "malformed definitions" begin
        @test_throws "no `return`" macroexpand(@__MODULE__, :(@kernel f(a) = return))
        @test_throws "without its module" macroexpand(@__MODULE__, :(@kernel f(KA.@Const(a)) = nothing))
        @test_throws "named function" macroexpand(@__MODULE__, :(@kernel a -> a))
        @test_throws "true or false" macroexpand(@__MODULE__, :(@kernel fast = true f(a) = nothing))
    end
end

@kernel function number!(out)
    i = @index(Global)
    out[i] = i
end

@testset "what only some launches take" begin
    @test_throws "divides by zero" number!(CUDABackend())(CUDA.zeros(0); ndrange=0)
    @test number!(CUDABackend(), 4)(CUDA.zeros(0); ndrange=0) === number!(CPU())(zeros(0); ndrange=0) === nothing
    @test_throws Hooks.Refusal number!(CUDABackend(), Int32(4))
    @test_throws Hooks.Refusal number!(CPU(), (2, 2), (4, UInt(4)))
    @test_throws Hooks.Refusal KA.copyto!(CUDABackend(), [1], [2])
    @test_throws Hooks.Refusal KA.copyto!(CPU(), [1, 2], [3])
    numbers = CUDA.zeros(3)
    number!(CUDABackend(), 1, 2)(numbers; ndrange=3)
    @test Array(numbers) == [1, 2, 0]
    @test_throws "made for the ndrange" number!(CPU(), 1, 2)(zeros(3); ndrange=3)
    point = CUDA.zeros()
    number!(CUDABackend())(point; ndrange=())
    @test Array(point)[] == 1
end

@kernel function widths!(out)
    i = @index(Global)
    out[i] = @groupsize()[1]
end

@testset "a workgroup with no size gets CUDA.jl's" begin
    for (backend, items, width) in [(CUDABackend(), 512, 512), (CUDABackend(), 2048, 1024),
                                    (CUDABackend(; prefer_blocks=true), 2048, 10)]
        out = CUDA.zeros(Int, items)
        widths!(backend)(out; ndrange=items)
        @test all(==(width), Array(out))
    end
end

const shadowed = 1

"Why `CPU()` refuses a kernel with this body, or `nothing`. A GPU must take it."
function cpu_refusal(body, options...)
    kernel = @eval @kernel $(options...) function $(gensym(:limited))(a)
        i = @index(Local)
        $body
    end
    launch(backend, a) = Base.invokelatest(Base.invokelatest(kernel, backend, 2), a; ndrange=2)
    launch(CUDABackend(), CUDA.ones(2))
    try
        launch(CPU(), ones(Float32, 2))
    catch exception
        exception isa Hooks.Refusal || rethrow()
        return sprint(showerror, exception)
    end
end

@testset "the limits of CPU()" begin
    @test occursin("`cpu=false`", cpu_refusal(:(a[i] = 0), :(cpu = false)))
    @testset "$reason" for (reason, body) in [
        "the `@index` at" => :(a[@index(Global)] = 0),
        "the `@index` at" => :(@inbounds begin j = @index(Global); a[j] = 0 end),
        "written with its module" => :(j = KA.@index(Global); a[j] = 0),
        "written with its module" => :(a[i] = 0; KA.@synchronize),
        "cannot assign to `x`" => :(@private x = 1f0; x += a[i]; a[i] = x),
        "`x` has no value" => :(x = a[i]; @synchronize; i > 0 && (a[i] = x)),
        "`sum` has no value" => :(sum = 0f0; for k in 1:2; sum += a[i]; @synchronize; end),
        "`p[1]` is no single value" => :(p = @private Int (1,); p[1] = 2; for k in 1:p[1]; @synchronize; end),
        "`n` is no single value" => :(@private n = 2; if n > 1; a[i] = 0; @synchronize; end),
        "`@uniform`" => :(n = length(a); for k in 1:n; @synchronize; end),
    ]
        @test occursin(reason, something(cpu_refusal(body), "taken"))
    end
    @testset "takes $position" for (position, body) in enumerate([
        :(x = a[i]; @synchronize; x = a[i]; a[i] = x + 1),
        :(x = 1; @synchronize; for x in 1:2; a[i] += x; end),
        :(x = 1; @synchronize; a[i] = sum(x -> x, (x = 2,).x)),
        :(init = 1; @synchronize; a[i] = sum((1, 2); init=0)),
        :(shadowed = 1; @synchronize; a[i] = shadowed),
        :(x = i > 0; @synchronize(x); a[i] = 0),
        :(@uniform n = length(a); for k in 1:n; a[i] += k * n; @synchronize; end),
        :(x = @private Float32 (1,); x[1] = a[i]; @synchronize; a[i] = x[1]),
        :(@private x = 1f0; @synchronize; a[i] = x),
        :(@private n = 2; @synchronize; for k in 1:n; a[i] += k; end),
    ])
        @test cpu_refusal(body) === nothing
    end
end
