# An interpreter of lowered code, for kernels that mean something else on a GPU than as ordinary
# Julia: `sqrt(-1.0)` is NaN there, `seed!` gives each thread its own sequence, and the user's own
# overrides apply. It is some hundred times slower than native code, and is used only for those.

"How to carry out calls of one signature, other than by interpreting them."
@enum Shortcut NATIVE NATIVE_MATH DEFAULT_RNG SEED GPU_ONLY

"A method to interpret."
mutable struct Script
    const code::Core.CodeInfo
    const method::Method
    const static_parameters::Core.SimpleVector
    "For each statement that calls, the `Dispatch` that it made last."
    const dispatches::Vector{Any}
end

"The plan for calls whose function and arguments have `types`."
mutable struct Dispatch
    const types::Core.SimpleVector
    const plan::Union{Shortcut,Script}
end

"By signature, for the running launch."
const PLANS = IdDict{Any,Dispatch}()

const MAX_EMULATED_DEPTH = 200
const CALL_STEPS = 10

"Base's operations that never reach a replaced function when they are applied to hardware numbers."
const ARITHMETIC = (+, -, *, /, <, <=, >, >=, ==, !=, convert, promote, muladd, ifelse, zero, one)

is_discrete(@nospecialize(T::Any)) = T <: Union{Base.BitInteger,Bool,Symbol,Type,Nothing}
is_hardware(@nospecialize(T::Any)) = is_discrete(T) || T <: Base.IEEEFloat

"Whether Base's method for `types`, a function's and its arguments', is the same on a GPU."
function is_plain_base_call(types::Core.SimpleVector)
    F, arguments = types[1], Any[types[index] for index in 2:length(types)]
    (F === typeof(getproperty) || F === typeof(Base.indexed_iterate)) && return true
    isempty(arguments) && return false
    any(f -> typeof(f) === F, ARITHMETIC) && return all(is_hardware, arguments)
    return !(arguments[1] <: Type) && F <: Union{typeof(div),typeof(rem),typeof(iterate)} &&
           all(T -> is_discrete(T) || T <: AbstractUnitRange{<:Base.BitInteger}, arguments)
end

function script_for(match::Core.MethodMatch, world::UInt)
    code = Core.Compiler.retrieve_code_info(Core.Compiler.specialize_method(match), world)
    code isa Core.CodeInfo || return nothing
    @static if VERSION >= v"1.12"
        # Otherwise a backtrace calls this code "top-level scope".
        (; linetable, edges, codelocs) = code.debuginfo
        code.debuginfo = Core.DebugInfo(match.method, linetable, edges, codelocs)
    end
    return Script(code, match.method, match.sparams, Vector{Any}(nothing, length(code.code)))
end

"Decide how to carry out calls of `signature`."
function plan_for(signature::DataType)
    world = Base.get_world_counter()
    types = signature.parameters
    types[1] === typeof(Random.default_rng) && return DEFAULT_RNG
    types[1] === typeof(Random.seed!) && length(types) <= 2 && return SEED
    overlays = Core.Compiler.OverlayMethodTable(world, method_table)
    on_gpu = Base._which(signature; method_table=overlays, world, raise=false)
    replaced = on_gpu !== nothing && is_overlay(on_gpu.method)
    replaced && on_gpu.method.file === MATH_FILE && return NATIVE_MATH
    if replaced && !is_ours(on_gpu.method)
        script = script_for(on_gpu, world)
        # An override in GPU code, such as a call to libdevice, computes what the original does.
        return script === nothing || !is_interpretable(script.code) ? NATIVE_MATH : script
    end
    match = replaced ? Base._which(signature; world, raise=false) : on_gpu
    (match === nothing || is_ours(match.method)) && return NATIVE
    is_base(match.method) && is_plain_base_call(types) && return NATIVE
    script = script_for(match, world)
    script === nothing && return NATIVE
    has_gpu_code(script.code) && return GPU_ONLY
    return is_interpretable(script.code) ? script : NATIVE
end

function is_dispatch_for(dispatch::Dispatch, call::Vector{Any})
    length(call) == length(dispatch.types) || return false
    for index in eachindex(call)
        T = dispatch.types[index]::DataType
        (call[index] isa Type ? call[index] isa T : typeof(call[index]) === T) || return false
    end
    return true
end

"The plan for `call`. `recent[site]` remembers it, since building a signature is slow."
function plan_at(recent::Vector{Any}, site::Int, call::Vector{Any})
    dispatch = recent[site]
    dispatch isa Dispatch && is_dispatch_for(dispatch, call) && return dispatch.plan
    signature = signature_of(call)::DataType
    haskey(PLANS, signature) || (PLANS[signature] = Dispatch(signature.parameters, plan_for(signature)))
    return (recent[site] = PLANS[signature]).plan
end

"`call[1](call[2:end]...)`, without the cost of splatting."
function call_natively(call::Vector{Any})
    return GC.@preserve call ccall(:jl_apply_generic, Any, (Any, Ptr{Any}, UInt32), call[1],
                                   pointer(call, 2), length(call) - 1)
end

