"""Where CUDA.jl and its packages take or refuse other code than Base does, in each release."""
import harness
from harness import errors, report

NEWEST = ("--cuda", "6", "--kernel-abstractions", "0.10")

FOLDED = """using CUDA
const N = 256
scratch!(a, n) = (s = CuStaticSharedArray(Float32, n); s[end] = length(s); a[1] += s[end]; nothing)
root!(a) = @inline scratch!(a, Int(sqrt(N)))
rounded!(a) = @inline scratch!(a, Int(ceil(N / 100)))
radius!(a, ::Val{R}) where {R} = @inline scratch!(a, abs(R))
power!(a, ::Val{R}) where {R} = @inline scratch!(a, Int(2.0^R))
a = CUDA.zeros(1)
@cuda root!(a)
@cuda rounded!(a)
@cuda radius!(a, Val(-2))
@cuda power!(a, Val(5))
"""

FOLDED_VALUES = """@assert Array(a) == [16 + 3 + 2 + 32]
each(x) = (sqrt(abs(x)), floor(x), ceil(x), trunc(x), copysign(2, x), inv(x), isnan(x), isinf(x), signbit(x),
           x^5, x^0x03, x^Int32(2))
for x in (Float32[-2.25, 4, Inf], [-2.25, 4, Inf])
    @assert Array(each.(CuArray(x))) == each.(x)
end
"""

COSTLY = """using CUDA
function costly(x, n)
    if n > 2
        Base.Cartesian.@nexprs 70 i -> Base.inferencebarrier(abs)(x)
    end
    return x + sum(ntuple(identity, Val(n)))
end
costly!(a) = (a[1] = costly(a[1], 2); nothing)
@cuda always_inline=true costly!(CuArray([10]))
"""

INDICES = """using CUDA, KernelAbstractions
wide(i::Int) = i
narrow(i::Int32) = i
@kernel function wide!(a)
    a[1] = wide(@index(Local)) + wide(@index(Group))
end
@kernel function narrow!(a)
    a[1] = narrow(@index(Local)) + narrow(@index(Group))
end
wide!(CUDABackend(), 1)(CUDA.zeros(1); ndrange=1)
narrow!(CUDABackend(), 1)(CUDA.zeros(1); ndrange=1)
"""

HEAD = """using CUDA, KernelAbstractions, LinearAlgebra
struct Part; mass::Float32; end
a, m, parts = CuArray(Float32[1, 2, 3, 4]), CUDA.zeros(2, 3), CuArray(Part.(1:4))
"""

TAKEN = HEAD + """a[1:2] = (5, 6)
a[3:3] = 7
a[a .> 100] = 0
view(a, 2:2:4)[2:2] = (8,)
m[:, :] = CuArray(Float32[1 4; 2 5; 3 6])
@assert Array(a) == 5:8 && vec(Array(m)) == 1:6
host = Float32[0, 0, 0, 0, 9]
KernelAbstractions.copyto!(CUDABackend(), view(host, 1:4), a)
@assert host == 5:9
primitive type Brain <: AbstractFloat 16 end
@assert eltype(cu(ComplexF16[1])) == ComplexF32 && eltype(cu(Vector{Brain}(undef, 1))) == Brain
square = CuArray(Float32[1 2; 3 4])
@assert UpperTriangular(square) == UpperTriangular(copy(square)) && Symmetric(square) != Symmetric(square, :L)
"""

TAKEN_BY_THE_NEWEST = """@assert Array(sum(CuArray(Float32[0.5 0.5]); dims=2, init=0)) == [1;;]
@assert sum(CUDA.ones(Int8, 5000); init=1) === 5001 && reduce(+, CUDA.ones(Bool, 5000)) === 5000
@assert any(CuArray([missing, true])) && all(CuArray([missing, true])) === missing
@assert findmax(x -> (x, x), a) == ((8, 8), 4)
@kernel function point!(a)
    a[@index(Global, Cartesian)] = @index(Global, Linear)
end
point = CUDA.zeros()
point!(CUDABackend())(point; ndrange=())
@assert Array(point)[] == 1
point!(CUDABackend(), Int32(1))(a; ndrange=4)
@assert Array(map(+, a, CUDA.ones(2))) == [2, 3] && findmax(x -> log(x - 1), a .+ 1)[2] == 4
"""

