# The functions that a portable kernel calls by name, and of which the host may have no form: the vendors', and those
# that the script has written for a GPU.

function is_vendors(mod::Module)
    name = nameof(Base.moduleroot(mod))
    return name === :KernlensDevice || name === :CUDACore || name in VENDOR_PACKAGES
end

"Whether a parameter of type `T` takes only a GPU's arrays."
function is_device_array(@nospecialize(T::Any))
    T isa TypeVar && return is_device_array(T.ub)
    body = Base.unwrap_unionall(T)
    return body isa DataType && is_vendors(body.name.module) && body.name.wrapper <: DenseArray
end

"""
The name of the function of `method`, if a vendor's package owns that or `method` is a GPU form that the script has
defined; otherwise `nothing`. On Julia 1.10 such a form itself has the name of its table. With `narrow`, the kernel has
an index that is an `Int32` on a GPU only.
"""
function vendor_specific_name(method::Method, narrow::Bool)
    parameters = parameters_of(method.sig)
    callee = parameters[1]
    callee isa DataType && callee <: Function && isdefined(callee, :instance) || return nothing
    home = callee.name.module
    is_specific = is_library_file(String(method.file)) ? is_vendors(home) || nameof(home) === :GpuOnly :
                  isdefined(method, :external_mt) && method.external_mt !== nothing ||
                  any(is_device_array, parameters) || narrow && Int32 in parameters
    name = nameof(callee.instance::Function)
    return is_specific && !startswith(String(name), '#') ? name : nothing
end

is_narrow_index(method::Method) = method.name in (:__index_Local_Linear, :__index_Group_Linear)

function vendor_calls(session::Session, kernel::Hooks.Kernel)
    haskey(session.vendor_calls, kernel.id) && return session.vendor_calls[kernel.id]
    judged, called, found = session.kernels[kernel.id], Method[], Symbol[]
    interp = interpreter_for(session, judged.request)
    for instance in (judged.frame === nothing ? MethodInstance[] : reachable_instances(judged.frame, interp))
        is_own_file(String((instance.def::Method).file)) && continue
        for match in collect_dispatch!(Dispatch([], [], []), interp.cache.by_instance[instance].call_infos).matches
            push!(called, match.method)
        end
    end
    narrow = any(is_narrow_index, called)
    for method in called
        name = vendor_specific_name(method, narrow)
        name === nothing || name in found || push!(found, name)
    end
    return session.vendor_calls[kernel.id] = found
end
