# Which of the vendors' functions a portable kernel calls by name. The host may have no form of those.

function is_vendors(mod::Module)
    name = nameof(Base.moduleroot(mod))
    return name === :KernlensDevice || name === :CUDACore || name in VENDOR_PACKAGES
end

"""
The name of the function of `method`, if a vendor's package owns that or `method` is a GPU form that the script has
defined; otherwise `nothing`. On Julia 1.10 such a form itself has the name of its table.
"""
function vendor_specific_name(method::Method)
    callee = parameters_of(method.sig)[1]
    callee isa DataType && callee <: Function && isdefined(callee, :instance) || return nothing
    is_specific = is_library_file(String(method.file)) ? is_vendors(callee.name.module) :
                  isdefined(method, :external_mt) && method.external_mt !== nothing
    name = nameof(callee.instance::Function)
    return is_specific && !startswith(String(name), '#') ? name : nothing
end

function vendor_calls(session::Session, kernel::Hooks.Kernel)
    haskey(session.vendor_calls, kernel.id) && return session.vendor_calls[kernel.id]
    judged, found = session.kernels[kernel.id], Symbol[]
    interp = interpreter_for(session, judged.request)
    for instance in (judged.frame === nothing ? MethodInstance[] : reachable_instances(judged.frame, interp))
        is_own_file(String((instance.def::Method).file)) && continue
        for match in collect_dispatch!(Dispatch([], [], []), interp.cache.by_instance[instance].call_infos).matches
            name = vendor_specific_name(match.method)
            name === nothing || name in found || push!(found, name)
        end
    end
    return session.vendor_calls[kernel.id] = found
end
