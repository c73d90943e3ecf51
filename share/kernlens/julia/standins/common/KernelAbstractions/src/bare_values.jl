# Where `@kernel` cuts a loop or a branch at its barriers, it fails on a block that holds only a name or a literal. The
# condition of an `elseif` is such a block. Early sources of 0.10 fail too, and what its releases do is not known.

"The first such value in the statements of `body` that hold a barrier, with its line; or `nothing`."
function bare_value(body::Expr, line::LineNumberNode)
    for (line, statement) in located_statements(body, line)
        holds(is_barrier, statement) || continue
        found = bare_value_within(statement, line)
        found === nothing || return found
    end
    return nothing
end

function bare_value_within(ex::Any, line::LineNumberNode)
    ex isa Expr || return nothing
    if isexpr(ex, :block)
        statements = located_statements(ex, line)
        # A block with no line in it, as a macro may make one, is dissolved beforehand.
        length(statements) == 1 && length(ex.args) > 1 && !(statements[1].second isa Expr) && return statements[1]
        holds(is_barrier, ex) && return bare_value(ex, line)
    end
    for part in ex.args
        found = bare_value_within(part, line)
        found === nothing || return found
    end
    return nothing
end

"`body`, unless it has such a value. Then 0.9 refuses it, and 0.10 gets a body that is not judged."
function without_bare_values(body::Expr, line::LineNumberNode)
    found = bare_value(body, line)
    found === nothing && return body
    line, value = found
    behaves_as(v"0.10") || throw(KernlensHooks.Refusal(
        "KernelAbstractions 0.9 cannot expand a branch or loop with `@synchronize` in which `$value`, at line " *
        "$(line.line), is a whole block or `elseif` condition; write `identity($value)`"))
    feature = Symbol("@synchronize in a branch or loop where $value is a whole block or elseif condition")
    return Expr(:block, Expr(:call, KernlensHooks.lack, Val(feature)), body)
end
