# One frame of inference as data: include/kernlens/Model/Inference.h describes the fields.

"A frame with its unoptimised source, and the variables' types at the statement being read."
struct Reader
    session::Session
    interp::Interpreter
    frame::Frame
    source::CodeInfo
    slots::Vector{Any}
end

"The id by which kernlens asks for a frame. It is given out on first use."
function frame_id(session::Session, frame::Frame, interp::Interpreter)
    return get!(session.frame_ids, frame) do
        push!(session.frames, (frame, interp))
        length(session.frames)
    end
end

function statement_type(frame::Frame, index::Int)
    element = frame.statement_types[index]
    return element === CC.NOT_FOUND ? Union{} : element
end

function operand_type(reader::Reader, @nospecialize(node::Any))
    node isa Core.SSAValue && return statement_type(reader.frame, node.id)
    node isa Core.SlotNumber && return reader.slots[node.id]
    node isa GlobalRef && return global_type(node)
    if Meta.isexpr(node, :static_parameter)
        value = reader.frame.instance.sparam_vals[node.args[1]]
        return value isa TypeVar ? Any : Core.Const(value)
    end
    Meta.isexpr(node, :boundscheck) && return Bool
    node isa Expr && return Any
    return Core.Const(node isa QuoteNode ? node.value : node)
end

function describe_operand(reader::Reader, @nospecialize(node::Any))
    element = operand_type(reader, node)
    type = describe_type(element)
    node isa Core.SSAValue && return @object(kind = :value, index = node.id - 1, type)
    if node isa Core.SlotNumber
        return @object(kind = :variable, index = node.id - 1, type,
                       text = variable_name(reader.source.slotnames[node.id]))
    elseif node isa GlobalRef
        binding = if !is_defined(node)
            :undefined
        elseif element isa Core.Const
            :constant
        else
            :variable
        end
        return @object(kind = :global, text = node.name, mod = module_name(node.mod), binding, type)
    end
    text = element isa Core.Const ? value_text(element.val) : ""
    return @object(kind = :literal, text, type)
end

"The global that `M.name` reads, or `nothing` if the call is anything else."
function qualified_global(reader::Reader, arguments::Vector{Any})
    length(arguments) == 3 || return nothing
    f, mod, name = (known_value(operand_type(reader, argument)) for argument in arguments)
    if f === nothing || mod === nothing || name === nothing
        return nothing
    end
    is_read = f.value === getproperty || f.value === getglobal || f.value === getfield
    if is_read && mod.value isa Module && name.value isa Symbol
        return GlobalRef(mod.value, name.value)
    end
    return nothing
end

"The name of the C function that a `ccall` targets; empty if it is not written out."
function foreign_name(reader::Reader, @nospecialize(target::Any))
    target isa Core.SSAValue && return foreign_name(reader, reader.source.code[target.id])
    target isa QuoteNode && return foreign_name(reader, target.value)
    target isa Tuple && return foreign_name(reader, target[1])
    if Meta.isexpr(target, :call) && length(target.args) > 1
        return foreign_name(reader, target.args[2])
    end
    return target isa Union{Symbol,String} ? String(target) : ""
end

"The kind, operands and further facts of a statement without its assignment."
function classify(reader::Reader, @nospecialize(node::Any), index::Int)
    node isa Core.GotoNode && return :jump, Any[], @object(target = node.label - 1)
    node isa Core.GotoIfNot && return :branch, Any[node.cond], @object(target = node.dest - 1)
    if node isa Core.ReturnNode
        returned = isdefined(node, :val) ? Any[node.val] : Any[]
        return :return, returned, @object()
    end
    node isa Core.NewvarNode && return :other, Any[node.slot], @object(callee = :newvar)
    @static if isdefined(Core, :EnterNode)
        node isa Core.EnterNode && return :try, Any[], @object(target = node.catch_dest - 1)
    end
    if !(node isa Expr) || node.head === :static_parameter
        return :read, Any[node], @object()
    end
    node.head === :enter && return :try, Any[], @object(target = node.args[1] - 1)
    node.head in (:new, :splatnew) && return :new, node.args, @object()
    if node.head === :foreigncall
        return :foreigncall, node.args[6:end], @object(callee = foreign_name(reader, node.args[1]))
    end
    node.head === :call || return :other, Any[], @object(callee = node.head)
    ref = qualified_global(reader, node.args)
    ref === nothing || return :read, Any[ref], @object()
    types = Any[operand_type(reader, argument) for argument in node.args]
    return :call, node.args, describe_call(reader, types, index)
