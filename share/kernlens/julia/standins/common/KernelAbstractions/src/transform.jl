# `@kernel`: from the user's definition to a function of one work item.
#
# Items outside the range must skip the user's statements but still reach every barrier. So the body
# is cut at its barriers and each stretch is guarded on its own. Allocations and uniform values go
# before a stretch's guard, and before 0.10 indices are computed again after it.

const ACTIVE = :__active_lane__
const LANE = :($CONTEXT.lane)

"""
The name of the macro that `ex` calls, or `nothing`. Before 0.10, `@kernel` does not see one that is written with its
module, as `KA.@index` is; so it counts only if `qualified`.
"""
function macro_name(ex::Any, qualified::Bool=behaves_as(v"0.10"))
    isexpr(ex, :macrocall) || return nothing
    name = ex.args[1]
    isexpr(name, :.) && return qualified ? name.args[end].value : nothing
    return name isa GlobalRef ? name.name : name
end

calls_macro(ex::Any, name::String) = macro_name(ex) === Symbol(name)
is_barrier(ex::Any) = calls_macro(ex, "@synchronize")
is_return(ex::Any) = isexpr(ex, :return)
assigned_value(ex::Any) = isexpr(ex, :(=), 2) ? ex.args[2] : nothing

function holds(test::Function, ex::Any)
    test(ex) && return true
    ex isa Expr || return false
    for part in ex.args
        holds(test, part) && return true
    end
    return false
end

"True for the statements that every item runs, whether it is in the range or not."
function is_unguarded(statement::Any)
    value = assigned_value(statement)
    return calls_macro(statement, "@uniform") || calls_macro(statement, "@private") ||
           calls_macro(value, "@uniform") || calls_macro(value, "@private") ||
           calls_macro(value, "@localmem")
end

"The statements of `block`, those of blocks directly in it included, each with its line."
function located_statements(block::Expr, line::LineNumberNode)
    found = Pair{LineNumberNode,Any}[]
    for statement in block.args
        if statement isa LineNumberNode
            line = statement
        elseif isexpr(statement, :block)
            append!(found, located_statements(statement, line))
        else
            push!(found, Pair{LineNumberNode,Any}(line, statement))
        end
    end
    return found
end

"`block` with its stretches guarded. `indices` are the `@index` assignments seen so far."
function guard_block(block::Expr, line::LineNumberNode, indices::Vector{Any})
    indices = copy(indices)
    output, stretch = Any[], Any[]
    for (line, statement) in located_statements(block, line)
        if holds(is_barrier, statement)
            end_stretch!(output, stretch, indices)
            push!(output, line, guard_within(statement, line, indices))
        elseif is_unguarded(statement)
            push!(output, line, statement)
        elseif !behaves_as(v"0.10") && calls_macro(assigned_value(statement), "@index")
            push!(indices, line, statement)
        else
            push!(stretch, line, statement)
        end
    end
    end_stretch!(output, stretch, indices)
    return Expr(:block, output...)
end

function end_stretch!(output::Vector{Any}, stretch::Vector{Any}, indices::Vector{Any})
    push!(output, Expr(:if, ACTIVE, Expr(:block, indices..., stretch...)))
    empty!(stretch)
    return nothing
end

"Guard the blocks with barriers inside a loop, a branch or a macro call."
function guard_within(ex::Any, line::LineNumberNode, indices::Vector{Any})
    holds(is_barrier, ex) || return ex
    isexpr(ex, :block) && return guard_block(ex, line, indices)
    isexpr(ex, :if) && behaves_as(v"0.10") && return guard_branches(ex, line)
    return Expr(ex.head, Any[guard_within(part, line, indices) for part in ex.args]...)
end

"From 0.10 every item tests the condition, so the branches with no barrier are guarded too."
function guard_branches(ex::Expr, line::LineNumberNode)
    branches = Any[isexpr(branch, :elseif) ? guard_branches(branch, line) : guard_block(Expr(:block, branch), line, Any[])
                   for branch in ex.args[2:end]]
    return Expr(ex.head, ex.args[1], branches...)
end

"Hand the lane to the barriers and the workgroup memory in `ex`, and mark its indices as the kernel's own."
function with_lane(ex::Any)
    ex isa Expr || return ex
    name = macro_name(ex, true)
    name === Symbol("@synchronize") && return :($__synchronize($LANE))
    parts = Any[with_lane(part) for part in ex.args]
    name === Symbol("@localmem") && length(parts) == 4 && return localmem_call(LANE, parts[3], parts[4])
    name === Symbol("@index") && push!(parts, InKernel())
    return Expr(ex.head, parts...)
