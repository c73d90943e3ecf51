"""
Runs a script in a child process of kernlens and reports facts about its kernels. It judges nothing:
at each event it pauses, answers questions, and waits for a reply. docs/probe.md has the protocol.
"""
module KernlensProbe

using Core: CodeInfo, MethodInstance
using KernlensCompiler: CC, Cache, Emitted, Frame, Interpreter, KernlensCompiler
using KernlensHooks: KernlensHooks as Hooks, Request

include("json.jl")
include("link.jl")
include("vendors.jl")
include("host/survey.jl")
include("suite.jl")
include("session.jl")
include("types.jl")
include("methods.jl")
include("signature.jl")
include("objects.jl")
include("frames.jl")
include("calls.jl")
include("userframes.jl")
include("closures.jl")
include("names.jl")
include("stack.jl")
include("syntax.jl")
include("checked.jl")
include("kernels.jl")
include("vendor_calls.jl")
include("reflection.jl")
include("declared.jl")
include("hiding.jl")
include("blame.jl")
include("builtin.jl")
include("observer.jl")
include("launches.jl")
include("plain.jl")
include("record.jl")
include("collector.jl")
include("compilations.jl")
include("idle.jl")
include("mixed.jl")
include("members.jl")
include("stops.jl")
include("host/recover.jl")
include("host/absent.jl")
include("host/loading.jl")
include("host/packages.jl")
include("host/allocation.jl")
include("host/rewrite.jl")
include("host/periodic.jl")
include("host/macros.jl")
include("script.jl")
include("rehearsal.jl")

end
