"""Scripts for Metal.jl, AMDGPU.jl and oneAPI.jl. Each asserts its own results, so exit 0 means they are right."""
import harness
from harness import errors, report, run

METAL = """using Metal, LinearAlgebra
function tile_sums!(out, x)
    tile = MtlThreadGroupArray(Float32, 2)
    total = x[thread_position_in_grid().x]
    for by in (16, 8, 4, 2, 1)
        total += simd_shuffle_down(total, by)
    end
    thread_index_in_simdgroup() == 1 && (tile[simdgroup_index_in_threadgroup()] = total)
    threadgroup_barrier(Metal.MemoryFlagThreadGroup)
    thread_position_in_threadgroup().x == 1 && Metal.@atomic out[1] += tile[1] + tile[2]
    return nothing
end
x, out = mtl(collect(1.0:128.0)), Metal.zeros(1)
@metal threads=64 groups=2 tile_sums!(out, x)
@assert Array(out) == [8256]
@assert Array(sin.(x) .^ 2 .+ exp.(-x)) ≈ sin.(1:128) .^ 2 .+ exp.(-(1:128))
@assert sum(abs2, x) == 707264 && norm(x) ≈ sqrt(707264)
speak(x) = (@mtlprintln("first ", x[1], " of ", length(x)); nothing)
@metal speak(x)
"""

AMD = """using AMDGPU
function wave!(out, votes)
    counts = @ROCStaticLocalArray(Int32, 2)
    i = workitemIdx().x
    out[i] = AMDGPU.Device.wfred(+, Int32(i)) + counts[1]
    if isodd(i)
        votes[i] = AMDGPU.Device.ballot(true)
    end
    sync_workgroup()
    return nothing
end
out, votes = AMDGPU.zeros(Int32, 64), AMDGPU.zeros(UInt64, 64)
@roc groupsize=64 wave!(out, votes)
@assert all(==(2080), Array(out)) && Array(votes)[1] == 0x5555555555555555
@roc groupsize=64 wavefrontsize64=false wave!(out, votes)
@assert Array(out)[[1, 64]] == [528, 1552]
@assert Array(ROCArray([1.0, 4.0]) .^ 0.5) == [1, 2]
"""

ONEAPI = """using oneAPI
function mirror!(x)
    tile, i = oneLocalArray(Float32, 64), get_local_id()
    tile[i] = x[get_global_id()]
    barrier(oneAPI.LOCAL_MEM_FENCE)
    x[get_global_id()] = tile[65-i]
    return nothing
end
x = oneArray(Float32.(1:128))
@oneapi items=64 groups=2 mirror!(x)
@assert Array(x) == [64:-1:1; 128:-1:65]
"""

WIDE = """using Metal
const STEP = 0.1
struct Medium
    drag::Float64
end
blend(x, y) = 0.3x + 0.7y
function literal!(a)
    damping = 0.9
    a[1] = a[1] * damping + damping
    return nothing
end
ratio!(a, n) = (a[1] += length(a) / n; nothing)
turn!(a) = (a[1] *= 2π; nothing)
constant!(a) = (a[1] += STEP; nothing)
helper!(a) = (a[1] = blend(a[1], a[2]); nothing)
scale!(a, by) = (a[1] *= by; nothing)
a = mtl([1.0, 2.0])
@metal literal!(a)
@metal ratio!(a, 3)
@metal turn!(a)
@metal constant!(a)
@metal helper!(a)
@metal scale!(a, 0.1)
@assert Array(a)[1] ≈ 0.1 * blend((1.8 + 2 / 3) * 2π + 0.1, 2.0)
"""

PORTABLE = """using KernelAbstractions
rate = 2f0
@kernel function soften!(a)
    i = @index(Global)
    a[i] *= 0.1
end
@kernel function grow!(a)
    i = @index(Global); a[i] *= rate
end
@kernel function clear!(a)
    i = @index(Global); a[i] = 0
end
a = ones(Float32, 4)
soften!(CPU())(a; ndrange=4)
grow!(CPU())(a; ndrange=4)
clear!(CPU())(a; ndrange=4)
"""


