# Looks at lowered code to decide whether a kernel can run as ordinary Julia.

is_overlay(method::Method) = isdefined(method, :external_mt) && method.external_mt !== nothing
is_ours(method::Method) = Base.moduleroot(method.module) === KernlensDevice
is_base(method::Method) = Base.moduleroot(method.module) in (Base, Core)

"Expressions of lowered code that do nothing when they run."
const ANNOTATIONS = (:meta, :inbounds, :inline, :noinline, :loopinfo, :aliasscope, :popaliasscope,
                     :gc_preserve_begin, :gc_preserve_end, :code_coverage_effect)

"Whether `predicate` holds for `node` or anything inside it."
function mentions(predicate::Function, @nospecialize(node::Any))
    predicate(node) && return true
    node isa QuoteNode && return mentions(predicate, node.value)
    parts = node isa Expr ? node.args : node isa Tuple{String,String} ? Any[node[1]] :
            node isa Core.CodeInfo ? node.code : return false
    for part in parts
        mentions(predicate, part) && return true
    end
    return false
end

function is_llvmcall(@nospecialize(node::Any))
    return node === :llvmcall || node === Base.llvmcall || node isa GlobalRef && node.name === :llvmcall
end

"Whether `node` names what only NVIDIA's compiler knows. Julia's own would abort on it."
function names_gpu_code(@nospecialize(node::Any))
    node isa Union{String,Symbol} || return false
    return occursin(r"llvm\.nvvm\.|__nv_|^extern |\basm\b.*\"|\bvprintf\b|addrspace\([34]\) global",
                    String(node))
end

has_gpu_code(code::Core.CodeInfo) = mentions(is_llvmcall, code) && mentions(names_gpu_code, code)

function is_beyond_interpreter(@nospecialize(node::Any))
    node isa GlobalRef && node.name === :cglobal && return true
    node isa Expr || return is_llvmcall(node) || nameof(typeof(node)) === :EnterNode
    node.head === :isdefined && return !(node.args[1] isa Core.SlotNumber)
    return !(node.head in (:call, :(=), :new, :splatnew, :static_parameter, :boundscheck)) &&
           !(node.head in ANNOTATIONS)
end

is_interpretable(code::Core.CodeInfo) = !mentions(is_beyond_interpreter, code)

"Whether running `instance` as ordinary Julia would not do what the GPU does."
function differs_on_gpu(instance::Core.MethodInstance)
    method = instance.def
    method isa Method || return false
    is_ours(method) && return method.sig <: Tuple{typeof(set_counter),Vararg}
    is_base(method) && return false
    # Running the generators of whole packages again would take too long.
    isdefined(method, :generator) && pathof(Base.moduleroot(method.module)) !== nothing &&
        return false
    code = Core.Compiler.retrieve_code_info(instance, Base.get_world_counter())
    code isa Core.CodeInfo || return false
    return is_overlay(method) ? is_interpretable(code) : has_gpu_code(code)
end

"By the list of instances, which stands for its kernel."
const EMULATED_KERNELS = IdDict{Vector{Core.MethodInstance},Bool}()

function needs_emulation(kernel::KernlensHooks.Kernel)
    isempty(kernel.instances) && return false
    return get!(() -> any(differs_on_gpu, kernel.instances), EMULATED_KERNELS, kernel.instances)
end
