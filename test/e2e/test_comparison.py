"""`check --fix` compares the results before and after an edit, with kernels run as plain Julia."""
from harness import JULIAS, Case, errors, main, report

# The host's array is the one fault. Its fix is written only if every assertion holds in plain Julia too.
START = """using CUDA, KernelAbstractions
copy!(y, x) = (y[threadIdx().x] = x[threadIdx().x]; nothing)
y = CUDA.zeros(Int32, 64)
@cuda threads=64 copy!(y, Int32.(1:64))
"""

COOPERATION = START + """
function mirror!(out, y)
    tile, extra = CuStaticSharedArray(Int32, 32), CuDynamicSharedArray(Int32, 32)
    t, i = threadIdx().x, (blockIdx().x - 1) * blockDim().x + threadIdx().x
    tile[t], extra[t] = y[i], 100
    odd = sync_threads_count(isodd(y[i]))
    out[i] = tile[33 - t] + extra[t] * odd
    return
end
out = CUDA.zeros(Int32, 64)
@cuda threads=32 blocks=2 shmem=128 mirror!(out, y)
@assert Array(out) == [32:-1:1; 64:-1:33] .+ 1600

function add_up!(total, votes, y)
    value, offset = y[threadIdx().x], 16
    while offset > 0
        value += shfl_down_sync(0xffffffff, value, offset)
        offset >>= 1
    end
    mask = vote_ballot_sync(0xffffffff, laneid() <= 3)
    laneid() == 1 && CUDA.@atomic total[1] += value
    threadIdx().x == 33 && (votes[1] = mask; @cuprintln("mask ", mask))
    return
end
total, votes = CUDA.zeros(Int32, 1), CUDA.zeros(UInt32, 1)
@cuda threads=64 add_up!(total, votes, y)
@assert (Array(total), Array(votes)) == ([2080], [7])

@kernel function label!(m)
    i, j = @index(Global, NTuple)
    m[i, j] = 10i + j
end
m = CUDA.zeros(Int, 3, 5)
label!(CUDABackend(), (2, 2))(m; ndrange=size(m))
@assert Array(m) == [10i + j for i in 1:3, j in 1:5]
@assert (sum(y), Array(cumsum(y))[3], Array(sort(y; rev=true))[1], findfirst(>(5), y)) == (2080, 6, 64, 6)
"""

UNSTEADY = START + """
noise, drawn = rand(3), CUDA.rand(3)
seconds = @elapsed @cuda threads=64 copy!(y, CUDA.ones(Int32, 64))
println(round(seconds; digits=1), " s")
@time sum(y)
CUDA.@time sum(y)
println(CUDA.@elapsed sum(y))
"""


class Comparison(Case):
    def fix(self, text, *flags, julia=JULIAS[0]):
        script = self.write("a.jl", text)
        code, found = report("check", script, "--fix", "--julia", julia, *flags)
        return code, script.read_text() != text, " ".join(note for error in errors(found) for note in error["notes"])

    def test_threads_cooperate_as_on_a_gpu(self):
        for julia in JULIAS:
            self.assertEqual(self.fix(COOPERATION, julia=julia), (0, True, ""))

    def test_the_other_vendors_kernels_run_too(self):
        for package, launch, position, array in (("Metal", "@metal threads=4", "thread_position_in_grid().x", "MtlArray"),
                                                 ("AMDGPU", "@roc groupsize=4", "workitemIdx().x", "ROCArray"),
                                                 ("oneAPI", "@oneapi items=4", "get_global_id()", "oneArray")):
            script = (f"using {package}\nk(y, x) = (i = {position}; y[i] = 2x[i]; nothing)\ny = {array}(zeros(Int32, 4))\n"
                      f"{launch} k(y, Int32[1, 2, 3, 4])\n@assert Array(y) == 2:2:8\n")
            self.assertEqual(self.fix(script), (0, True, ""), package)

    def test_times_and_random_numbers_are_no_change(self):
        self.assertEqual(self.fix(UNSTEADY), (0, True, ""))

    def test_results_that_differ_between_runs_prove_nothing(self):
        noise = "using Random\nprintln(rand(Xoshiro()))\n"
        code, edited, notes = self.fix(START + noise)
        self.assertEqual((code, edited), (1, False))
        self.assertIn("differ from run to run", notes)

    def test_a_loop_gets_no_copy_without_a_comparison(self):
        loop = "using CUDA, Random\nx = CUDA.ones(3)\nfor i in 1:3\n    println(x[i])\nend\n"
        for ending, edit in (("", "x_host = Array(x)"), ("println(rand(Xoshiro()))\n", "@allowscalar")):
            self.assertEqual(self.fix(loop + ending)[:2], (0, True))
            self.assertIn(edit, (self.folder / "a.jl").read_text())

    def test_an_edit_that_changes_a_result_is_not_written(self):
        start = "using CUDA\nfunction k(x)\n    x[1] = 1\nend\n@cuda k(CUDA.zeros(1))\nlater() = 0\n"
        for ending, change in (("line = CuArray([only(methods(later)).line])", "`line` then has another value"),
                               ("println(only(methods(later)).line)", "line 1 of the script's output"),
                               ('println(only(methods(later)).line, " in ", time_ns())', "line 1 of the script's output"),
                               ('println(lpad("x", only(methods(later)).line))', "line 1 of the script's output"),
                               ("println(stderr, only(methods(later)).line)", "line 1 of the script's output"),
                               ('write(joinpath(@__DIR__, "out.txt"), only(methods(later)).line)', "other content to"),
                               ("keep!(x, n) = (x[1] = n; nothing)\n@cuda keep!(CUDA.zeros(1), only(methods(later)).line)",
                                "a kernel then writes or prints other values"),
                               ("CUDA.zeros(1) .+= only(methods(later)).line", "a kernel then writes or prints other values"),
                               ("tell(n) = (@cuprintln(n); nothing)\n@cuda tell(only(methods(later)).line)",
                                "a kernel then writes or prints other values"),
                               ('println(@elapsed(later()), ",", only(methods(later)).line)', "line 1 of the script's output"),
                               ("kind = only(methods(later)).line == 6 ? 1 : 1.0", "`kind` then has another value"),
                               ("none = only(methods(later)).line == 6 ? [] : Int[]", "`none` then has another value"),
                               ('only(methods(later)).line == 6 && write(joinpath(@__DIR__, "a.txt"), "")', "other content to"),
                               ('only(methods(later)).line == 6 || write(joinpath(@__DIR__, "a.txt"), "")', "a.txt too"),
                               ("peek(x) = nothing\n@cuda peek(CuArray([only(methods(later)).line]))",
                                "a kernel then writes or prints other values"),
                               ('@info "found" only(methods(later)).line', "line 2 of the script's output")):
            code, edited, notes = self.fix(start + ending)
            self.assertEqual((code, edited), (1, False))
            self.assertIn(change, notes)

    def test_with_no_comparison_only_edits_that_rest_on_scopes_are_safe(self):
        clock = "tick!(t) = (t[1] = clock(UInt32); nothing)\n@cuda tick!(CUDA.zeros(UInt32, 1))\n"
        code, edited, notes = self.fix(START + clock)
        self.assertEqual((code, edited), (1, False))
        self.assertIn("only a GPU has", notes)
        self.assertEqual(self.fix(START + clock, "--unsafe-fixes"), (0, True, ""))
        self.assertEqual(self.fix("using CUDA\n" + clock.replace("; nothing", "")), (0, True, ""))


if __name__ == "__main__":
    main()
