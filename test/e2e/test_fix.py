"""`check --fix` and `--fix --diff`, with real trials."""
import os
import shutil
import subprocess
import threading
import time
import unittest

from harness import JULIAS, KERNLENS, ROOT, Case, errors, main, report, run

MAIN = """using CUDA
include("lib/helpers ü.jl")

function scale!(y, x)
\ti = threadIdx().x
\ty[i] = scaled(x[i])
end
y = CUDA.zeros(Float32, 2)
@cuda threads=2 scale!(y, Float32[1, 2])
@assert Array(y) == [2, 4]"""
FIXED_MAIN = (MAIN.replace("scaled(x[i])\n", "scaled(x[i])\n\treturn nothing\n")
              .replace("Float32[1, 2]", "CuArray(Float32[1, 2])"))
HELPERS = "é = 1; γ = 2f0 # γ = 3\nscaled(v) = γ * v\n"
FIXED_HELPERS = HELPERS.replace("; γ", "; const γ")

# The nearest name compiles, but is not the one that was meant.
WRONG_GUESS = """using CUDA
function area!(out, width, height)
    out[1] = width * widht
    return
end
out = CUDA.zeros(Float32, 1)
@cuda area!(out, 2f0, 3f0)
@assert Array(out) == [6]
"""

# The broadcast is refused on the host, which hides the fault after it.
HIDDEN = """using CUDA
relu(v) = v > 0 ? v : 0
x = relu.(CuArray(Float32[-1, 2]))
offset = 1f0
shift(v) = v + offset
x .= shift.(x)
@assert Array(x) == [1, 3]
"""

# Each kernel or broadcast has one fault, and the assertions hold the values.
CONVERSIONS = """using CUDA
function add_up(total, x)
    CUDA.atomic_add!(pointer(total), 0.5 * x[threadIdx().x])
    return
end
third(v::Float64) = v / 3
function thirds(y, x)
    y[1] = third(x[2])
    return
end
function second(y, x)
    y[3] = x[2]
    return
end
function corner(y, rows)
    y[4] = rows[2][1]
    return
end
struct Run
    label::String
    rate::Float32
end
function rated(y, run)
    y[5] = run.rate
    return
end
x, y, total = CuArray(Float32[2, 6]), CUDA.zeros(5), CUDA.zeros(1)
@cuda threads=2 add_up(total, x)
@cuda thirds(y, x)
@cuda second(y, view(Float32[7, 8, 9], 2:3))
@cuda corner(y, [x, CUDA.ones(2)])
@cuda rated(y, Run("first", 3))
host = zeros(2)
host .= x .+ 1
table = zeros(Float32, 2, 2)
table[:, 2] .= x
@assert (Array(total), Array(y), host, table) == ([4], [2, 0, 9, 1, 3], [3, 7], [0 2; 0 6])
"""

# What is only read is copied at the launch. The counts must be on the device from the start.
HISTOGRAM = """using CUDA
function count!(counts, bins, weights)
    for k in eachindex(bins)
        weight = sum(weights[j] for j in 1:k)
        CUDA.@atomic counts[bins[k]] += weight
    end
    return
end
counts = zeros(Int, 2)
bins = CuArray([1, 2, 2])
weights = [1, 2, 3]
@cuda count!(counts, bins, weights)
println(counts, 2 * weights)
"""

# In `shift!` a copy of either array would miss what is written through the other.
SCALARS = """using CUDA
function running!(d)
    for i in 2:length(d)
        d[i] += d[i-1]
    end
    return d
end
@assert Array(running!(CUDA.ones(3))) == [1, 2, 3]
function successors(x)
    return [v + 1 for v in x]
end
@assert successors(CuArray([1, 2])) == [2, 3]
function shift!(e, d)
    for i in 2:length(d)
        e[i] = d[i-1]
    end
end
a = CuArray([1, 2, 3])
shift!(a, a)
@assert Array(a) == [1, 1, 1]
"""


def from_windows(text):
    return ("\ufeff" + text.replace("\n", "\r\n")).encode()


