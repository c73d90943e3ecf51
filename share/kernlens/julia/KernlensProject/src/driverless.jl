# Without a driver a script cannot make a device array. Its definitions are still wanted, wherever
# they stand, so the statements that need the GPU are passed over.

"Whether CUDA.jl's own code threw. Every use of the GPU ends there when it has no driver."
function thrown_by_cuda(stack::Stack, backtrace::Vector)
    folder = joinpath(pkgdir(stack.cuda), "")
    return any(frame -> startswith(String(frame.file), folder), stacktrace(backtrace))
end

function assigned_names!(names::Set{Symbol}, @nospecialize(statement::Any), is_target::Bool=false)
    statement isa Symbol && is_target && push!(names, statement)
    statement isa Expr || return names
    for (index, part) in enumerate(statement.args)
        target = is_target ? statement.head === :tuple || statement.head === :(::) && index == 1 :
                 statement.head === :(=) && index == 1
        assigned_names!(names, part, target)
    end
    return names
end

# After the first such statement, others fail because they use its results.
function Probe.passes_over(runtime::Project, @nospecialize(statement::Any), backtrace::Vector)
    stack = runtime.stack
    stack !== nothing && !Base.invokelatest(has_driver, stack) || return false
    runtime.missed_driver || thrown_by_cuda(stack, backtrace) || return false
    runtime.missed_driver = true
    assigned_names!(runtime.unassigned, statement)
    return true
end

"A global whose assignment was passed over is not the user's undefined name."
Probe.lacks(runtime::Project, ::Module, name::Symbol) = name in runtime.unassigned