end

"The call inside a method's signature, beneath any `where` and result type."
signature_call(ex::Any) = isexpr(ex, (:where, :(::))) ? signature_call(ex.args[1]) : ex

"Remove the `@Const` marks from `call`, and return the `let` bindings that replace them."
function take_const_marks!(call::Expr)
    bindings = Any[]
    for (position, argument) in enumerate(call.args)
        macro_name(argument, true) === Symbol("@Const") || continue
        macro_name(argument, false) === nothing && throw(KernlensHooks.Refusal(
            "KernelAbstractions knows `@Const` only without its module; write `@Const($(argument.args[end]))`"))
        call.args[position] = argument = argument.args[end]
        push!(bindings, :($argument = $constify($argument)))
    end
    return Expr(:block, bindings...)
end

function kernel_options(settings::Vector{Any})
    options = Dict(:cpu => true, :inbounds => false, :unsafe_indices => false)
    has_names_of(v"0.10") && (options[:generated] = false)
    for setting in settings
        assigned_value(setting) isa Bool && haskey(options, setting.args[1]) ||
            error("@kernel takes `cpu=`, `inbounds=` and `unsafe_indices=`, each true or false, " *
                  "not `$setting`")
        options[setting.args[1]] = setting.args[2]
    end
    return options
end

function item_body(body::Expr, line::LineNumberNode, options::Dict{Symbol,Bool})
    guarded = !options[:unsafe_indices]
    guarded && (body = guard_block(body, line, Any[]))
    statements = Any[with_lane(behaves_as(v"0.10") ? with_doubt(body) : body)]
    options[:inbounds] &&
        (statements = Any[Expr(:inbounds, true), statements..., Expr(:inbounds, :pop)])
    guarded && pushfirst!(statements, :($ACTIVE = $__validindex($CONTEXT)))
    return Expr(:block, statements..., Expr(:return, nothing))
end

function define_kernel(definition::Any, options::Dict{Symbol,Bool}, line::LineNumberNode)
    is_method = isexpr(definition, (:function, :(=)), 2) &&
                isexpr(signature_call(definition.args[1]), :call)
    is_method || error("@kernel needs the definition of a named function")
    signature, body = copy(definition).args
    call = signature_call(signature)
    name = call.args[1]
    options[:cpu] && !behaves_as(v"0.10") && holds(is_return, body) &&
        throw(KernlensHooks.Refusal("KernelAbstractions 0.9 permits no `return` in `$name`; put the rest under the " *
                                    "opposite condition, or write `@kernel cpu=false` if only GPUs run it"))

    # Before 0.10 the CPU's form of a kernel is cut at its barriers even with `unsafe_indices`.
    if !options[:unsafe_indices] || options[:cpu] && !behaves_as(v"0.10")
        body = without_bare_values(isexpr(body, :block) ? body : Expr(:block, body), line)
    end

    constants = take_const_marks!(call)
    call.args[1] = item_function = Symbol(:gpu_, name)
    has_keywords = length(call.args) > 1 && isexpr(call.args[2], :parameters)
    insert!(call.args, has_keywords ? 3 : 2, CONTEXT)
    scope = Expr(:let, constants, item_body(Expr(:block, body), line, options))
    if Base.get(options, :generated, false)
        scope = Expr(:if, Expr(:generated), Expr(:quote, scope), Expr(:meta, :generated_only))
    end

    facts = behaves_as(v"0.10") ? Expr[] : cpu_limits(signature, Expr(:block, body), line, options)
    holds(is_about_groups, body) && push!(facts, Expr(:meta, GROUPED))

    backend, sizes = gensym(:backend), gensym(:sizes)
    constructor = Expr(:(=), :($name($backend, $sizes...)),
                       Expr(:block, line, :($construct($item_function, $backend, $sizes...))))
    # A kernel with several methods has one constructor.
    is_first = name isa Symbol ? :(!$(Expr(:isdefined, name))) : true
    return Expr(:block, Expr(:function, signature, Expr(:block, line, facts..., scope)),
                Expr(:if, is_first, Expr(:macrocall, GlobalRef(Core, Symbol("@__doc__")), line,
                                         constructor)))
end

"""
    @kernel [cpu=false] [inbounds=true] [unsafe_indices=true] [generated=true] function f(args...) ... end

Define a kernel. `f(backend[, workgroupsize[, ndrange]])` gives the object that launches it.
"""
macro kernel(args::Any...)
    isempty(args) && error("@kernel needs the definition of a named function")
    return esc(define_kernel(args[end], kernel_options(Any[args[1:end-1]...]), __source__))
end
