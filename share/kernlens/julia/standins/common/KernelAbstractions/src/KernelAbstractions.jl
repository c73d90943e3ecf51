"""
The built-in stand-in for KernelAbstractions.jl 0.9.39 and 0.10.

`@kernel` makes one function, in the form that KernelAbstractions gives to GPUs: it is called once per
work item, with a context as its first argument. The CPU back end runs that same function. Functions
that show up in traces keep their upstream names, so that they read like the user's own logs.
"""
module KernelAbstractions

using Adapt: Adapt, adapt
using Base.Meta: isexpr
import Atomix: @atomic, @atomicreplace, @atomicswap
import KernlensHooks

export @kernel, @Const, @index, @groupsize, @ndrange
export @localmem, @private, @uniform, @synchronize, @print
export Backend, CPU, GPU, allocate, get_backend, synchronize

KernlensHooks.define_generation(KernelAbstractions, dirname(@__DIR__))

include("backends.jl")
include("nditeration.jl")
include("kernels.jl")
include("context.jl")
include("iteration_spaces.jl")
include("private.jl")
include("language.jl")
include("transform.jl")
include("bare_values.jl")
include("marks.jl")
include("variables.jl")
include(behaves_as(v"0.10") ? "conditions.jl" : "cpu_limits.jl")
include("cpu.jl")
behaves_as(v"0.10") || include("gpu_only.jl")
include("extras.jl")
has_names_of(v"0.10") && include("loops_and_tasks.jl")

behaves_as(v"0.10") || KernlensHooks.define_lacking(KernelAbstractions, "@ka_code_llvm @ka_code_typed"; exported=true)
has_names_of(v"0.10") &&
    KernlensHooks.define_lacking(KernelAbstractions, "KI POCL versioninfo @device_code_llvm @device_code_typed")
has_names_of(v"0.10") && @eval export POCLBackend
if behaves_as(v"0.10")
    # Our KernelInterface needs this package, so only a script that imports it has it.
    const KernelInterface = KernlensHooks.Lacking{:KernelInterface}()
    export KernelInterface
    KernlensHooks.define_lacking(KernelAbstractions, "@groupreduce @groupscan"; exported=true)
end
KernlensHooks.define_lacking(KernelAbstractions, """
    ScratchArray argconvert copy_kernel init_kernel mkcontext supports_enzyme""")

end
