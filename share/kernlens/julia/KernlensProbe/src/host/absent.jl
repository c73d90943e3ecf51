# What stands in for a name of a missing package, and for every value that would have come from one.

struct Absent
    "The name, or else what was passed over, as the user wrote it."
    name::String
    "The missing packages that it could come from."
    packages::Vector{String}
end

name_of(value::Absent) = getfield(value, :name)
packages_of(value::Absent) = getfield(value, :packages)

"What the script would have read from standard input."
const ABSENT_INPUT = Absent("", String[])

function describe_absent(value::Absent)
    return @object(name = name_of(value), packages = packages_of(value), input = value === ABSENT_INPUT)
end

"Whether `T` is, or has among its parameters, the type of absent values."
function mentions_absent(@nospecialize(T::Any))
    T isa Union && return mentions_absent(T.a) || mentions_absent(T.b)
    T isa DataType || return false
    return T === Absent || any(mentions_absent, Any[T.parameters...])
end

"The absent value that `x` is or holds, if any."
function absent_in(@nospecialize(x::Any))
    x isa Absent && return x
    if x isa Tuple || x isa NamedTuple
        for index in 1:nfields(x)
            found = absent_in(getfield(x, index))
            found === nothing || return found
        end
    end
    return mentions_absent(typeof(x)) ? Absent("", String[]) : nothing
end

"Functions that only show progress through their first argument."
const PROGRESS_WRAPPERS = names_of("ProgressBar tqdm progress track")
"Functions that call a block once for each item of their last argument."
const FRAME_RECORDERS = names_of("record Record record_loop progress_map progress_foreach")

# The result of a call is as absent as its function.
function (callee::Absent)(@nospecialize(arguments::Any...); options...)
    isempty(arguments) && return callee
    name = Symbol(last(split(name_of(callee), '.')))
    name in PROGRESS_WRAPPERS && arguments[1] isa AbstractArray && return arguments[1]
    session = Hooks.OBSERVER[]::Session
    Base.invoke_in_world(session.world, report_absent_call, session, callee, Any[arguments...])
    return callee
end

"Call `callee(block, arguments...)`, as a `do` block does. An absent one just runs the block."
function call_with_block(@nospecialize(block::Function), @nospecialize(callee::Any),
                         @nospecialize(arguments::Any...); options...)
    callee isa Absent || return callee(block, arguments...; options...)
    callee(arguments...)
    count = Int(first(methods(block)).nargs) - 1
    records = Symbol(last(split(name_of(callee), '.'))) in FRAME_RECORDERS
    if count == 1 && records && !isempty(arguments) && arguments[end] isa AbstractArray
        # The block runs once for each frame, so the loop is its first line's.
        method = first(methods(block))
        loop = Hooks.Loop(; line=LineNumberNode(Int(method.line), method.file))
        for item in Hooks.paced(arguments[end], loop)
            block(item)
        end
        return callee
    end
    result = block(fill(callee, count)...)
    return count == 0 ? result : callee
end

function is_on_device(@nospecialize(x::Any))
    T = x isa Union{SubArray,Base.ReshapedArray} ? typeof(parent(x)) : typeof(x)
    return haskey(GPU_ARRAYS, nameof(T)) || nameof(T) in PORTABLE_BACKENDS
end

methods_of(@nospecialize(f::Function)) = Base.invokelatest(methods, f).ms::Vector{Method}

describe_definition(method::Method) = @object(file = method.file, line = method.line)

"Report a call that could have launched kernels, or written to an array."
function report_absent_call(session::Session, callee::Absent, arguments::Vector{Any})
    session.passed_over = true
    on_device = any(is_on_device, arguments)
    writes = endswith(name_of(callee), '!') && !(arguments[1] isa Absent) &&
             any(argument::Any -> argument isa DenseArray, arguments)
    functions = Any[]
    for argument in arguments, method in (argument isa Function ? methods_of(argument) : Method[])
        is_user_file(method.file) && push!(functions, describe_definition(method))
    end
    on_device || writes || !isempty(functions) || return nothing
    follow_once(session, :absent_call) do
        @object(absent = describe_absent(callee), on_device, writes, functions)
    end
    return nothing
end

const HAS_ABSENT_METHODS = Ref(false)

