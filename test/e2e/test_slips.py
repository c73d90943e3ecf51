"""Common slips get advice of their own, and an edit only where one can work."""
from harness import Case, errors, main, report, run

PORTABLE = "@kernel function k!(a)\n    {}\nend\nk!({}, 4)(CUDA.zeros(4); ndrange=4)\n"
LAUNCHED = "k!(a, x) = ({}; nothing)\n@cuda k!({})\n"


class Slips(Case):
    def script(self, text):
        return self.write("a.jl", "using CUDA, KernelAbstractions\n" + text)

    def test_the_advice_names_what_to_write(self):
        for text, advice in (
                (PORTABLE.format("i, j = @index(Global); a[i] = j", "CUDABackend()"), "`@index(Global, NTuple)`"),
                (PORTABLE.format("i = @index(Global); a[i] = 1", "CPU()"), "`get_backend("),
                (LAUNCHED.format("push!(a, x)", "CUDA.zeros(1), 1f0"), "an atomic counter"),
                (LAUNCHED.format("a[1] = x", "CUDA.zeros(UInt8, 1), 0.5f0"), "`round`"),
                ("struct S; T::DataType end\n" + LAUNCHED.format("a[1] = one(x.T)", "CUDA.zeros(1), S(Float32)"), "`struct S{T}`")):
            with self.subTest(advice):
                [error] = errors(report("check", self.script(text))[1])
                [fix] = error["fixes"]
                self.assertIn(advice, fix["description"])
                self.assertFalse(fix["edits"])

    def test_each_place_is_mended(self):
        for text, edit in (
                (LAUNCHED.format("CUDA.atomic_add!(pointer(a, 1), x);\n CUDA.atomic_add!(pointer(a, 2), 2x)", "CUDA.zeros(2), 0.5"),
                 "convert(eltype(a), 2x)"),
                ("h, d = [1f0, 2f0], CUDA.ones(2)\nprintln(abs.(cumsum(2 .* h .* d)))\n", "CuArray(h)"),
                ("d = CUDA.ones(2)\nfor i in 1:2\n    println(deg2rad(d[i]))\nend\n", "Array(d)")):
            with self.subTest(edit):
                script = self.script(text)
                self.assertEqual(run("check", script, "--fix", "--unsafe-fixes").returncode, 0)
                self.assertIn(edit, script.read_text())


if __name__ == "__main__":
    main()
