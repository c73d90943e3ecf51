# The fields and type parameters that a stand-in's type lacks, and that the real one may have.

"Whether `T` is a type of the built-in runtime."
function is_stand_in(@nospecialize(T::Any))
    T isa DataType || return false
    root = Base.moduleroot(T.name.module)
    path = root === Main || root === Base || root === Core ? nothing : pathof(root)
    return path !== nothing && is_own_file(path) && !(String(nameof(root)) in SCAFFOLDING)
end

# A named function has no fields, here or in the real package.
is_incomplete(@nospecialize(T::Any)) =
    is_stand_in(T) && !(T <: Function && Base.issingletontype(T)) && !Base.invokelatest(Hooks.is_complete, T.name.wrapper)::Bool

lacks_field(@nospecialize(T::Any), name::Symbol) = is_incomplete(T) && isconcretetype(T) && !hasfield(T, name)

parameters_feature(T::DataType) = "the type parameters of `$(nameof(T))`"

"The field or the parameters whose lack threw `exception` on the host, if that is what happened."
function lacking_member(@nospecialize(exception::Any))
    @static if isdefined(Core, :FieldError)
        exception isa FieldError && lacks_field(exception.type, exception.field) &&
            return "`$(Hooks.field_name(exception.type, exception.field))`"
    end
    exception isa TypeError && exception.expected === UnionAll || return nothing
    return is_incomplete(exception.got) ? parameters_feature(exception.got) : nothing
end

"The value that `ex` names in `mod`, if it is a global's name, with or without its module."
function named_value(mod::Module, @nospecialize(ex::Any))
    home = ex isa Symbol ? mod : Meta.isexpr(ex, :., 2) ? named_value(mod, ex.args[1]) : nothing
    name = last_name(ex)
    return home isa Module && name !== nothing && is_defined(GlobalRef(home, name)) ?
           global_value(GlobalRef(home, name)) : nothing
end

"The parameters that `ex` gives to a stand-in's type which takes fewer. Julia's exception for that holds no type."
function surplus_parameters(mod::Module, @nospecialize(ex::Any))
    ex isa Expr || return nothing
    is_function(ex) && return surplus_parameters(mod, ex.args[1])
    T = ex.head === :curly ? named_value(mod, ex.args[1]) : nothing
    body = T isa UnionAll ? Base.unwrap_unionall(T) : nothing
    is_incomplete(body) && length(ex.args) - 1 > length(body.parameters) && return parameters_feature(body)
    for part in ex.args
        feature = surplus_parameters(mod, part)
        feature === nothing || return feature
    end
    return nothing
end

"The lacking field that statement `index` of a kernel's function reads, as `Type.field`, or `nothing`."
function lacking_field(frame::Frame, interp::Interpreter, index::Int)
    frame.statement_types[index] === Union{} && isassigned(frame.call_infos, index) || return nothing
    for match in collect_dispatch!(Dispatch([], [], []), frame.call_infos[index]).matches
        match.method.name === :getproperty || continue
        T = parameters_of(match.spec_types)[2]
        is_stand_in(T) || continue
        call = (CC.retrieve_code_info(frame.instance, interp.world)::CodeInfo).code[index]
        Meta.isexpr(call, :(=)) && (call = call.args[2])
        name = Meta.isexpr(call, :call, 3) && call.args[3] isa QuoteNode ? call.args[3].value : nothing
        name isa Symbol && lacks_field(T, name) && return Hooks.field_name(T, name)
    end
    return nothing
end