class Vendors(harness.Case):
    def check(self, script, *args, julia=harness.JULIA):
        self.write("run.jl", script)
        return report("check", "run.jl", "--julia", julia, *args, cwd=self.folder)

    def faults(self, script, *args, **options):
        found = self.check(script, *args, **options)[1]
        return [(error["rule"], error["location"]["line"], error["message"]) for error in errors(found)]

    def assert_faults(self, script, expected, *args, **options):
        """`expected` has a rule, a line and some words of the message for each."""
        found = self.faults(script, *args, **options)
        self.assertEqual([fault[:2] for fault in found], [fault[:2] for fault in expected], found)
        for (_, _, message), (_, _, words) in zip(found, expected):
            self.assertIn(words, message)

    def mended(self, script, *args):
        code, found = self.check(script, "--fix", *args)
        self.assertEqual((code, found["diagnostics"]), (0, []))
        return (self.folder / "run.jl").read_text()

    def test_each_vendors_kernels_run_with_its_warps(self):
        for julia in harness.JULIAS:
            for backend, script in {"metal": METAL, "amdgpu": AMD, "oneapi": ONEAPI}.items():
                with self.subTest(julia=julia, backend=backend):
                    code, found = self.check(script, julia=julia)
                    self.assertEqual((code, found["diagnostics"], found["inputs"][0].get("stopped")), (0, [], None))
                    self.assertEqual({kernel["backend"] for kernel in found["kernels"]}, {backend})

    def test_a_metal_kernel_prints(self):
        self.write("run.jl", METAL)
        done = run("check", "run.jl", "--julia", harness.JULIA, "--show-output", cwd=self.folder)
        self.assertIn("first 1.000000 of 128", done.stderr)

    def test_each_float64_is_reported_once_where_it_arises(self):
        for julia in harness.JULIAS:
            with self.subTest(julia=julia):
                self.assert_faults(WIDE, [("unsupported-type", *fault) for fault in [
                    (8, "the literal `0.9`"), (12, "`/` on integers"), (13, "`π`"), (14, "the constant `STEP`"),
                    (6, "the literal `0.3`"), (23, "argument `by`")]], julia=julia)

    def test_the_fixes_keep_a_shared_function_generic(self):
        text = self.mended(WIDE, "--unsafe-fixes")
        self.assertIn("damping = 0.9f0", text)
        self.assertIn("Float32(length(a)) / n", text)
        self.assertIn("blend(x, y) = {0}(0.3)x + {0}(0.7)y".format("float(promote_type(typeof(x), typeof(y)))"), text)
        self.assertIn("scale!(a, 0.1f0)", text)

    def test_a_conversion_binds_as_tightly_as_what_it_converts(self):
        self.mended("""using Metal
turn(x) = x / 2π + 0.25(x + 1)
function own!(a)
    a[1] /= 2π
    a[1] += (length(a) + 1) / 4
    return nothing
end
a = Metal.ones(2)
@metal own!(view(a, 2:2))
@assert Array(turn.(a)) ≈ [1 / 2π + 0.5, turn(1 / 2π + 0.5)]
""", "--unsafe-fixes")

    def test_no_conversion_is_written_that_changes_a_result(self):
        script = """using Metal, KernelAbstractions
const G = 6.7e-50
tiny!(a) = (a[1] *= 1e-50; nothing)
weak!(a) = (a[1] *= G; nothing)
whole!(b, n) = (b[1] = floor(Int, (b[1] + 16777216) / n); nothing)
@kernel function half!(out, x)
    out[1] = x[1] * 100000.0
end
a, h = Metal.ones(1), ones(1)
@metal tiny!(a)
@metal weak!(a)
@metal whole!(Metal.ones(Int, 1), 1)
half!(MetalBackend(), 1)(Metal.ones(Float16, 1), a; ndrange=1)
a .= a .* 0.1; h .= h .* 0.3
"""
        found = self.check(script, "--fix")[1]
        self.assertEqual((len(errors(found)), (self.folder / "run.jl").read_text()), (5, script))

    def test_array_operations_get_their_scalars_as_they_are(self):
        self.assert_faults("""using Metal, LinearAlgebra
a, b = Metal.ones(2), Metal.ones(2)
@assert Array(clamp!(axpby!(2, lmul!(2, a), 3, axpy!(1, a, b)), 0, 14)) == [13, 13]
rmul!(a, 0.1)
axpy!(0.1, a, b)
clamp!(a, 0.0, 0.7)
a .= a .* range(0f0, 1f0, 2)
""", [("unsupported-type", line, "works on Float64 values") for line in (4, 5, 6)] + [("unsupported-type", 7, "a range")])

    def test_slips_get_the_vendors_own_advice(self):
        for script, advice in [
                ("using Metal\nk(a) = (a[threadIdx().x] = 1; nothing)\n@metal k(Metal.ones(1))", "use `thread_position_in_threadgroup()`"),
                ("using Metal\nk() = nothing\n@metal threads=2048 k()", "maxTotalThreadsPerThreadgroup"),
                ("using oneAPI\nk(a) = (a[1] = rand(Float32); nothing)\n@oneapi k(oneAPI.ones(1))", "draw the numbers before"),
                ("using AMDGPU\nk() = (@ROCDynamicLocalArray(Float32, 4); nothing)\n@roc k()", "give `shmem` the size")]:
            with self.subTest(advice=advice):
                self.write("run.jl", script)
                self.assertIn(advice, run("check", "run.jl", "--julia", harness.JULIA, cwd=self.folder).stdout)

    def test_what_no_conversion_in_the_kernel_mends(self):
        self.assert_faults(WIDE.split("blend")[0] + """a = Metal.ones(2)
slow!(a, m) = (a[1] *= m.drag; nothing)
hash!(a, n) = (a[1] = widemul(n, n) >> 70 % Int32; nothing)
root!(a) = (a[1] = cbrt(a[2]); nothing)
count!(n) = (Metal.@atomic n[1] += 1; nothing)
@metal slow!(a, Medium(1))
@metal hash!(a, 3)
@metal root!(a)
@metal count!(Metal.zeros(Int, 1))
b = a .* 0.1
c = MtlArray([1.0])
""", [("unsupported-type", 7, "the field `drag`"), ("unsupported-type", 8, "`widemul` gives an Int128"),
      ("unsupported-type", 9, "Float64 values inside"), ("unsupported-operation", 10, "lacks this atomic operation on `Int64`"),
      ("unsupported-type", 15, "broadcast"), ("unsupported-type", 16, "device array of Float64")])

    def test_a_float64_that_never_reaches_the_gpu_is_no_fault(self):
        self.assertEqual(self.faults("""using Metal
half!(a::AbstractArray{T}) where {T} = (a[1] = T(2π / 3) * a[1] + (a[2] > 0.5); a[2] *= 0.5; nothing)
@metal half!(Metal.ones(2))
cents!(a) = (a[1] = round(a[2]; digits=2); nothing)
@metal cents!(Metal.ones(2))
"""), [])

    def test_a_barrier_that_orders_no_memory(self):
        for script, flags, line in [(METAL, "Metal.MemoryFlagThreadGroup", 9), (ONEAPI, "oneAPI.LOCAL_MEM_FENCE", 5)]:
            code, found = self.check(script.replace(flags, "" if script is METAL else "0"))
            [warning] = found["diagnostics"]
            self.assertEqual((code, warning["rule"], warning["location"]["line"]), (0, "data-race", line))
            self.assertEqual(warning["fixes"][0]["edits"][0]["text"], flags)
        in_buffer = ONEAPI.replace("oneLocalArray(Float32, 64)", "t").replace("(x)\n", "(x, t)\n", 1).replace(
            "groups=2 mirror!(x)", "mirror!(x, similar(x))").replace("128:-1:65", "65:128")
        [warning] = self.check(in_buffer)[1]["diagnostics"]
        self.assertIn("this barrier does not order device memory", warning["message"])
        self.assertEqual(warning["fixes"][0]["edits"][0]["text"], "oneAPI.LOCAL_MEM_FENCE | oneAPI.GLOBAL_MEM_FENCE")

    def test_a_metal_atomic_releases_only_if_it_says_so(self):
        script = """using Metal
function last!(total, parts, done)
    parts[threadgroup_position_in_grid().x] = 1
    if Metal.atomic_fetch_add_explicit(pointer(done), Int32(1), Metal.memory_order_acq_rel) == 1
        total[1] = parts[1] + parts[2]
    end
    return nothing
end
@metal groups=2 last!(Metal.zeros(1), Metal.zeros(2), Metal.zeros(Int32, 1))
"""
        self.assertEqual(self.faults(script), [])
        self.assert_faults(script.replace("acq_rel", "relaxed"), [("data-race", 3, "parts[1]")])

    def test_a_missing_barrier_is_added_in_the_vendors_words(self):
        text = self.mended(ONEAPI.replace("    barrier(oneAPI.LOCAL_MEM_FENCE)\n", ""), "--unsafe-fixes")
        self.assertIn("barrier(oneAPI.LOCAL_MEM_FENCE | oneAPI.GLOBAL_MEM_FENCE)\n", text)

    def test_advice_and_edits_use_the_vendors_names(self):
        script = """using AMDGPU
copy!(a, b) = (a[1] = b[1]; nothing)
tell(a) = (println(a[1]); nothing)
a = AMDGPU.ones(1)
@roc copy!(a, [2f0])
@roc tell(a)
"""
        self.write("run.jl", script + "a[1]\n")
        text = run("check", "run.jl", "--julia", harness.JULIA, cwd=self.folder).stdout
        self.assertNotRegex(text, "CUDA|CuArray|@cu")
        self.assertIn("literal text with `@rocprintf`\n", text)
        text = self.mended(script.replace("AMDGPU", "Metal").replace("@roc", "@metal"))
        self.assertIn("copy!(a, MtlArray([2f0]))", text)
        self.assertIn("@mtlprintln(a[1])", text)

    def test_the_packages_differ_in_small_ways(self):
        for script in ["""using Metal
function draw!(a)
    swapped = MtlThreadGroupArray(Int32, 1)
    Metal.atomic_exchange_explicit(pointer(swapped), rand(5:5) % Int32)
    a[1] = swapped[1]
    @mtlprintf("drawn")
end
a = Metal.zeros(Int32, 1; storage=Metal.SharedStorage)
Metal.macos_version() >= v"15" && @metal draw!(a)
@assert unsafe_wrap(Array, pointer(a), 1) == [5]
""", """using AMDGPU
greet() = @rocprintln "hello"
@roc greet()
ask!(a, call) = (a[1] = AMDGPU.hostcall!(call, a[1]); nothing)
@roc ask!(AMDGPU.ones(1), AMDGPU.HostCallHolder(sqrt, Float32, Tuple{Float32}))
"""]:
            code, found = self.check(script)
            self.assertEqual((code, {kernel["status"] for kernel in found["kernels"]}), (0, {"valid"}), found)

    def test_each_back_end_has_its_own_limits(self):
        script = """using KernelAbstractions
mutable struct Cell
    value::Float32
end
@noinline bump!(cell) = cell.value += 1
@kernel function tiled!(a)
    tile = @localmem Float32 10_000
    tile[length(a)] = a[1]
    a[1] = tile[a[1] > 0 ? 1 : 2]
end
@kernel function boxed!(a)
    a[1] = bump!(Cell(a[1]))
end
tiled!(CPU(), 1)(ones(Float32, 1); ndrange=1)
boxed!(CPU(), 1)(ones(Float32, 1); ndrange=1)
"""
        found = self.check(script, "--backend", "all")[1]
        self.assertEqual([(error["rule"], error["backends"]) for error in errors(found)],
                         [("launch-configuration", ["metal"]), ("heap-allocation", ["oneapi"])])

    def test_too_much_shared_memory_is_one_fault_on_every_back_end(self):
        self.assert_faults("""using AMDGPU, KernelAbstractions
@kernel function flip!(a)
    i = @index(Local); tile = @localmem Float32 (13000,)
    tile[i] = a[i]; @synchronize; a[i] = tile[65-i]
end
flip!(ROCBackend(), 64)(AMDGPU.ones(Float32, 64); ndrange=64)
""", [("launch-configuration", 2, "52000 bytes")], "--backend", "cuda")

    def test_atomics_follow_the_vendors_types(self):
        script = """using {0}, KernelAbstractions
@kernel function add!(a) KernelAbstractions.@atomic a[1] += one(eltype(a)) end
a = {0}.zeros({1}, 1)
add!(get_backend(a))(a; ndrange=8)
@assert Array(a) == [8]
"""
        self.assertEqual(self.check(script.format("AMDGPU", "Int8"))[0], 0)
        self.assert_faults(script.format("oneAPI", "Float16"), [("unsupported-operation", 2, "`Float16`")])

    def test_a_constant_beside_wide_integers_is_not_narrowed(self):
        script = """using Metal
since!(out, stamps) = (out[1] = stamps[1] - 1.7e9; nothing)
@metal since!(Metal.zeros(1), MtlArray([1700000001]))
"""
        path = self.write("stamps.jl", script)
        self.assertEqual((run("check", path, "--fix").returncode, path.read_text()), (1, script))

    def test_an_exception_that_holds_a_value_needs_a_heap(self):
        script = "using oneAPI\nk(a) = (a[1] = round(Int, sqrt(a[2])); nothing)\n@oneapi k(oneAPI.ones(2))\n"
        self.assert_faults(script, [("unsupported-operation", 2, "`round` may throw an exception that holds a value")])
        self.assertEqual(self.faults(script.replace("round", "unsafe_trunc")), [])
        self.assertEqual(self.faults(script.replace("oneAPI", "Metal").replace("@oneapi", "@metal")), [])

    def test_another_vendors_device_function_is_refused(self):
        script = """using CUDA, KernelAbstractions
@kernel function number!(a)
    a[threadIdx().x] = 1
end
number!(CUDABackend(), 4)(CUDA.zeros(4); ndrange=4)
"""
        self.assert_faults(script, [("unsupported-operation", 3, "`threadIdx` is another vendor's")], "--backend", "amdgpu")
        for julia in harness.JULIAS[1:]:
            self.assertIn("`threadIdx` is", errors(self.check(script, "--backend", "amdgpu", julia=julia)[1])[0]["message"])

    def test_a_name_that_the_stand_in_lacks_is_not_the_users_mistake(self):
        for julia in harness.JULIAS:
            for use in ["Metal.some_new_function()", "k() = (Metal.some_new_function(); nothing); @metal k()"]:
                with self.subTest(julia=julia, use=use):
                    code, found = self.check(f"using Metal\n{use}\n", julia=julia)
                    self.assertEqual((code, errors(found)), (2, []))
                    self.assertEqual(found["inputs"][0]["stopped"], "kernlens's built-in runtime lacks `some_new_function`")

    def test_a_fault_that_all_back_ends_share_is_reported_once(self):
        code, found = self.check(PORTABLE, "--backend", "all")
        self.assertEqual([(error["rule"], error["backends"]) for error in errors(found)],
                         [("unsupported-type", ["metal"]), ("nonconst-global", ["cuda", "metal", "amdgpu", "oneapi"])])
        self.assertEqual((code, len(found["kernels"]), found["coverage"]), (1, 12, {"judged": 3, "total": 3}))

    def test_the_table_and_the_setting(self):
        self.write("run.jl", PORTABLE)
        self.write(".kernlens.toml", 'backend = ["amdgpu", "metal"]\n')
        text = run("check", "run.jl", "--julia", harness.JULIA, cwd=self.folder).stdout
        self.assertRegex(text, r"metal +amdgpu +kernel\ninvalid +valid +soften!.*\ninvalid +invalid +grow!.*\nvalid +valid +clear!")
        self.assertIn("2 errors in 2 of 3 kernels", text)
        self.assertIn("note: on the back end metal", text)

    def test_a_portable_kernel_keeps_double_precision_where_it_has_that(self):
        self.assertIn("a[i] *= float(eltype(a))(0.1)", self.mended(PORTABLE, "--backend", "all", "--unsafe-fixes"))

    def test_bad_choices_are_refused(self):
        self.write("run.jl", PORTABLE)
        self.assertIn("vulkan", run("check", "run.jl", "--backend", "vulkan", cwd=self.folder).stderr)
        code, found = self.check(PORTABLE, "--backend", "metal", "--runtime", "project")
        self.assertEqual(code, 2)
        self.assertIn("only the built-in runtime", found["inputs"][0]["stopped"])
        self.write("run.jl", METAL)
        done = run("emit", "run.jl", "--as", "ptx", "--julia", harness.JULIA, cwd=self.folder)
        self.assertIn("NVIDIA's GPUs alone", done.stdout + done.stderr)


if __name__ == "__main__":
    harness.main()
