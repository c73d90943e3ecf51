"""
The project runtime: kernels and their IR come from the CUDA.jl and GPUCompiler of the user's own
Julia project. docs/project-runtime.md describes it.

It depends on neither package, since any version may turn up. It meets them as module values once
the script has loaded them, and calls into them in the newest world.
"""
module KernlensProject

using Core: MethodInstance
using KernlensCompiler: Interpreter, KernlensCompiler
using KernlensHooks: KernlensHooks as Hooks, Request
using KernlensProbe: @object, KernlensProbe as Probe, Message, Object, Session

"The modules of the user's GPU stack."
struct Stack
    "CUDA up to 5.x and CUDACore from 6.0, which holds the compiler and the device code."
    cuda::Module
    compiler::Module
    llvm::Module
    arrays::Module
end

Base.@kwdef mutable struct Project <: Probe.Runtime
    "The compute capability to compile for when there is no device to ask."
    capability::VersionNumber = v"8.0"
    "Set when the script loads CUDA.jl."
    stack::Union{Nothing,Stack} = nothing
    "A statement has failed for want of a driver."
    missed_driver::Bool = false
    "The globals that such statements would have assigned."
    const unassigned::Set{Symbol} = Set{Symbol}()
end

include("loading.jl")
include("compiling.jl")
include("launches.jl")
include("kernel_lines.jl")
include("driverless.jl")

end
