# Hooks that watch inference without changing it.

function open_frame(interp::Interpreter, state::CC.InferenceState)
    return get!(() -> OpenFrame([], []), interp.cache.open, state)
end

function open_calls(state::CC.InferenceState)
    calls = MethodInstance[]
    while state isa CC.InferenceState
        push!(calls, state.linfo)
        state = CC.frame_parent(state)
    end
    return calls
end

function CC.add_remark!(interp::Interpreter, state::CC.InferenceState, remark::Any)
    remark isa String && !startswith(remark, "[constprop]") || return nothing
    push!(open_frame(interp, state).remarks, (state.currpc, remark, open_calls(state)))
    return nothing
end

"Whether a frame was inferred for constant arguments, and so stands for one call site only."
function is_constant_propagation(result::CC.InferenceResult)
    constants = result.overridden_by_const
    return constants !== nothing && CC.any(constants)
end

function record_frame(interp::Interpreter, state::CC.InferenceState)
    (; children, remarks) = open_frame(interp, state)
    frame = Frame(state.linfo, state.result, copy(state.ssavaluetypes), copy(state.stmt_info),
                  state.bb_vartables, state.slottypes, state.bestguess, children, remarks)
    if is_constant_propagation(state.result)
        interp.cache.by_result[state.result] = frame
        return nothing
    end
    interp.cache.by_instance[state.linfo] = frame
    parent = CC.frame_parent(state)
    parent isa CC.InferenceState || return nothing
    push!(open_frame(interp, parent).children, parent.currpc => frame)
    return nothing
end

# Each release has added an argument.
let usual = only(methods(getglobal(CC, FINISH), Tuple{CC.InferenceState,Interpreter,Vararg{Any}}))
    rest = [:($(Symbol(:argument, index))::$T) for (index, T) in enumerate(fieldtypes(usual.sig)[4:end])]
    @eval function CC.$FINISH(state::CC.InferenceState, interp::Interpreter, $(rest...))
        record_frame(interp, state)
        @invoke CC.$FINISH(state::CC.InferenceState, interp::CC.AbstractInterpreter, $(rest...))
    end
end
