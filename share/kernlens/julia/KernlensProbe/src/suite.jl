"""
How the script is run: by itself, or as a package's tests, for which KernlensTests has the methods.
"""
abstract type Suite end

struct Standalone <: Suite end

"Call `run`, which runs the whole script."
run_suite(run::Function, ::Suite) = run()

"What runs in place of `ex`, in the module `mod`. Its parts have been adapted already."
adapted_code(::Suite, ::Module, ex::Expr) = ex

"Whether a package counts as missing although it may be installed."
leaves_out(::Suite, package::String) = false

"Whether the code that is running is meant to throw, and if `on_gpu`, what a kernel's fault may."
expects_failure(::Suite, on_gpu::Bool) = false

"Whether the script goes on with its next top-level statement after one threw for this `Cause`."
survives(::Suite, cause::Any) = false
