# What fails on `CPU()` before 0.10, though a GPU takes it. There each stretch between barriers is a loop over the
# workgroup's items, with a scope of its own. The mark of a limit has its reason, and the name of a global that would
# lift it, if there is one.

const CPU_LIMIT = :kernlens_cpu_limit

cpu_limit(reason::String, name::Union{Symbol,Nothing}=nothing) = Expr(:meta, CPU_LIMIT, reason, QuoteNode(name))

"Call `visit(part, line)` on the parts of `ex` from the outside in, and go into those for which it gives true."
function descend(visit::Function, ex::Any, line::Int)
    visit(ex, line)::Bool && ex isa Expr || return nothing
    for part in ex.args
        part isa LineNumberNode ? (line = part.line) : descend(visit, part, line)
    end
    return nothing
end

"The names that all stretches share: those in the signature, and those that `body` binds outside its stretches."
function shared_names(signature::Expr, body::Expr)
    names = Set{Symbol}()
    descend(signature, 0) do part::Any, ::Int
        part isa Symbol && push!(names, part)
        return true
    end
    descend(body, 0) do part::Any, ::Int
        part isa Expr && is_assignment(part) && add_targets!(names, part.args[1])
        return !is_stretch(part)
    end
    return names
end

assigns(ex::Any, name::Symbol) = ex isa Expr && is_assignment(ex) && name in add_targets!(Set{Symbol}(), ex.args[1])
updates(ex::Any, name::Symbol) = assigns(ex, name) && (ex.head !== :(=) || reads(ex.args[2], name))

"The line at which `ex` reads `name` before it has given it a value, or `nothing`."
function line_of_early_read(ex::Any, name::Symbol, line::Int)
    found, settled = nothing, false
    descend(ex, line) do part::Any, here::Int
        (settled || isexpr(part, (OWN_SCOPES..., :do, :quote))) && return false
        if isexpr(part, :kw) || isexpr(part, :(=)) && assigns(part, name)
            found = line_of_early_read(part.args[2], name, here)
            settled = found !== nothing || part.head === :(=)
            return false
        end
        part === name && (found = here)
        settled = part === name || isexpr(part, (:local, :global)) && holds(==(name), part)
        return true
    end
    return found
end

function add_lost_variables!(limits::Vector{Expr}, signature::Expr, body::Expr, line::Int)
    for name in sort!(collect(setdiff(add_guarded_variables!(Set{Symbol}(), body), shared_names(signature, body))))
        # The code outside the stretches is one more scope: the conditions around barriers, and the uniform values.
        descend(body, line) do part::Any, here::Int
            part === name || is_stretch(part) || return !isexpr(part, (OWN_SCOPES..., :kw)) && !is_barrier(part)
            read = line_of_early_read(part, name, here)
            read === nothing && return false
            remedy = part === name ? "give it its value with `@uniform`" :
                     "compute it again, or keep it in `$name = @private T (1,)`"
            push!(limits, cpu_limit("`$name` has no value at line $read, since a plain variable lasts only from one " *
                                    "`@synchronize` to the next, and is not seen by `@uniform`; $remedy",
                                    holds(ex::Any -> updates(ex, name), part) ? nothing : name))
            return false
        end
    end
    return limits
end

function add_unseen_macros!(limits::Vector{Expr}, body::Expr, line::Int)
    hoisted = Base.IdSet{Any}()
    descend(body, line) do part::Any, here::Int
        is_stretch(part) && union!(hoisted, Any[assigned_value(statement) for statement in part.args[2].args])
        name = macro_name(part, true)
        if name in (Symbol("@index"), Symbol("@synchronize")) && macro_name(part) === nothing
            push!(limits, cpu_limit("`@kernel` does not know the `$name` at line $here, since it is written with " *
                                    "its module; import it, and write it alone"))
        elseif name === Symbol("@index") && !(part in hoisted)
            push!(limits, cpu_limit("the `@index` at line $here has no value; give it a statement of its own at " *
                                    "the top of the kernel, as in `i = @index(Global)`"))
        end
        return true
    end
    return limits
end

function add_changed_privates!(limits::Vector{Expr}, body::Expr, line::Int)
    names = Set{Symbol}()
    descend(body, line) do part::Any, here::Int
        declares = calls_macro(part, "@private") && isexpr(part.args[end], :(=))
        declares && add_targets!(names, part.args[end].args[1])
        for name in names
            assigns(part, name) &&
                push!(limits, cpu_limit("line $here cannot assign to `$name`, which `@private` made; for a value " *
                                        "that changes, use an element of `$name = @private T (1,)`"))
        end
        return !declares && !isexpr(part, OWN_SCOPES)
    end
    return limits
end

"The parts of `ex` that must be single values: a condition, or the operands of a range or an order."
function single_operands(ex::Any)
    isexpr(ex, (:if, :elseif, :while, :&&, :||)) && return ex.args[1:1]
    return isexpr(ex, :call) && ex.args[1] in (:(:), :<, :<=, :>, :>=) ? ex.args[2:end] : Any[]
end

"Outside the stretches a private variable holds the values of all items, and an element of a private array is a slice."
function add_uniform_privates!(limits::Vector{Expr}, body::Expr, line::Int)
    variables, arrays = Set{Symbol}(), Set{Symbol}()
    is_private(ex::Any) = ex in variables || isexpr(ex, :ref) && ex.args[1] in arrays
    descend(body, line) do part::Any, here::Int
        (is_stretch(part) || is_barrier(part) || isexpr(part, OWN_SCOPES)) && return false
        calls_macro(assigned_value(part), "@private") && add_targets!(arrays, part.args[1])
        calls_macro(part, "@private") && isexpr(part.args[end], :(=)) && add_targets!(variables, part.args[end].args[1])
        privates = filter(is_private, single_operands(part))
        # Two such collections can be compared.
        length(privates) == 1 &&
            push!(limits, cpu_limit("`$(privates[1])` is no single value at line $here, which runs once for the " *
                                    "whole workgroup; use a `@uniform` value there, not a `@private` one"))
        return true
    end
    return limits
end

"The marks of the limits that a method with this `signature` and `body` meets."
function cpu_limits(signature::Expr, body::Expr, line::LineNumberNode, options::Dict{Symbol,Bool})
    options[:cpu] || return Expr[cpu_limit("a kernel with `cpu=false` cannot be launched; remove that option")]
    limits, guarded = Expr[], guard_block(body, line, Any[])
    add_unseen_macros!(limits, guarded, line.line)
    add_changed_privates!(limits, guarded, line.line)
    add_uniform_privates!(limits, guarded, line.line)
    return add_lost_variables!(limits, signature, guarded, line.line)
end

"Throw if the method that `args` choose meets a limit."
function refuse_cpu_limits(@nospecialize(kernel::Kernel), @nospecialize(args::Tuple))
    for (home, mark) in marks(CPU_LIMIT, kernel, args)
        name = mark.args[3].value
        name !== nothing && isdefined(home, name) && continue
        throw(KernlensHooks.Refusal("on the `CPU()` of KernelAbstractions 0.9, $(mark.args[2])"))
    end
    return nothing
end
