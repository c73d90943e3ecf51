# KernelAbstractions' own `CPU()` runs a kernel unjudged. Noting which keeps that from passing for clean.

function note_cpu_kernels(portable::Module)
    isdefined(portable, :__run) || return nothing
    @eval function $portable.__run(kernel::$portable.Kernel, ndrange::Any, space::Any, arguments::Any,
                                   dynamic::Any, static::Any)
        push!(project().cpu_kernels, nameof(kernel.f))
        return invoke($portable.__run, NTuple{6,Any}, kernel, ndrange, space, arguments, dynamic, static)
    end
    return nothing
end

"The names of those kernels."
Probe.answer(::Val{:cpu_kernels}, session::Session, ::Vector{String}) =
    sort!(String[chopprefix(String(name), "cpu_") for name in (session.runtime::Project).cpu_kernels])
