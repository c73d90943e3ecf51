# The fields that a real package's type may have and its stand-in lacks.

"Whether a stand-in's type has all the real one's fields and parameters, so that asking for more is the script's fault."
is_complete(@nospecialize(::Type)) = false

field_name(@nospecialize(T::Type), name::Symbol) = Symbol(nameof(T), '.', name)

@noinline lack_field(@nospecialize(T::Type), name::Symbol) = throw(Unsupported("`$(field_name(T, name))`"))

"Have a missing field of `T` throw `Unsupported`, unless Julia's own exception tells the probe the type and the field."
function guard_fields(mod::Module, @nospecialize(T::Type))
    isdefined(Core, :FieldError) && return nothing
    return Core.eval(mod, :(Base.@constprop :aggressive @inline Base.getproperty(x::$T, name::Symbol) =
        hasfield(typeof(x), name) ? getfield(x, name) : $lack_field(typeof(x), name)))
end

"The same for the structs of `mod` and its modules. Dense arrays are left out: a method would invalidate all their code."
function guard_fields(mod::Module)
    isdefined(Core, :FieldError) && return nothing
    for name in names(mod; all=true)
        value = isdefined(mod, name) && !Base.isdeprecated(mod, name) ? getglobal(mod, name) : nothing
        value isa Module && value !== mod && parentmodule(value) === mod && nameof(value) === name && guard_fields(value)
        value isa Type && Base.unwrap_unionall(value) isa DataType && isstructtype(value) || continue
        parentmodule(value) === mod && nameof(value) === name && !(value <: Union{Function,DenseArray}) &&
            which(getproperty, Tuple{value,Symbol}).module === Base && guard_fields(mod, value)
    end
    return nothing
end