class Fix(Case):
    def project(self):
        self.script = self.write("main.jl", from_windows(MAIN))
        self.helpers = self.write("lib/helpers ü.jl", HELPERS)

    def assert_project_is_fixed(self):
        self.assertEqual(self.script.read_bytes(), from_windows(FIXED_MAIN))
        self.assertEqual(self.helpers.read_bytes(), FIXED_HELPERS.encode())

    def test_three_faults_in_two_files(self):
        for julia in JULIAS:
            with self.subTest(julia):
                self.project()
                self.script.chmod(0o751)
                code, found = report("check", "main.jl", "--fix", "--julia", julia, cwd=self.folder)
                self.assertEqual((code, errors(found)), (0, []))
                self.assertEqual(sorted(d["rule"] for d in found["fixed"]),
                                 ["host-array-argument", "nonconst-global", "returns-value"])
                self.assertTrue(all(d["fixes"][0]["verified"] for d in found["fixed"]))
                self.assert_project_is_fixed()
                self.assertEqual(self.script.stat().st_mode & 0o777, 0o751)

    @unittest.skipUnless(shutil.which("git"), "needs git")
    def test_the_diff_writes_nothing_and_applies(self):
        self.project()
        with open(self.folder / "fix.patch", "wb") as patch:
            done = subprocess.run([KERNLENS, "check", "main.jl", "--fix", "--diff"],
                                  cwd=self.folder, stdout=patch)
        self.assertEqual(done.returncode, 1)
        self.assertEqual(self.script.read_bytes(), from_windows(MAIN))
        subprocess.run(["git", "apply", "fix.patch"], cwd=self.folder, check=True)
        self.assert_project_is_fixed()

    def test_a_fix_that_fails_the_scripts_assertion_is_not_kept(self):
        script = self.write("area.jl", WRONG_GUESS)
        code, found = report("check", script, "--fix", "--unsafe-fixes")
        [error] = errors(found)
        self.assertEqual((code, script.read_text()), (1, WRONG_GUESS))
        self.assertFalse(error["fixes"][0]["verified"])
        self.assertRegex(error["notes"][-1], "not applied: .*AssertionError")

    def test_a_guess_is_written_only_on_request(self):
        text = WRONG_GUESS.replace("widht", "weight")
        script = self.write("area.jl", text)
        code, found = report("check", script, "--fix")
        self.assertEqual((code, script.read_text()), (1, text))
        self.assertFalse(errors(found)[0]["fixes"][0]["safe"])
        self.assertEqual(run("check", script, "--fix", "--unsafe-fixes").returncode, 0)
        self.assertEqual(script.read_text(), text.replace("weight", "height"))

    def test_an_edit_that_would_change_a_result_is_unsafe(self):
        traps = sorted((ROOT / "test/traps").glob("*.jl"))
        self.assertTrue(traps)
        for trap in traps:
            with self.subTest(trap.stem):
                _, found = report("check", self.write(trap.name, trap.read_text()))
                fixes = [fix for error in errors(found) for fix in error["fixes"] if fix["edits"]]
                self.assertTrue(fixes)
                # The permission for scalar indexing leaves the code as it is written.
                for fix in (fix for fix in fixes if fix["safe"]):
                    self.assertRegex("".join(edit["text"] for edit in fix["edits"]),
                                     r"^(CUDA\.@allowscalar( |\(\)))+$")

    def test_an_edit_that_is_plainly_wrong_is_not_offered(self):
        traps = sorted((ROOT / "test/traps/no_edit").glob("*.jl"))
        self.assertTrue(traps)
        for trap in traps:
            with self.subTest(trap.stem):
                [error] = errors(report("check", self.write(trap.name, trap.read_text()))[1])
                self.assertEqual([fix["edits"] for fix in error["fixes"]], [[]])

    def test_a_computed_vector_of_device_arrays_becomes_a_tuple(self):
        script = self.write("a.jl", "using CUDA\nadd!(out, xs) = (out[1] = xs[1][1] + xs[2][1]; nothing)\n"
                                    "xs = map(i -> CUDA.ones(3), 1:2)\n@cuda add!(CUDA.zeros(1), xs)\n")
        self.assertEqual(run("check", script, "--fix", "--unsafe-fixes").returncode, 0)
        self.assertIn("Tuple(xs)", script.read_text())

    def test_what_the_host_prints_keeps_its_names(self):
        halve = "function halve(x{})\n{}    y = map(v -> T(v) / 2, x)\n    foreach(i -> println({}), 1:1)\nend\nhalve(CUDA.ones(2))\n"
        for text, kept in ((halve.format("", "    T = float(eltype(x))\n", '"in $T"'), '"in $(float(eltype(x)))"'),
                           (halve.format("; T=Float32", "", "(; i, T)"), "(; i, T=T2)"),
                           ("struct Point{T} x::T end\nP = Point{Float32}\nk(y) = (y[1] = P(1).x; nothing)\n"
                            "@cuda k(CUDA.zeros(1))\n", "\nP = Point{Float32}"),
                           ("@enum Phase solid\nP = Union{Phase,Nothing}\nk(y) = (y[1] = solid isa P; nothing)\n"
                            "@cuda k(CUDA.zeros(1))\n", "\nP = Union"),
                           ("g = 2f0\nBase.@kwdef struct Amp; v = g end\nk(y) = (y[1] = g; nothing)\n"
                            "@cuda k(CUDA.zeros(1))\nprintln([Amp().v for _ in 1:0])\n", "\ng = 2f0"),
                           ("a = CUDA.ones(2)\n@assert a[1] < 2\n", "@allowscalar @assert a[1] < 2")):
            script = self.write("a.jl", "using CUDA\n" + text)
            self.assertEqual(run("check", script, "--fix").returncode, 0)
            self.assertIn(kept, script.read_text())

    def test_a_kernel_that_ends_in_a_bare_tuple_is_mended(self):
        script = self.write("a.jl", "using CUDA\npair!(out) = out[1] = 1, 2\n@cuda pair!(CuArray([(0, 0)]))\n")
        self.assertEqual(run("check", script, "--fix").returncode, 0)
        self.assertIn("begin out[1] = 1, 2; nothing end", script.read_text())

    def test_an_error_that_a_caller_catches_stays(self):
        text = "using CUDA\ncorner(a) = a[1]\nrefused = try corner(CUDA.ones(2)); false catch; true end\n"
        script = self.write("a.jl", text)
        run("check", script, "--fix")
        self.assertEqual(script.read_text(), text)

    def test_a_global_that_the_host_optimises_with_is_passed_down(self):
        text = ("using CUDA\nmagic = 12582912f0\nsnap(x) = BODY\n"
                "keep!(q) = (@inbounds q[1] = magic; nothing)\n@cuda keep!(CUDA.zeros(1))\nprintln(snap(0.3f0))\n")
        edits = {"@fastmath (x + magic) - magic": "keep!(q, magic)", "push!([magic for _ in 1:0], x)": "keep!(q, magic)",
                 "vcat(x, [magic for v in 1:3 if v > 5])": "keep!(q, magic)", "sum(v -> v * magic, [x])": "keep!(q, magic)",
                 "[x + magic for _ in 1:3][2]": "const magic", "maximum(map(v -> v * magic, [x]))": "const magic"}
        for body, edit in edits.items():
            before = text.replace("BODY", body)
            script = self.write("a.jl", before)
            self.assertEqual(run("check", script, "--fix").returncode, 0)
            self.assertIn(edit, script.read_text())

    def test_scalar_indexing_is_mended_and_keeps_its_results(self):
        script = self.write("scalars.jl", SCALARS)
        guesses = [fix for fix in errors(report("check", script)[1])[0]["fixes"] if not fix["safe"]]
        self.assertIn("copyto!(d, d_host)", "".join(edit["text"] for fix in guesses for edit in fix["edits"]))
        code, found = report("check", script, "--fix")
        self.assertEqual((code, errors(found)), (0, []))
        for edit in ("[v + 1 for v in x_host]", "running!(d)\n    CUDA.@allowscalar for i in 2:",
                     "shift!(e, d)\n    CUDA.@allowscalar for i in 2:"):
            self.assertIn(edit, script.read_text())

    def test_conversions_and_copies_are_safe_and_give_the_right_values(self):
        code, found = report("check", self.write("convert.jl", CONVERSIONS), "--fix")
        self.assertEqual((code, errors(found), len(found["fixed"])), (0, [], 7))

    def test_an_array_that_atomics_update_is_not_copied_at_the_launch(self):
        script = self.write("histogram.jl", HISTOGRAM)
        self.assertEqual(run("check", script, "--fix").returncode, 0)
        self.assertEqual(script.read_text(),
                         HISTOGRAM.replace("zeros(Int, 2)", "CuArray(zeros(Int, 2))").replace(
                             "@cuda count!(counts, bins, weights)",
                             "@cuda count!(counts, bins, CuArray(weights))"))

    def test_habits_from_c_are_mended(self):
        text = ("using CUDA\nfunction k(y, f0)\n    i = (blockIdx.x - 1) * blockDim.x + threadIdx.x\n"
                "    y[i] = i > 1 ? f0 : .0f\n    return\nend\ny = CUDA.ones(2)\n@cuda blocks=2 k(y, 3f0)\n")
        script = self.write("habits.jl", text)
        self.assertEqual(run("check", script, "--fix", "--unsafe-fixes").returncode, 0)
        self.assertEqual(script.read_text(), text.replace(".x", "().x").replace(".0f", ".0f0"))

    def test_no_edit_is_safe_where_the_search_for_other_users_gives_up(self):
        script = self.write("crowded.jl", HIDDEN)
        for number in range(20_000):
            (self.folder / f"{number}.txt").touch()
        code, found = report("check", script, "--fix")
        self.assertEqual((code, script.read_text()), (1, HIDDEN))
        self.assertIn("too many entries", " ".join(errors(found)[0]["notes"]))

    def test_many_fixes_are_all_written(self):
        text = "using CUDA\n" + "".join(
            f"g{n} = {n}f0\nk{n}(x) = (x[1] = g{n}; nothing)\n@cuda k{n}(CUDA.zeros(1))\n" for n in range(30))
        script = self.write("many.jl", text)
        self.assertEqual(run("check", script, "--fix").returncode, 0)
        self.assertEqual(script.read_text(), text.replace("\ng", "\nconst g"))

    def test_a_read_only_or_hard_linked_file_is_left_alone(self):
        for name, protect in (("read-only", lambda path: path.chmod(0o444)),
                              ("hard link", lambda path: os.link(path, self.folder / "twin.txt"))):
            with self.subTest(name):
                script = self.write(name + ".jl", HIDDEN)
                protect(script)
                _, found = report("check", script, "--fix")
                self.assertIn(name, found["inputs"][0]["stopped"].replace(script.name, ""))
                self.assertEqual(script.read_text(), HIDDEN)

    def test_a_hidden_fault_is_fixed_too_through_a_link(self):
        script = self.write("real.jl", HIDDEN)
        link = self.folder / "link.jl"
        link.symlink_to(script)
        self.assertEqual(run("check", link, "--fix").returncode, 0)
        self.assertTrue(link.is_symlink())
        self.assertEqual(script.read_text(),
                         HIDDEN.replace(": 0\n", ": 0f0\n").replace("\noffset", "\nconst offset"))

    def test_a_file_that_changes_meanwhile_is_left_alone(self):
        text = ('using CUDA\nk(x) = x[1] = 1\n@cuda k(CUDA.zeros(1))\ntouch(@__DIR__() * "/begun")\n'
                'while !occursin("# " * "edited", read(@__FILE__, String)) sleep(0.01) end\n')
        script = self.write("busy.jl", text)

        def edit():
            while not (self.folder / "begun").exists():
                time.sleep(0.01)
            script.write_text(text + "# edited\n")

        threading.Thread(target=edit, daemon=True).start()
        code, found = report("check", script, "--fix", env={"KERNLENS_WORK_BUDGET": "100"})
        self.assertEqual(code, 1)
        self.assertIn("changed while it was being checked", found["inputs"][0]["stopped"])
        self.assertEqual(script.read_text(), text + "# edited\n")


if __name__ == "__main__":
    main()