ON_THE_CPU = HEAD + """@kernel function number!(a)
    i = @index(Global); a[i] = 1
end
CUDA.@allowscalar number!(CPU())(a; ndrange=4)
number!(CPU())(cu(zeros(4); unified=true); ndrange=4)
@kernel function clear!(a)
    i = @index(Global); a[i] = 0
end
clear!(CPU())(view(a, 1:2:3); ndrange=2)
"""

CARRIED = """using CUDA, KernelAbstractions
@kernel function swap!(a)
    i = @index(Local)
    mine = a[i]
    @synchronize
    a[3 - i] = mine
end
swap!(CUDABackend(), 2)(CUDA.ones(2); ndrange=2)
swap!(CPU(), 2)(ones(2); ndrange=2)
"""

REFUSED = {
    "a[1:2] = trues(2)": "refused-operation",
    "a[1:2] = Any[1, 2]": "nonisbits-argument",
    "a[Any[1, 2]]": "nonisbits-argument",
    "fill!(CUDA.zeros(Float64, 2), big(1))": "refused-operation",
    "findmax(x -> (x, x), a)": "refused-operation",
    "KernelAbstractions.copyto!(CUDABackend(), a, ones(4))": "refused-operation",
    "KernelAbstractions.copyto!(CUDABackend(), a, ones(Float32, 3))": "refused-operation",
}


INTERFACE = HEAD + """import KernelInterface as KI, KernelAbstractions as KA
set!(a) = (a[1] = 1; nothing)
@kernel function pick!(out, mask)
    out[1] = mask[1]
end
kernel = KI.@launch CUDABackend() launch=false maxthreads=32 set!(a)
@assert KI.max_work_group_size(kernel) == 32
@assert try kernel(CUDA.zeros(Float64, 1); ndrange=1); false catch error error isa MethodError end
let own = CUDA.zeros(1)
    KI.kernel_function(CUDABackend(), () -> set!(own), Tuple{})(; stream=CuStream())
    @assert Array(own) == [1]
end
"""

REFUSED_BY_THE_NEWEST = {
    "pick!(CPU())(zeros(1), trues(1); ndrange=1)": "no BitArray",
    "pick!(CPU())(zeros(1), a; ndrange=1)": "no GPU array",
    "KA.copyto!(CPU(), zeros(8), ones(4))": "one length",
    "@kernel function mark!(KA.@Const(b)) end": "without its module",
    '@cuda arch=v"8.1" set!(a)': "no GPU has",
    '@cuda arch=v"10" ptx=v"8" set!(a)': "needs PTX 8.6",
    "@cuda(launch=false, set!(a))(a; convert=Val(true))": "no `convert`",
    "cuBLAS.gemm_batched!('N', 'T', 1, [m, m[:, 1:2]], [m, m[:, 1:2]], 0, [m[:, 1:2], m[:, 1:2]])": "one size",
    "KI.@launch CUDABackend() maxthreads=32 workgroupsize=64 set!(a)": "64",
}

VENDOR_CALLS = """using CUDA, KernelAbstractions
root(x) = 1 / sqrt(x)
CUDA.@device_override root(x::Float32) = CUDA.rsqrt(x)
CUDA.@device_function only_there(x) = x
@kernel function apply!(f, a)
    i = @index(Global); a[i] = f(a[i])
end
@kernel function typed!(a::CuDeviceVector)
    a[1] = 1
end
@kernel function tally!(a)
    CUDA.@atomic a[1] += 1f0
end
a = Float32[4, 4]
apply!(CPU())(x -> x < 0 ? CUDA.rsqrt(x) : 4x, a; ndrange=2)
apply!(CPU())(x -> sin(0f0) + root(x), a; ndrange=2)
@assert a == [0.25, 0.25]
apply!(CUDABackend())(x -> x + threadIdx().x, CuArray(a); ndrange=2)
"""