end

"A statement's line, followed by its lines in the macros that produced it."
function statement_nodes(reader::Reader, index::Int)
    return @static if hasfield(CodeInfo, :debuginfo)
        Base.IRShow.buildLineInfoNode(reader.source.debuginfo, reader.frame.instance, index)
    else
        scopes, entry = Core.LineInfoNode[], reader.source.codelocs[index]
        while entry > 0
            pushfirst!(scopes, reader.source.linetable[entry])
            entry = scopes[1].inlined_at
        end
        scopes
    end
end

describe_node(node::Any) = @object(file = node.file, line = node.line)

function user_line(nodes::Vector)
    user = findlast(node::Any -> node.line > 0 && is_user_file(node.file), nodes)
    return user === nothing ? nothing : describe_node(nodes[user])
end

"The index of the variable that a statement assigns, or `nothing`."
function assigned_slot(@nospecialize(node::Any))
    target = node isa Expr && node.head === :(=) ? node.args[1] : nothing
    return target isa Core.SlotNumber ? target.id : nothing
end

function describe_statement(reader::Reader, index::Int)
    node, assigns = reader.source.code[index], nothing
    element = statement_type(reader.frame, index)
    if Meta.isexpr(node, :(=))
        target, node = node.args
        if target isa Core.SlotNumber
            assigns = target.id - 1
        else
            # Julia 1.10 assigns to a global with "=", and 1.12 with this call.
            node = Expr(:call, setglobal!, target.mod, QuoteNode(target.name), node)
        end
    end
    kind, arguments, facts = classify(reader, node, index)
    operands = Any[describe_operand(reader, argument) for argument in arguments::Vector{Any}]
    if assigns !== nothing
        reader.slots[assigns+1] = element
    end
    nodes = statement_nodes(reader, index)
    append!(facts, @object(lines = collect_any(describe_node, nodes), user_line = user_line(nodes)))
    return append!(facts, @object(kind, assigns, operands, type = describe_type(element),
                                  reached = reader.frame.statement_types[index] !== CC.NOT_FOUND))
end

function describe_frame(session::Session, frame::Frame, interp::Interpreter)
    method = frame.instance.def::Method
    source = CC.retrieve_code_info(frame.instance, interp.world)::CodeInfo
    reader = Reader(session, interp, frame, source, Any[Union{} for _ in source.slotnames])
    overall = Any[slot <= method.nargs ? frame.slot_types[slot] : Union{}
                  for slot in eachindex(reader.slots)]
    statements = Any[]
    for (block, state) in zip(CC.compute_basic_blocks(source.code).blocks, frame.block_states)
        for slot in eachindex(reader.slots)
            reader.slots[slot] = state === nothing ? Union{} : state[slot].typ
        end
        for index in block.stmts.start:block.stmts.stop
            push!(statements, describe_statement(reader, index))
            slot = assigned_slot(source.code[index])
            slot === nothing && continue
            overall[slot] = CC.tmerge(plain_type(overall[slot]), plain_type(reader.slots[slot]))
        end
    end
    variables = collect_any(eachindex(overall)) do slot::Int
        @object(name = variable_name(source.slotnames[slot]), type = describe_type(overall[slot]))
    end
    return @object(method = describe_method(method), variables, argument_count = method.nargs,
                   variadic = method.isva, returns = describe_type(frame.return_type), statements,
                   specialized = KernlensCompiler.is_constant_propagation(frame.result))
end

function answer(::Val{:frame}, session::Session, words::Vector{String})
    return describe_frame(session, session.frames[parse(Int, words[1])]...)
end
