# KernelAbstractions 0.9's `@kernel` drops the line of a statement that it hoists or that stands
# alone, which leaves a fault there with no place in the user's file. This puts the lines back, and
# changes nothing that runs.

const PORTABLE_PACKAGE =
    Base.PkgId(Base.UUID("63c18a36-062a-441e-b654-da1e3ab1ce7c"), "KernelAbstractions")

"The line of the first macro call in `code`. Every hoisted statement has one."
function macro_line(@nospecialize(code::Any))
    code isa Expr || return nothing
    code.head === :macrocall && code.args[2] isa LineNumberNode && return code.args[2]
    for part in code.args
        line = macro_line(part)
        line === nothing || return line
    end
    return nothing
end

function with_line(@nospecialize(statement::Any))
    line = macro_line(statement)
    return line === nothing ? statement : Expr(:block, line, statement)
end

function keep_kernel_lines(portable::Module)
    isdefined(portable, :emit_gpu) && isdefined(portable, :WorkgroupLoop) || return nothing
    Loop = portable.WorkgroupLoop
    hasfield(Loop, :stmts) && hasfield(Loop, :allocations) || return nothing
    @eval function $portable.emit_gpu(loop::$Loop)
        map!(with_line, loop.allocations, loop.allocations)
        push!(loop.stmts, nothing)
        return invoke($portable.emit_gpu, Tuple{Any}, loop)
    end
    return nothing
end