"Call a mathematical function as libdevice would: outside its domain the result is NaN."
function call_math(call::Vector{Any})
    try
        return call_natively(call)
    catch exception
        index = findfirst(argument -> argument isa AbstractFloat, call)
        (exception isa DomainError && index !== nothing) || rethrow()
        nan = oftype(call[index], NaN)
        return call[1] in (sincos, sincospi, FastMath.sincos_fast) ? (nan, nan) : nan
    end
end

"Call `call[1]` on the rest of `call`. `inbounds` elides its bounds checks."
function emulate(call::Vector{Any}, inbounds::Bool, recent::Vector{Any}, site::Int)
    if call[1] === Core._apply_iterate
        spread = Any[call[3]]
        for index in 4:length(call)
            values = call[index] isa Tuple ? call[index] : (call[index]...,)
            for field in 1:nfields(values)
                push!(spread, getfield(values, field))
            end
        end
        return emulate(spread, inbounds, recent, site)
    end
    spend(CALL_STEPS)
    plan = call[1] isa Core.Builtin ? NATIVE : plan_at(recent, site, call)
    plan isa Script && return interpret(plan, call, inbounds)
    plan === NATIVE && return call_natively(call)
    plan === NATIVE_MATH && return call_math(call)
    plan === DEFAULT_RNG && return DeviceRNG()
    plan === SEED && return Random.seed!(DeviceRNG(), length(call) == 1 ? clock(UInt32) : call[2])
    throw(Skip("it contains its own GPU instructions, which the CPU cannot run"))
end

"A call that is being interpreted."
mutable struct Activation
    const script::Script
    const slots::Vector{Any}
    const values::Vector{Any}
    const inbounds::Bool
    statement::Int
end

function Activation(script::Script, call::Vector{Any}, inbounds::Bool)
    slots = Vector{Any}(undef, length(script.code.slotflags))
    fixed = script.method.nargs - script.method.isva
    copyto!(slots, 1, call, 1, fixed)
    script.method.isva && (slots[fixed + 1] = call_natively(pushfirst!(call[fixed+1:end], tuple)))
    return Activation(script, slots, Vector{Any}(undef, length(script.code.code)), inbounds, 1)
end

"Whether the running statement is under `@inbounds`, its own or one that was passed down."
function is_inbounds(frame::Activation)
    code = frame.script.code
    return isodd(code.ssaflags[frame.statement]) || (frame.inbounds && code.propagate_inbounds)
end

function evaluate(frame::Activation, @nospecialize(node::Any))
    node isa Core.SSAValue && return frame.values[node.id]
    node isa Core.SlotNumber && return frame.slots[node.id]
    node isa GlobalRef && return getglobal(node.mod, node.name)
    node isa QuoteNode && return node.value
    node isa Expr || return node
    head, operands = node.head, node.args
    head === :call || !(head in ANNOTATIONS) || return nothing
    head === :boundscheck && return !frame.inbounds
    head === :static_parameter && return frame.script.static_parameters[operands[1]::Int]
    head === :(=) &&
        return frame.slots[(operands[1]::Core.SlotNumber).id] = evaluate(frame, operands[2])
    head === :isdefined && return isassigned(frame.slots, (operands[1]::Core.SlotNumber).id)
    values = Vector{Any}(undef, length(operands))
    for index in eachindex(operands)
        values[index] = evaluate(frame, operands[index])
    end
    head === :call &&
        return emulate(values, is_inbounds(frame), frame.script.dispatches, frame.statement)
    T = popfirst!(values)
    head === :splatnew && return ccall(:jl_new_structt, Any, (Any, Any), T, values[1])
    return ccall(:jl_new_structv, Any, (Any, Ptr{Any}, UInt32), T, values, length(values))
end

function interpret(script::Script, call::Vector{Any}, inbounds::Bool)
    frame = Activation(script, call, inbounds)
    stack = this_thread().activations
    length(push!(stack, frame)) > MAX_EMULATED_DEPTH && throw(StackOverflowError())
    while true
        node = script.code.code[frame.statement]
        next = frame.statement + 1
        if node isa Core.ReturnNode
            result = evaluate(frame, node.val)
            pop!(stack)
            return result
        elseif node isa Core.GotoNode
            spend(ACCESS_STEPS)
            next = node.label
        elseif node isa Core.GotoIfNot
            evaluate(frame, node.cond)::Bool || (next = node.dest)
        else
            frame.values[frame.statement] = evaluate(frame, node)
        end
        frame.statement = next
    end
end

"Where `thread` is in the interpreted code, as a backtrace."
function emulated_backtrace(thread::Thread)
    trace = KernlensHooks.Backtrace()
    for index in length(thread.activations):-1:1
        frame = thread.activations[index]::Activation
        push!(trace, Base.InterpreterIP(frame.script.code, frame.statement - 1,
                                        frame.script.method.module))
    end
    return trace
end

"What each thread does when it is emulated: call `values[1]` on the other values."
struct EmulatedCall
    values::Vector{Any}
    dispatches::Vector{Any}
end

EmulatedCall(values::Vector{Any}) = EmulatedCall(values, Any[nothing])

function (call::EmulatedCall)()
    empty!(this_thread().activations)
    emulate(call.values, false, call.dispatches, 1)
    return nothing
end
