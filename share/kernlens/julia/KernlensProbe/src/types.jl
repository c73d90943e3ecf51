# Types and values as short text. Base's printing searches every module for aliases, which is slow,
# and prefixes names with modules that mean nothing to the reader.

const MAX_TYPE_DEPTH = 4
const MAX_TYPE_PARAMETERS = 8

"The names of one- and two-dimensional arrays, whose further parameters are left out."
const ARRAY_ALIASES = Dict{Symbol,NTuple{2,String}}(
    Symbol(stem, :Array) => (stem * "Vector", stem * "Matrix")
    for stem in ["", "Abstract", (vendor.prefix * kind for vendor in VENDORS for kind in ("", "Device"))...])

is_closure(@nospecialize(T::Any)) = T isa DataType && T <: Function && !is_named_function(T)

function is_named_function(T::DataType)
    name = String(T.name.name)
    startswith(name, '#') || return true
    return fieldcount(T) == 0 && !occursin(r"^#(\d|.*#)", name)
end

"""
The name in the source behind one of lowering's: `f` for the type `#f`, the keyword body `#f#3` and
the local function `#f#g##0`, and "closure" for the anonymous `#3#4` and `#g##0#g##1`.
"""
function source_name(name::Symbol)
    text = String(name)
    startswith(text, '#') || return text
    found = match(r"^#+([^#\d][^#]*)(?:$|#[^#])", text)
    return found === nothing ? "closure" : String(found[1])
end

function parameters_of(@nospecialize(T::Any))
    body = Base.unwrap_unionall(T)::DataType
    return Any[p for p in body.parameters]
end

function parameters_text(parameters::Vector{Any}, depth::Int)
    depth >= MAX_TYPE_DEPTH && return "{…}"
    shown = String[type_text(p, depth + 1) for p in first(parameters, MAX_TYPE_PARAMETERS)]
    length(parameters) > MAX_TYPE_PARAMETERS && push!(shown, "…")
    return string('{', join(shown, ", "), '}')
end

function datatype_text(T::DataType, depth::Int)
    name, parameters = T.name.name, Any[p for p in T.parameters]
    if T <: Function && startswith(String(name), '#')
        return is_closure(T) ? source_name(name) : "typeof($(source_name(name)))"
    elseif haskey(ARRAY_ALIASES, name) && length(parameters) >= 2
        dimensions = parameters[2]
        if dimensions isa Int && 1 <= dimensions <= 2
            return ARRAY_ALIASES[name][dimensions] * parameters_text(parameters[1:1], depth)
        end
        resize!(parameters, 2)
    elseif name === :Tuple && length(parameters) > 3 &&
           all(p::Any -> p === parameters[1], parameters)
        return "NTuple" * parameters_text(Any[length(parameters), parameters[1]], depth)
    end
    while !isempty(parameters) && parameters[end] isa TypeVar && name !== :Tuple
        pop!(parameters)
    end
    if isempty(parameters) && name !== :Tuple
        return String(name)
    end
    return String(name) * parameters_text(parameters, depth)
end

function type_text(@nospecialize(T::Any), depth::Int=0)::String
    T === Union{} && return "Union{}"
    T isa DataType && return datatype_text(T, depth)
    T isa UnionAll && return type_text(Base.unwrap_unionall(T), depth)
    T isa Union && return "Union" * parameters_text(Base.uniontypes(T), depth)
    T isa TypeVar && return T.ub === Any ? "_" : "<:" * type_text(T.ub, depth)
    T isa Core.TypeofVararg && return "Vararg{$(type_text(Base.unwrapva(T), depth + 1))}"
    return value_text(T)
end

"A constant as source text. It never calls a `show` method that the script could have defined."
function value_text(@nospecialize(value::Any))::String
    value isa Type && return type_text(value)
    value isa Function && return source_name(typeof(value).name.name)
    value isa Module && return String(nameof(value))
    value isa Symbol && return ":" * String(value)
    value isa String && return repr(first(value, 60))
    value isa Union{Base.BitInteger,Bool,Base.IEEEFloat,Char,Nothing} && return repr(value)
    if value isa Tuple && length(value) <= MAX_TYPE_PARAMETERS
        items = String[value_text(getfield(value, i)) for i in 1:nfields(value)]
        return string('(', join(items, ", "), length(items) == 1 ? ",)" : ")")
    end
    return type_text(typeof(value)) * (nfields(value) == 0 ? "()" : "(…)")
end

"The plain type behind one of inference's lattice elements."
plain_type(@nospecialize(element::Any)) = CC.widenconst(CC.ignorelimited(element))

"`Some(value)` if inference knows the value, and otherwise `nothing`."
function known_value(@nospecialize(element::Any))
    element = CC.widenconditional(CC.ignorelimited(element))
    element isa Core.Const && return Some{Any}(element.val)
    CC.isconstType(element) && return Some{Any}(element.parameters[1])
    element isa DataType && isdefined(element, :instance) && return Some{Any}(element.instance)
    return nothing
end

# `DataType` is concrete, but a call that takes one cannot be resolved.
is_exact(@nospecialize(T::Any)) = CC.isconstType(T) || (isconcretetype(T) && !Base.iskindtype(T))

"How well a type is known. It is a `:union` only if inference can split it into exact types."
function precision(@nospecialize(T::Any))
    T === Union{} && return :never
    is_exact(T) && return :concrete
    members = Base.uniontypes(T)
    can_split = 1 < length(members) <= CC.InferenceParams().max_union_splitting
    return can_split && all(is_exact, members) ? :union : :abstract
end

function lives_on_heap(@nospecialize(T::Any))
    return isconcretetype(T) && !isbitstype(T) && !(T <: Union{Type,Symbol,Module})
end

"Add the names of the libraries' types that `T` is made of, itself too if `whole`."
function add_type_names!(names::Vector{Symbol}, @nospecialize(T::Any), whole::Bool, depth::Int=0)
    body = Base.unwrap_unionall(T isa TypeVar ? T.ub : Base.unwrapva(T))
    depth < 2MAX_TYPE_DEPTH && body isa Union{DataType,Union} || return names
    if body isa DataType && whole && !(body.name.name in names) && !is_user_type(body)
        push!(names, body.name.name)
    end
    for part in (body isa Union ? Base.uniontypes(body) : parameters_of(body))
        add_type_names!(names, part, true, depth + 1)
    end
    return names
end

function describe_type(@nospecialize(element::Any))
    known = known_value(element)
    T = known !== nothing && known.value isa Type ? Type{known.value} : plain_type(element)
    body = Base.unwrap_unionall(T)
    members = if body isa Union
        Base.uniontypes(body)
    elseif body isa DataType && body <: Tuple
        Any[p for p in body.parameters]
    else
        Any[]
    end
    return @object(text = type_text(T), name = body isa DataType ? body.name.name : :Union,
                   precision = known === nothing ? precision(T) : :concrete,
                   heap = lives_on_heap(T), user = is_user_type(T),
                   callable = body isa DataType && body <: Function,
                   within = add_type_names!(Symbol[], T, false), identity = (objectid(T) >> 1) % Int,
                   constant = known === nothing ? nothing : value_text(known.value),
                   members = unique!(String[type_text(member) for member in members]))
end