REFUSED_ON_THE_CPU = {
    "apply!(CPU())(x -> x + threadIdx().x, ones(2); ndrange=2)": "`threadIdx`",
    "apply!(CPU())(x -> (sync_threads(); x), ones(2); ndrange=2)": "`sync_threads`",
    "apply!(CPU())(CUDA.rsqrt, ones(2); ndrange=2)": "`rsqrt`",
    "apply!(CPU())(x -> x > 99_999 ? CUDA.rsqrt(x) : x, collect(1.0:1e5); ndrange=10^5)": "`rsqrt`",
    "apply!(CPU(), 32)(x -> shfl_sync(FULL_MASK, x, 1), ones(32); ndrange=32)": "`shfl_sync`",
    'apply!(CPU())(x -> (@cuprintf("%f", x); x), ones(2); ndrange=2)': "`@cuprintf`",
    "apply!(CPU())(x -> only_there(x), ones(2); ndrange=2)": "`only_there`",
    "typed!(CPU())(ones(2); ndrange=1)": "only a GPU's arrays",
}

HELPERS = """using CUDA, KernelAbstractions, Adapt
barrier(a, i, __ctx__) = @synchronize()
place(a, i, __ctx__) = a[i] = @index(Global)
store!(a::CuDeviceArray, i, ctx) = a[i] = 1
narrow(a, i::Int32, ctx) = a[i] = 1
both!(a::CuDeviceArray, i, ctx) = a[i] += 2
both!(a::Array, i, ctx) = a[i] += 2
fast(a, i, ctx) = error("no host form")
CUDA.@device_override fast(a, i, ctx) = a[i] = 1
shared(a, i, ctx) = (s = CuStaticSharedArray(Float32, 2); s[i] = i; a[i] = s[i])
@kernel function call!(f, a, taken)
    i = @index(Local)
    taken && f(a, i, KernelAbstractions.@context)
end
a = zeros(2)
call!(CPU(), 2)(both!, a, true; ndrange=2)
call!(CPU(), 2)(place, a, false; ndrange=2)
@assert a == [2, 2]
"""

REFUSED_HELPERS = {
    f"call!(CPU(), 2)({helper}, a, true; ndrange=2)": words for helper, words in (
        ("barrier", "`@synchronize` works only"), ("place", "`@index` works only"),
        ("store!", "`store!`, which has no method"), ("narrow", "`narrow`, which has no method"), ("fast", "`fast`"))
} | {"KernelAbstractions.copyto!(CPU(), zeros(8), view(ones(8), 1:4))": "one length"}

TAKEN_HELPERS = """call!(CPU(), 2)(barrier, a, true; ndrange=2)
call!(CPU(), 2)(place, a, true; ndrange=2)
@assert a == [1, 2] && adapt(CPU(), trues(2)) isa Vector{Bool} && adapt(CPU(), 1:2) === 1:2
"""

EXTENDED_ATOMICS = """using CUDA, Adapt, Atomix
function Atomix.modify!(ref::Atomix.IndexableRef{<:CuDeviceArray{ComplexF32}}, ::typeof(+), x, order)
    p = reinterpret(Core.LLVMPtr{Float32,1}, Atomix.pointer(ref))
    old = ComplexF32(CUDA.atomic_add!(p, real(x)), CUDA.atomic_add!(p + 4, imag(x)))
    return old => old + x
end
struct Field{T,A<:AbstractVector{T}} <: AbstractVector{T}; data::A; end
Adapt.@adapt_structure Field
Base.size(f::Field) = size(f.data)
Base.pointer(f::Field, i::Int) = pointer(f.data, i)
update!(z, f) = (Atomix.@atomic z[1] += ComplexF32(1, 2); Atomix.@atomic f[1] *= 2; nothing)
z, f = CUDA.zeros(ComplexF32, 1), Field(CUDA.ones(Int32, 1))
@cuda threads=4 update!(z, f)
@assert Array(z) == [4 + 8im] && Array(f.data) == [16]
struct Orders <: AbstractVector{Int} end
Base.size(::Orders) = (1,)
Atomix.get(::Atomix.IndexableRef{Orders}, order) = order
Atomix.set!(::Atomix.IndexableRef{Orders}, x, order) = order
Atomix.replace!(::Atomix.IndexableRef{Orders}, old, new, orders::Vararg{Any,2}) = orders
o, h = Orders(), [1]
@assert (Atomix.@atomic :acquire o[1]) === Atomix.acquire && (Atomix.@atomic o[1] = 1) === Atomix.seq_cst
@assert (Atomix.@atomicreplace :release :monotonic o[1] 1 => 2) === (Atomix.release, Atomix.monotonic)
@assert (Atomix.@atomicswap h[1] = 2.0) == 1 && (Atomix.@atomic :monotonic h[end] max 5) == (2 => 5)
"""

