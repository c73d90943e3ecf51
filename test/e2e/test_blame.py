"""`kernlens blame` on the built-in runtime. test_project.py repeats a case on the real CUDA.jl."""
import harness
from harness import JULIAS, errors, report, run

LAUNCH = "@cuda threads=2 kernel!(CUDA.zeros(Float32, 2), CuArray([1, 2]))\n"

PIRATE = """using CUDA
module Audit
const calls = Dict{Symbol,Int}()
function Base.round(::Type{Int32}, x::Float32)
    calls[:round] = get(calls, :round, 0) + 1
    return unsafe_trunc(Int32, round(x))
end
Base.isodd(x::Int) = x & 1 == 1
end
function kernel!(out, kinds)
    i = threadIdx().x
    out[i] = round(Int32, kinds[i] / 3f0) + isodd(kinds[i])
    return
end
""" + LAUNCH


def crowd(packages):
    """A call on a value of unknown type, with two methods of its own and one from each package."""
    added = "".join(f"module {name} import ..Soils; struct Own end; Soils.drainage(::Own) = 9f0 end\n"
                    for name in packages)
    return """using CUDA
module Soils
struct Sand end
classify(k) = k == 1 ? Val(1) : k == 2 ? Sand() : k == 3 ? nothing : k == 4 ? missing : k == 5 ? Val(5) : ()
drainage(soil) = 1f0
drainage(::Sand) = 4f0
end
""" + added + """function kernel!(out, kinds)
    out[threadIdx().x] = Soils.drainage(Soils.classify(kinds[threadIdx().x]))
    return
end
""" + LAUNCH


def named(found):
    """The package and line of each method in each group."""
    return [[(m["package"], m["line"]) for m in group["accomplices"] + group["hidden"]]
            for group in found["culprits"]]


class Blame(harness.Case):
    def blame(self, text, julia=JULIAS[-1]):
        return report("blame", self.write("script.jl", text), "--julia", julia)

    def old_julia(self):
        """Julia 1.12 splits the union that `crowd` needs to be lost."""
        for julia in JULIAS:
            if harness.minor_version(julia) == "1.10":
                return julia
        return self.skipTest("needs Julia 1.10")

    def test_a_more_specific_method_is_named_and_a_harmless_one_is_not(self):
        for julia in JULIAS:
            with self.subTest(julia):
                code, found = self.blame(PIRATE, julia)
                self.assertEqual((code, named(found)), (1, [[("Audit", 4)]]))
                [error] = errors(found)
                self.assertEqual((error["rule"], error["location"]["line"]), ("foreign-method", 4))
                self.assertIn("takes calls from Base", error["notes"][0])

    def test_overwritten_and_ambiguous_methods_and_a_refused_broadcast(self):
        script = """using CUDA
module Units
scale(x::Int) = 2f0 * x
mix(a::Int, b) = 1f0
tint(x) = x
end
module Tracer
import ..Units
level = 2f0
Units.scale(x::Int) = level * x
Units.tint(x::Float32) = level * x
end
module Mixer import ..Units; Units.mix(a, b::Int) = 2f0 end
kernel!(out, kinds) = (out[1] = Units.scale(kinds[1]) + Units.mix(kinds[1], kinds[2]); nothing)
""" + LAUNCH + "Units.tint.(CUDA.zeros(Float32, 2))\n"
        for julia in JULIAS:
            with self.subTest(julia):
                code, found = self.blame(script, julia)
                self.assertEqual((code, named(found)),
                                 (1, [[("Tracer", 10)], [("Mixer", 13)], [("Tracer", 11)]]))
                self.assertIn("overwrites Main.Units", errors(found)[0]["notes"][0])

    def test_two_packages_that_break_a_kernel_only_together(self):
        julia = self.old_julia()
        code, found = self.blame(crowd(["Quarry", "Tundra"]), julia)
        self.assertEqual(code, 1)
        self.assertCountEqual(named(found)[0], [("Quarry", 8), ("Tundra", 9)])
        self.assertEqual([error["rule"] for error in errors(found)], ["too-many-methods"])
        code, found = self.blame(crowd(["Quarry"]), julia)
        self.assertEqual((code, found["diagnostics"]), (0, []))

    def test_a_thousand_methods_of_one_function(self):
        code, found = self.blame(crowd([f"P{n}" for n in range(1000)]), self.old_julia())
        [group] = found["culprits"]
        self.assertEqual((code, len(group["hidden"]), len(group["accomplices"])), (1, 999, 1))

    def test_one_culprit_among_a_thousand(self):
        script = """using CUDA
module Steps
for n in 1:1000 @eval $(Symbol(:step, n))(x) = x end
end
module Tuner
import ..Steps
gain = 1
for n in 1:1000 n == 613 || @eval Steps.$(Symbol(:step, n))(x::Int) = x + 1 end
Steps.step613(x::Int) = gain * x
end
@eval function kernel!(out, kinds)
    x = kinds[1]
    $((:(x = Steps.$(Symbol(:step, n))(x)::Int) for n in 1:1000)...)
    out[1] = x
    return
end
""" + LAUNCH
        done = run("blame", self.write("script.jl", script), "--julia", JULIAS[-1])
        self.assertEqual(done.returncode, 1)
        self.assertIn("Tuner defines `step613(x::Int64)`", done.stdout)
        self.assertEqual(done.stdout.count(" defines "), 1)
        self.assertIn("1000 foreign methods", done.stderr)

    def test_a_kernel_that_is_itself_at_fault(self):
        # Without the method for Money the kernel would only throw, which is not a repair.
        script = """using CUDA
rate = 2f0
struct Money <: Number cents::Int end
Base.:+(a::Money, b::Money) = Money(a.cents + b.cents * rate)
module Harmless Base.isodd(x::Int) = x & 1 == 1 end
kernel!(out, kinds) = (out[1] = (Money(kinds[1]) + Money(1)).cents + isodd(kinds[2]); nothing)
""" + LAUNCH
        code, found = self.blame(script)
        self.assertEqual((code, found["culprits"]), (0, []))
        [note] = found["diagnostics"]
        self.assertEqual((note["severity"], note["rule"]), ("note", "nonconst-global"))
        self.assertIn("no foreign method is at fault", note["message"])
        self.assertIn("stays invalid with the 1 foreign method", note["notes"][0])

    def test_what_cannot_be_run_exits_with_2(self):
        for path in (self.folder / "absent.jl", self.write("kernel.ll", "")):
            code, found = report("blame", path)
            self.assertEqual((code, found["culprits"]), (2, []))
            self.assertTrue(found["inputs"][0]["stopped"])


if __name__ == "__main__":
    harness.main()
