"""`kernlens warntype`, for scripts and for IR."""
from harness import JULIAS, ROOT, Case, main, report, run

SCRIPT = """using CUDA
gain = 2f0
amplified(α) = 1 + gain * α
stable(v) = v > 0 ? v : 0
function step!(x)
    i = threadIdx().x
    floor = stable(x[i])
    x[i] = amplified(x[i]) + floor
    return
end
x = CUDA.ones(Float32, 2)
@cuda threads=2 step!(x)
map!(v -> stable(v) + 1f0, x, x)
"""


def losses(kernel):
    return [(function["name"], statement["loss"]) for function in kernel["functions"]
            for statement in function["statements"] if statement["loss"]]


class Warntype(Case):
    def setUp(self):
        super().setUp()
        self.write("s.jl", SCRIPT)

    def test_the_loss_is_found_in_the_callee(self):
        for julia in JULIAS:
            with self.subTest(julia):
                code, found = report("warntype", "s.jl", "--julia", julia, cwd=self.folder)
                self.assertEqual(code, 1)
                kernel, mapped = found["types"]
                step, amplified = kernel["functions"]
                self.assertEqual([(v["name"], v["type"]) for v in step["arguments"]],
                                 [("x", "CuDeviceVector{Float32}")])
                self.assertEqual({v["name"]: v["stability"] for v in step["locals"]},
                                 {"i": "concrete", "floor": "union"})
                self.assertEqual([s["line"] for s in step["statements"] if s["opened"] == [1]], [8])
                self.assertEqual(amplified["returns"], {"type": "Any", "stability": "unknown"})
                self.assertEqual(losses(kernel), [("amplified", {
                    "reason": "`gain` is a non-constant global",
                    "location": {"file": "s.jl", "line": 3, "column": 20, "end_column": 24}})])
                self.assertEqual([mapped["functions"][i]["name"] for i in mapped["roots"][1:]],
                                 ["closure", "stable"])
                self.assertEqual(losses(mapped), [])

    def test_text_from_standard_input(self):
        done = run("warntype", "-", "--only", "step!", "--all", input=SCRIPT)
        self.assertEqual(done.stdout.count("Kernel "), 1)
        self.assertIn("i = threadIdx().x  # i::Int32\n", done.stdout)
        self.assertIn("? floor::Union{Float32, Int64}\n", done.stdout)
        self.assertRegex(done.stdout, r"│ +3 \| amplified.*\n +│ +\| {20}\^{4} type lost here")
        self.assertIn("nonconst-global", done.stdout)
        self.assertNotIn("\x1b", done.stdout)

    def test_the_ir_of_a_script_and_bare_ir(self):
        run("emit", "s.jl", "--as", "llvm", "-o", "ir", cwd=self.folder)
        [module] = (self.folder / "ir").glob("*step*.ll")
        for arguments in (["s.jl", "--ir"], [module, "--julia", "absent"]):
            code, found = report("warntype", *arguments, cwd=self.folder)
            kernel = found["types"][0]
            self.assertEqual((code, kernel["source"]), (1, "ir"))
            self.assertIn(3, [loss["location"]["line"] for _, loss in losses(kernel)])

    def test_bad_input_is_not_clean(self):
        for arguments in (["absent.jl"], [self.write("bad.ll", "define")],
                          [ROOT / "share/kernlens/examples/heat.jl", "--only", "absent"]):
            self.assertEqual(run("warntype", *arguments).returncode, 2)


if __name__ == "__main__":
    main()
