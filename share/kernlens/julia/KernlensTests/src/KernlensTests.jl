"""
Runs a package's tests as `Pkg.test` would, but in the probe's process and with nothing installed or
written. docs/packages.md describes it.
"""
module KernlensTests

using Base: PkgId, UUID
using KernlensProbe: @object, Cause, KernlensProbe as Probe, Session
import TOML
import Test

Base.@kwdef mutable struct Tests <: Probe.Suite
    const session::Session
    "The packages that only inspect code."
    const left_out::Vector{String}
    "The lines of the tests whose failure was reported."
    const failed::Set{LineNumberNode} = Set{LineNumberNode}()
    "For each running test that is meant to fail, whether a kernel on a GPU could make it so."
    const expecting::Vector{Bool} = Bool[]
    "How many programs were given a module of their own, and how many of those are running."
    programs::Int = 0
    running::Int = 0
end

Probe.leaves_out(tests::Tests, package::String) = package in tests.left_out
Probe.expects_failure(tests::Tests, on_gpu::Bool) = on_gpu ? any(tests.expecting) : !isempty(tests.expecting)

include("sources.jl")
include("resolution.jl")
include("environment.jl")
include("switches.jl")
include("results.jl")
include("runners.jl")

"""
Have the script run as the tests of the package in `words[1]`, without the packages that follow. The
answer has the arguments and variables that were set to choose the tests for a GPU.
"""
function Probe.answer(::Val{:suite}, session::Session, words::Vector{String})
    tests = session.suite = Tests(; session, left_out=words[2:end])
    push!(Base.package_callbacks, id::PkgId -> adapt_package(tests, id))
    files = test_files(words[1], session.buffers)
    # Methods that come later would be too new for a test set that imports the package itself.
    isdisjoint(imported_packages(files), tests.left_out) || Probe.add_absent_methods()
    return turn_on_gpu_tests(files)
end

for question in (:suite, :environment)
    precompile(Probe.answer, (Val{question}, Session, Vector{String}))
end
precompile(Probe.adapted_code, (Tests, Module, Expr))

end