SEEDED = """using CUDA, Random
draw!(a, counter) = (rng = CUDA.Philox2x32{10}(); Random.seed!(rng, 1, counter); a[1] = rand(rng, Float32); nothing)
a = CUDA.zeros(1)
@cuda draw!(a, 2^32 - 1)
@assert 0 < Array(a)[1] < 1
"""

MEMBERS = """using CUDA, CUDA.CUFFT, KernelAbstractions
idle() = nothing
handle(s::CuStream) = s.handle
details!(a) = (a[1] = CG.this_grid().details.size; nothing)
@assert CUDA.zeros(3).maxsize == 12
"""

LACKING_MEMBERS = {
    "handle(stream())": "`CuStream.handle`",
    "try (@cuda launch=false idle()).fun.mod catch end": "`CuFunction.mod`",
    "(@cuda launch=false idle()).state": "`HostKernel.state`",
    "plan_ifft(CUDA.ones(ComplexF32, 2)).p": "`Plan.p`",
    "name_of(::CUDA.HostKernel{F}) where {F} = F": "the type parameters of `HostKernel`",
    "range_of(::KernelAbstractions.CompilerMetadata{R,C,I}) where {R,C,I} = R":
        "the type parameters of `CompilerMetadata`",
    "@cuda details!(CUDA.zeros(1))": "`grid_group.details`",
}

BY_GPU = """using CUDA
waits() = (device_synchronize(); nothing)
idle() = nothing
kernel = @cuda launch=false idle()
most = attribute(device(), CUDA.DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)
attributes(kernel.fun)[CUDA.FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = most
attributes(kernel.fun)[CUDA.FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = 100 * 1024
@cuda launch=false waits()
"""

STAGED = """using CUDA
function stage!(out, x, first)
    block, staged = CG.this_thread_block(), CuStaticSharedArray(Float32, 4)
    CG.memcpy_async(block, CUDA.align{16}(pointer(staged)), CUDA.align{16}(pointer(x, first)), 16)
    CG.wait(block)
    out[threadIdx().x] = staged[threadIdx().x]
    return nothing
end
out, x = CUDA.zeros(4), CuArray(Float32.(1:8))
@cuda threads=4 stage!(out, x, 5)
@assert Array(out) == 5:8
"""

DRAWN = """using CUDA
function draw!(a, ::Val{N}) where {N}
    s = CuStaticSharedArray(Float32, N)
    s[threadIdx().x] = rand(Float32)
    sync_threads()
    a[1] = s[1]
    return nothing
end
@cuda draw!(CUDA.zeros(1), Val(COUNT))
"""

BRANCHES = """using CUDA, KernelAbstractions
@kernel function choose!(a, first, second)
    i = @index(Global)
    if first
        a[i] = 1
        @synchronize
    elseif CONDITION
        a[i] = 2
        @synchronize
    else
        OTHERWISE
    end
end
a = CUDA.zeros(2)
choose!(CUDABackend(), 2)(a, false, true; ndrange=2)
@assert Array(a) == [2, 2]
"""