"""
Let absent values pass through the operations that scripts apply to times and figures. New methods
of Base's functions invalidate compiled code, so they are added only once a package is missing.
"""
function add_absent_methods()
    HAS_ABSENT_METHODS[] && return nothing
    HAS_ABSENT_METHODS[] = true
    scope = Module(:AbsentMethods)
    Core.eval(scope, quote
        const Absent, name_of, packages_of = $Absent, $name_of, $packages_of
        Base.getproperty(a::Absent, name::Symbol) =
            Absent(string(name_of(a), '.', name), packages_of(a))
        Base.setproperty!(a::Absent, ::Symbol, value::Any) = value
        Base.getindex(a::Absent, ::Any...) = a
        Base.setindex!(a::Absent, ::Any, ::Any...) = a
        Base.indexed_iterate(a::Absent, index::Int, ::Any=1) = (a, index + 1)
        Base.show(io::IO, ::Absent) = print(io, "?")
        Base.Broadcast.broadcastable(a::Absent) = Ref(a)
        Base.Broadcast.broadcasted(a::Absent, ::Any...) = a
        Base.Broadcast.dotview(a::Absent, ::Any...) = a
        Base.Broadcast.materialize!(a::Absent, ::Any) = a
    end)
    for f in (:+, :-, :*, :/, :^, :<, :<=, :(==), :min, :max)
        Core.eval(scope, :(Base.$f(a::Absent, ::Union{Absent,Number}) = a))
        Core.eval(scope, :(Base.$f(::Number, a::Absent) = a))
    end
    for f in (:-, :minimum, :maximum, :time, :round, :length, :size, :run, :push!, :close)
        Core.eval(scope, :(Base.$f(a::Absent, ::Vararg{Nothing}; options...) = a))
    end
    return nothing
end

"The missing packages whose exports are visible in `mod`."
missing_exporters(session::Session, mod::Module) = get(session.exporters, mod, String[])

"What `name` stands for in `mod` if a missing package has to provide it, or `nothing`."
function absent_name(session::Session, mod::Module, name::Symbol)
    isempty(session.missing) && return nothing
    ref = GlobalRef(mod, name)
    if is_defined(ref)
        value = global_value(ref)
        return value isa Absent ? value : nothing
    end
    packages = missing_exporters(session, mod)
    isempty(packages) || lacks(session, mod, name) || return Absent(String(name), packages)
    return nothing
end

"Add what a kernel would need from code that was passed over, if its source has `node`."
function add_needs!(needs::Vector{Any}, session::Session, @nospecialize(node::Any))
    if node isa Expr
        for part in node.args
            add_needs!(needs, session, part)
        end
    elseif node isa Union{Core.ReturnNode,Core.GotoIfNot,QuoteNode}
        isdefined(node, 1) && add_needs!(needs, session, getfield(node, 1))
    elseif node isa Absent
        push!(needs, append!(describe_absent(node), @object(undefined = false)))
    elseif node isa Site
        push!(needs, @object(name = "", packages = String[], undefined = false))
    elseif node isa GlobalRef
        undefined = !is_defined(node)
        value = undefined ? absent_name(session, node.mod, node.name) : global_value(node)
        is_lost = undefined && session.lost_globals && node.name in session.survey.bound
        if is_lost || node.name in session.incomplete
            push!(needs, @object(name = node.name, packages = String[], undefined = false))
        elseif value isa Absent
            push!(needs, @object(name = node.name, packages = packages_of(value), undefined))
        end
    end
    return needs
end

"The user's methods among `instances`."
function user_methods(instances::Vector{MethodInstance})
    found = Method[]
    for instance in instances
        method = instance.def
        method isa Method && is_user_file(method.file) && !(method in found) && push!(found, method)
    end
    return found
end

"Add the name that the runtime lacks and that `frame` uses. A use by the user's code comes first."
function add_lacking!(needs::Vector{Any}, session::Session, interp::Interpreter, frame::Frame)
    need(name::Symbol, location::Any) = @object(name, packages = String[], lacking = true, location)
    method = frame.instance.def::Method
    method.module === Hooks && method.name === :lack &&
        push!(needs, need(Hooks.lacking_name(parameters_of(frame.instance.specTypes)[2]()), nothing))
    is_library_file(String(method.file)) && return nothing
    for (index, type) in enumerate(frame.statement_types)
        name = type isa Core.Const && type.val isa Hooks.Lacking ? Hooks.lacking_name(type.val) :
               lacking_field(frame, interp, index)
        name === nothing && continue
        source = CC.retrieve_code_info(frame.instance, interp.world)::CodeInfo
        pushfirst!(needs, need(name, user_line(statement_nodes(Reader(session, interp, frame, source, Any[]), index))))
        break
    end
    return nothing
end

"What the kernel of `request`, whose inference met `instances`, needs from what was passed over."
function kernel_needs(session::Session, request::Request, instances::Vector{MethodInstance})
    needs, interp = Any[], interpreter_for(session, request)
    for instance in instances
        add_lacking!(needs, session, interp, interp.cache.by_instance[instance])
    end
    if mentions_absent(request.signature) || Symbol(request.name) in session.incomplete
        push!(needs, @object(name = "", packages = session.missing, undefined = false))
    end
    for method in user_methods(instances)
        isdefined(method, :source) || continue
        for node in Base.uncompressed_ir(method).code
            add_needs!(needs, session, node)
        end
    end
    return needs
end
