# Inferring a kernel, and having kernlens judge it.

function interpreter_for(session::Session, request::Request)
    cache = get!(Cache, session.caches, (request.method_table, request.always_inline))
    return Interpreter(request.method_table, cache; request.always_inline)
end

argument_types(request::Request) = Any[T for T in Base.unwrap_unionall(request.signature).parameters]

function call_text(request::Request)
    hidden = request.origin === :kernelabstractions ? 2 : 1
    shown = String[type_text(T) for T in argument_types(request)[min(hidden, end)+1:end]]
    return string(request.name, '(', join(shown, ", "), ')')
end

"The facts that need no code generation: include/kernlens/Model/KernelFacts.h describes them."
function describe_kernel(session::Session, request::Request, interp::Interpreter,
                         instance::Union{Nothing,MethodInstance}, frame::Union{Nothing,Frame})
    types = argument_types(request)
    method = instance === nothing ? nothing : instance.def::Method
    facts = @object(id = length(session.kernels) + 1, name = request.name, origin = request.origin,
                    signature = call_text(request), arguments = describe_arguments(types, method, interp.world))
    method === nothing && return append!(facts, @object(candidates = closest_methods(types, interp.world)))
    unbound = Symbol[value.name for value in instance.sparam_vals if value isa TypeVar]
    append!(facts, @object(method = describe_method(method), unbound))
    frame === nothing && return append!(facts, @object(generator = generator_failure(instance, interp.world)))
    return append!(facts, @object(root = frame_id(session, frame, interp), returns = describe_type(frame.return_type)))
end

function judge(session::Session, request::Request)
    key = (request.signature, request.always_inline, request.fastmath)
    previous = get(session.latest, key, nothing)
    previous !== nothing && previous.world == Base.get_world_counter() && return previous.kernel

    previous === nothing && pause(session, :compiling, @object(name = request.name, signature = call_text(request)))
    interp = interpreter_for(session, request)
    instance = KernlensCompiler.method_instance(request.signature, interp.world)
    frame = instance === nothing ? nothing : KernlensCompiler.infer(interp, instance)
    # Inference makes a new frame only if a definition has changed what the kernel runs.
    if previous !== nothing && previous.frame === frame
        session.latest[key] = Judged(request, previous.kernel, interp.world, frame)
        return previous.kernel
    end

    ir = Message(@object())
    if frame !== nothing
        ir = try
            kernel_ir(session.runtime, request, interp, instance)::Message
        catch exception
            Message(@object(failure = first_line(describe_exception(exception))))
        end
        frame = interp.cache.by_instance[instance]
    end
    facts = append!(describe_kernel(session, request, interp, instance, frame), ir.body)
    id = length(push!(session.kernels, Judged(request, Hooks.Kernel(0, false), interp.world, frame)))
    valid = pause(session, :kernel, facts, ir.payload) == ["valid"]
    instances = valid && frame !== nothing ? reachable_instances(frame, interp) : MethodInstance[]
    kernel = Hooks.Kernel(id, valid, instances)
    session.kernels[id] = session.latest[key] = Judged(request, kernel, interp.world, frame)
    return kernel
end

"Report an array operation that has no usable element type, with the call that computes an element."
function report_refusal(session::Session, request::Request, @nospecialize(result::Type))
    interp = interpreter_for(session, request)
    instance = KernlensCompiler.method_instance(request.signature, interp.world)
    frame = instance === nothing ? nothing : KernlensCompiler.infer(interp, instance)
    facts = describe_kernel(session, request, interp, instance, frame)
    pause(session, :refusal, append!(facts, @object(element = describe_type(result))))
    return nothing
end

"Evaluate in the script's module; names that it lacks are looked up in the runtime's."
function evaluate_declared(session::Session, @nospecialize(expression::Any))
    device = device_module(session.runtime)
    qualify(node::Any) =
        node isa Expr ? Expr(node.head, map(qualify, node.args)...) :
        node isa Symbol && !is_defined(GlobalRef(session.main, node)) && is_defined(GlobalRef(device, node)) ?
        GlobalRef(device, node) : node
    return Core.eval(session.main, qualify(expression))
end

"""
The type that a kernel receives for a declared one. Users may write the host's `CuVector{Float32}`,
and leave out a device array's address space.
"""
function device_type(session::Session, @nospecialize(T::Any))
    T isa Type || error("$(value_text(T)) is not a type")
    body = Base.unwrap_unionall(T)
    if body isa DataType && body.name.name in (:CuArray, :CuDeviceArray) && !isconcretetype(T) ||
       body isa DataType && body.name.name === :CuArray
        element, dimensions = body.parameters
        global_space = 1
        array = global_value(GlobalRef(device_module(session.runtime), :CuDeviceArray))
        element isa Type && dimensions isa Int && return array{element,dimensions,global_space}
    end
    is_exact(T) || error("$(type_text(T)) is not a concrete type")
    return T
end

"Judge a call written as `f(T, U)`, `f(::T, ::U)` or `f(x::T, y::U)`."
function judge_declared(session::Session, declaration::String)
    call = Meta.parse(declaration; raise=false)
    Meta.isexpr(call, :call) || error("expected a call such as f(CuDeviceVector{Float32}, Int)")
    f = evaluate_declared(session, call.args[1])
    types = collect_any(call.args[2:end]) do argument::Any
        device_type(session, evaluate_declared(session, Meta.isexpr(argument, :(::)) ? argument.args[end] : argument))
    end
    return judge(session, Request(; signature=Tuple{Core.Typeof(f),types...}, name=value_text(f), origin=:declared,
                                  method_table=device_method_table(session.runtime)))
end
