# Getting a kernel's lowered IR from GPUCompiler, with validation off.

"The task-local key for the keywords that `cufunction` was called with."
const LAUNCH_OPTIONS = :kernlens_launch_options

"What CUDA.jl would choose for a device of this capability, worked out without a device."
function offline_config(stack::Stack, capability::VersionNumber)
    (; cuda, compiler) = stack
    support = cuda.llvm_compat()
    ptx = maximum(support.ptx)
    Params = cuda.CUDACompilerParams
    cap, params = if hasfield(Params, :sm) # from CUDA.jl 6.2
        capability, Params(; sm=cuda.SMVersion(capability), ptx)
    else
        known = maximum(filter(<=(capability), support.cap))
        known, hasfield(Params, :cap) ? Params(; cap=known, ptx) : Params() # CUDA.jl 5.0
    end
    return compiler.CompilerConfig(compiler.PTXCompilerTarget(; cap, ptx, debuginfo=true), params)
end

function compiler_config(runtime::Project)
    stack = runtime.stack
    has_driver(stack) || return offline_config(stack, runtime.capability)
    options = get(task_local_storage(), LAUNCH_OPTIONS, (;))
    return stack.cuda.compiler_config(stack.cuda.device(); options...)
end

function compile_unvalidated(compiler::Module, instance::MethodInstance, config::Any, world::UInt)
    if !hasfield(typeof(config), :validate) # before GPUCompiler 1.3
        job = compiler.CompilerJob(instance, config, world)
        return compiler.compile(:llvm, job; validate=false)
    end
    job = compiler.CompilerJob(instance, compiler.CompilerConfig(config; validate=false), world)
    # `compile` would refuse a kernel that returns a value, whose IR may hold further faults.
    compiler.prepare_job!(job)
    return compiler.emit_llvm(job)
end

"The bitcode, the kernel's name in it, and the Julia return type of each function by its name."
function lowered_ir(runtime::Project, instance::MethodInstance, world::UInt)
    (; compiler, llvm) = runtime.stack
    config = compiler_config(runtime)
    return compiler.JuliaContext() do _::Any
        ir, meta = compile_unvalidated(compiler, instance, config, world)
        return_types = Pair{String,Any}[compiler.safe_name(code.specfunc) => code.ci.rettype
                                        for code in values(meta.compiled)
                                        if code.specfunc !== nothing]
        # From 1.18 GPUCompiler brings a back end of its own, whose gaps kernlens does not know.
        pkgversion(compiler) < v"1.18" || push!(llvm.metadata(ir)["kernlens.separate_back_end"],
                                                llvm.MDNode([llvm.MDString("NVPTX")]))
        convert(Vector{UInt8}, ir), llvm.name(meta.entry), return_types
    end
end

function Probe.kernel_ir(runtime::Project, ::Request, interp::Interpreter, instance::MethodInstance)
    bitcode, entry, returns = Base.invokelatest(lowered_ir, runtime, instance, interp.world)
    # GPUCompiler's IR has bare addresses. Emitting the same code ourselves says what they point at.
    objects = Probe.describe_objects(KernlensCompiler.emit(interp, instance))
    return_types = Object([])
    for (name, T) in returns::Vector{Pair{String,Any}}
        push!(return_types.entries, name, Probe.type_text(T))
    end
    return Message(@object(ir = @object(entry, objects, return_types), lowered = true), bitcode)
end
