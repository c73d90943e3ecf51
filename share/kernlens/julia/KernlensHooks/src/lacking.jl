# The names that a real package has and its stand-in lacks. They exist, so that code which imports or
# extends one loads, and the check stops only where one is used.

"Stands for a function or a constant."
struct Lacking{name} <: Function end

"The supertype of what stands for a type."
abstract type LackingType end

lacking_name(::Val{T}) where {T} = T isa Symbol ? T : nameof(T)
lacking_name(::Lacking{name}) where {name} = name
lack_of(what::Val) = Unsupported("`$(lacking_name(what))`")

"Throws `Unsupported`. A kernel that reaches this method is left unjudged."
@noinline lack(what::Val) = throw(Base.invokelatest(lack_of, what))

(::Lacking{name})(::Any...; options...) where {name} = lack(Val(name))
Base.getproperty(::Lacking{name}, ::Symbol) where {name} = lack(Val(name))
(::Type{T})(::Any...; options...) where {T<:LackingType} = lack(Val(T))

function lacking_definition(name::Symbol)
    text = String(name)
    if startswith(text, '@')
        head = Expr(:call, Symbol(text[2:end]), :(::Any...))
        return Expr(:macro, head, Expr(:block, QuoteNode(Expr(:call, lack, Val(name)))))
    end
    is_type = isuppercase(text[1]) && (any(islowercase, text) || endswith(text, "RNG"))
    return is_type ? :(abstract type $name{A,B,C,D,E} <: $LackingType end) :
           :(const $name = $(Lacking{name}()))
end

"Define those of `names`, which are separated by spaces, that `mod` lacks."
function define_lacking(mod::Module, names::String; exported::Bool=false)
    for name in Symbol.(split(names))
        isdefined(mod, name) && continue
        Core.eval(mod, lacking_definition(name))
        exported && Core.eval(mod, Expr(:export, name))
    end
    return nothing
end

"""
Define the names that `mod` lacks. Those that match `unlisted` stay undefined, and the probe knows
them by the constant `UNLISTED`.
"""
function stand_in_for_names(mod::Module, unlisted::Regex, exported::String, qualified::String)
    define_lacking(mod, exported; exported=true)
    define_lacking(mod, qualified)
    return Core.eval(mod, :(const UNLISTED = $unlisted))
end
