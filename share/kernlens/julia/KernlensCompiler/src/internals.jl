# What this Julia's compiler offers. The file needs nothing else, so `doctor` runs it by itself.

const CC = Core.Compiler

"Whether Julia's runtime has this C function."
function has_symbol(name::Symbol)
    return any((cglobal(:jl_libjulia_handle, Ptr{Cvoid}),
                cglobal(:jl_libjulia_internal_handle, Ptr{Cvoid}))) do library::Ptr
        Libc.Libdl.dlsym(unsafe_load(library), name; throw_error=false) !== nothing
    end
end

"Code instances hang off their method instance, and are told apart by an owner. From Julia 1.11."
const INTEGRATED_CACHE = hasfield(Core.CodeInstance, :owner)

"Code generation is given its sources, and keeps objects in named globals. From Julia 1.12."
const TAKES_SOURCES = has_symbol(:jl_emit_native)

"The function in which inference ends a frame."
const FINISH = isdefined(CC, :finishinfer!) ? :finishinfer! : :finish

"What kernlens needs of the compiler, and this one lacks."
function lacking_internals()
    symbols = [:jl_get_llvm_module, :jl_get_function_id, :jl_get_llvm_function, :jl_code_for_staged,
               TAKES_SOURCES ? :jl_get_llvm_gvs : :jl_create_native]
    names = [FINISH, :OverlayMethodTable, :CachedMethodTable, :MethodCallResult, :add_remark!, :frame_parent,
             :concrete_eval_eligible, :specialize_method, :_findsup, :may_invoke_generator,
             (TAKES_SOURCES ? (:SOURCE_MODE_NOT_REQUIRED, :get_ci_mi, :use_const_api, :codeinfo_for_const) :
              (:typeinf_ext_toplevel,))...]
    fields = [:linfo, :result, :ssavaluetypes, :stmt_info, :bb_vartables, :slottypes, :bestguess, :currpc]
    return Symbol[filter(!has_symbol, symbols); filter(name::Symbol -> !isdefined(CC, name), names);
                  setdiff(fields, fieldnames(CC.InferenceState));
                  setdiff([:overridden_by_const], fieldnames(CC.InferenceResult))]
end

unfit(reason::String) = error("kernlens cannot work with Julia $VERSION: $reason; choose another with --julia")

let lacking = lacking_internals()
    isempty(lacking) || unfit("its compiler lacks " * join(lacking, ", ", " and "))
end