# The exit codes under CUDA.jl 6.3 and 6.5.
BY_RELEASE = {
    "@assert argmax(CuArray([1 2; 4 3])') == CartesianIndex(1, 2)": (1, 0),
    "@assert isempty(sortperm(a[a .> 9]))": (0, 0),
    "@assert Array(a[CuArray([false, true])]) == [2]": (0, 2),
    "@assert Array(CUDA.ones(2, 3)[CuArray([true]), :]) == [1 1 1]": (0, 0),
    "@assert Array(sum!(x -> x + 1, CUDA.ones(2), m)) == [3, 3]": (0, 0),
    "sort(a[a .> 9])": (2, 2),
    "all!(>(0), CUDA.zeros(Bool, 2), m)": (1, 2),
    "copyto!(a, 1:2, ones(4), 1:2)": (1, 2),
    "using Statistics; mean(part -> part.mass, parts; dims=1)": (1, 2),
    "host = ones(4); unsafe_wrap(CuArray, pointer(host), (4,); own=false)": (1, 2),
}


class UpstreamRules(harness.Case):
    def check(self, script, *args):
        self.write("run.jl", script)
        return report("check", "run.jl", "--julia", harness.JULIA, *args, cwd=self.folder)

    def invalid(self, script, *args):
        return [kernel["name"] for kernel in self.check(script, *args)[1]["kernels"] if kernel["status"] != "valid"]

    def assert_clean(self, script, *args):
        code, found = self.check(script, *args)
        self.assertEqual((code, errors(found)), (0, []), found["inputs"])

    def test_the_newest_folds_the_mathematics_that_it_leaves_to_base(self):
        self.assertEqual(self.invalid(FOLDED), ["root!", "rounded!", "radius!", "power!"])
        self.assert_clean(FOLDED + FOLDED_VALUES, *NEWEST)

    def test_the_newest_inlines_whatever_it_costs(self):
        self.assertEqual(self.invalid(COSTLY), ["costly!"])
        self.assert_clean(COSTLY, *NEWEST)
        self.assertEqual(self.invalid(COSTLY.replace("function costly", "@noinline function costly"), *NEWEST),
                         ["costly!"])

    def test_the_width_of_an_index_follows_the_release(self):
        self.assertEqual((self.invalid(INDICES), self.invalid(INDICES, *NEWEST)), (["wide!"], ["narrow!"]))

    def test_what_upstream_takes_is_clean(self):
        self.assert_clean(TAKEN)
        self.assert_clean(TAKEN + TAKEN_BY_THE_NEWEST, *NEWEST)

    def test_what_upstream_refuses_is_an_error(self):
        for statement, rule in REFUSED.items():
            with self.subTest(statement):
                code, found = self.check(HEAD + statement + "\n")
                self.assertEqual([(error["rule"], error["location"]["line"]) for error in errors(found)], [(rule, 4)])

    def test_what_the_newest_refuses_is_refused(self):
        code, found = self.check(INTERFACE + "\n".join(REFUSED_BY_THE_NEWEST), *NEWEST)
        messages = {error["location"]["line"]: error["message"] for error in errors(found)}
        self.assertEqual(len(messages), len(REFUSED_BY_THE_NEWEST), found["inputs"])
        for line, words in enumerate(REFUSED_BY_THE_NEWEST.values(), INTERFACE.count("\n") + 1):
            self.assertIn(words, messages[line])

    def test_only_the_newer_transforms_any_dimensions_with_keywords(self):
        for call in ("fft(z, (2, 1))", "fft(z, (2, 4))", "plan_fft(z, 1; flags=0)"):
            script = f"using CUDA, CUDA.CUFFT\nz = CUDA.ones(ComplexF32, 2, 2, 2, 2)\n{call}\n"
            self.assertEqual((self.check(script, "--cuda", "5.9")[0], self.check(script)[0]), (1, 0), call)

    def test_a_kernel_on_the_cpu_cannot_index_a_device_array(self):
        code, found = self.check(ON_THE_CPU)
        self.assertEqual([(error["rule"], error["location"]["line"]) for error in errors(found)],
                         [("scalar-indexing", 10)])

    def test_a_kernel_on_the_cpu_cannot_come_to_a_vendors_function(self):
        for release, more in (((), {"tally!(CPU())(ones(Float32, 1); ndrange=1)": "`CUDA.@atomic`"}), (NEWEST, {})):
            refused = REFUSED_ON_THE_CPU | more
            self.assert_clean(VENDOR_CALLS, *release)
            code, found = self.check(VENDOR_CALLS + "\n".join(refused), *release)
            messages = {error["location"]["line"]: error["message"] for error in errors(found)}
            for line, words in enumerate(refused.values(), VENDOR_CALLS.count("\n") + 1):
                self.assertIn(words, messages.get(line, ""), messages)
        code, found = self.check(VENDOR_CALLS + "tally!(CPU())(ones(Float32, 1); ndrange=1)", *NEWEST)
        self.assertEqual((code, errors(found)), (2, []))

    def test_a_helper_on_the_cpu_needs_a_host_form(self):
        code, found = self.check(HELPERS + "\n".join(REFUSED_HELPERS))
        messages = {error["location"]["line"]: error["message"] for error in errors(found)}
        self.assertEqual(len(messages), len(REFUSED_HELPERS), (messages, found["inputs"]))
        for line, words in enumerate(REFUSED_HELPERS.values(), HELPERS.count("\n") + 1):
            self.assertIn(words, messages[line])
        code, found = self.check(HELPERS + "call!(CPU(), 2)(shared, a, true; ndrange=2)")
        self.assertEqual((code, errors(found)), (2, []))

    def test_an_intrinsic_that_the_host_must_compile_is_not_judged(self):
        folded = HELPERS + "call!(CPU(), 2)((a, i, ctx) -> a isa Array || sync_threads(), a, true; ndrange=2)\n"
        untaken = folded + "call!(CPU(), 2)((a, i, ctx) -> sync_threads(), a, false; ndrange=2)\n"
        self.assert_clean(folded)
        code, found = self.check(untaken)
        self.assertEqual((code, errors(found)), (2, []))
        self.assert_clean(untaken, *NEWEST)

    def test_the_newest_cpu_takes_helpers_and_adapts_any_array(self):
        self.assert_clean(HELPERS + TAKEN_HELPERS, *NEWEST)

    def test_atomix_takes_a_scripts_methods_and_wrappers(self):
        self.assert_clean(EXTENDED_ATOMICS)

    def test_a_generator_takes_rounds_and_a_counter_of_32_bits(self):
        self.assert_clean(SEEDED)
        code, found = self.check(SEEDED + "@cuda draw!(a, 2^32)")
        self.assertEqual((code, len(errors(found))), (1, 1))

    def test_a_field_or_parameter_that_the_runtime_lacks_is_not_the_scripts_fault(self):
        for julia in harness.JULIAS:
            for statement, lacking in LACKING_MEMBERS.items():
                with self.subTest(statement, julia=julia):
                    done = harness.run("check", self.write("run.jl", MEMBERS + statement), "--julia", julia)
                    self.assertEqual(done.returncode, 2)
                    self.assertIn("built-in runtime lacks " + lacking, done.stdout + done.stderr)
        done = harness.run("check", self.write("run.jl", MEMBERS + "CUDA.zeros(1).weight"), "--julia", harness.JULIA)
        self.assertIn("the script threw", done.stdout + done.stderr)

    def test_shared_memory_and_waiting_follow_the_gpu(self):
        self.assert_clean(BY_GPU)
        self.assertEqual([error["location"]["line"] for error in errors(self.check(BY_GPU, "--arch", "sm_86")[1])], [7])
        self.assertEqual(self.invalid(BY_GPU, "--arch", "sm_90"), ["waits"])

    def test_a_copy_must_be_as_aligned_as_it_promises(self):
        self.assert_clean(STAGED)
        (error,) = errors(self.check(STAGED + "@cuda threads=4 stage!(out, x, 3)")[1])
        self.assertIn("less aligned than it promises", error["message"])

    def test_random_numbers_take_shared_memory(self):
        self.assert_clean(DRAWN.replace("COUNT", "12288 - 64"))
        self.assertEqual(self.check(DRAWN.replace("COUNT", "12288 - 63"))[0], 1)

    def test_only_the_older_cpu_loses_a_variable_at_a_barrier(self):
        code, found = self.check(CARRIED)
        (error,) = errors(found)
        self.assertEqual((code, error["rule"], error["location"]["line"]), (1, "refused-operation", 9))
        self.assertIn("`mine` has no value at line 6", error["message"])
        self.assert_clean(CARRIED, *NEWEST)

    def test_only_the_older_refuses_a_return_in_a_kernel(self):
        script = HEAD + "@kernel function early!(a)\n    a[1] > 0 && return\nend\nearly!(CUDABackend())(a; ndrange=1)\n"
        code, found = self.check(script)
        self.assertEqual([(error["rule"], error["location"]["line"]) for error in errors(found)], [("refused-operation", 4)])
        self.assert_clean(script, *NEWEST)

    def test_a_branch_with_a_barrier_holds_no_bare_value(self):
        def script(condition, otherwise):
            return BRANCHES.replace("CONDITION", condition).replace("OTHERWISE", otherwise)

        self.assert_clean(script("identity(second)", "a[i] = 3"))
        for bare, words in ((script("second", "a[i] = 3"), "`second`, at line 7"),
                            (script("second > 0", "nothing"), "`nothing`, at line 11")):
            (error,) = errors(self.check(bare)[1])
            self.assertEqual(error["rule"], "refused-operation")
            self.assertIn(words, error["message"])
            self.assertEqual(self.check(bare, *NEWEST)[0], 2)

    def test_the_limits_of_arrays_follow_the_release(self):
        for statement, codes in BY_RELEASE.items():
            with self.subTest(statement):
                script = HEAD + statement + "\n"
                self.assertEqual((self.check(script, "--cuda", "6.3")[0], self.check(script, *NEWEST)[0]), codes)

    def test_a_short_name_is_not_taken_for_a_librarys(self):
        (error,) = errors(self.check(HEAD + "tint!(a) = (a[1] = red[1]; nothing)\n@cuda tint!(a)\n")[1])
        self.assertEqual((error["message"], [fix for fix in error["fixes"] if fix["edits"]]), ("`red` is not defined", []))

    def test_a_function_of_c_is_not_taken_for_the_nearest_name(self):
        script = HEAD + "wrap!(a) = (a[1] = fmod(a[1], 2f0); nothing)\n@cuda wrap!(a)\n"
        (error,) = errors(self.check(script)[1])
        self.assertIn("Julia's name for that function of C is `rem`", error["message"])

    def test_one_value_does_not_fill_many_places(self):
        code, found = self.check(HEAD + "a[1:2] = 5\n")
        self.assertEqual(code, 2)
        self.assertIn("ArgumentError", found["inputs"][0]["stopped"])

    def test_only_the_older_copies_part_of_a_longer_source(self):
        script = HEAD + "KernelAbstractions.copyto!(CUDABackend(), a, ones(Float32, 5))\n"
        self.assertEqual((self.check(script)[0], self.check(script, *NEWEST)[0]), (0, 1))

    def test_an_operator_must_combine_partial_results(self):
        for fold in ("reduce((sum, part) -> sum + part.mass, parts; init=0f0)",
                     "reduce((sums, x) -> (sums[1] + x, sums[2] + 1), a; init=(0f0, 0))"):
            with self.subTest(fold):
                code, found = self.check(HEAD + fold + "\n", *NEWEST)
                self.assertEqual((code, {error["location"]["line"] for error in errors(found)}), (1, {4}))

    def test_the_order_of_a_search_for_an_extreme_is_judged(self):
        script = HEAD + "Base.isless(x::Part, y::Part) = string(x.mass) < string(y.mass)\nargmax(parts)\n"
        self.assertEqual(self.invalid(script, *NEWEST), ["findmax"])


if __name__ == "__main__":
    harness.main()
