"""
What `@index` and `@synchronize` call where `@kernel` does not see them, as in a helper. Before 0.10 that works on
a GPU only. The probe knows this module by its name, and has a launch on `CPU()` that names one of these tried.
"""
module GpuOnly

using ..KernelAbstractions: KernelAbstractions as KA
using KernlensHooks: Refusal

refusal(name::String) = Refusal("on the `CPU()` of KernelAbstractions 0.9, `$name` works only in the text of a " *
                                "`@kernel`, not in a function or a macro that it calls; move it into the kernel")

@inline helper_context(ctx::Any) = ctx
helper_context(::KA.CompilerMetadata{KA.HostLane}) = throw(refusal("@index"))

@inline helper_barrier() = KA.__synchronize(nothing)

end
