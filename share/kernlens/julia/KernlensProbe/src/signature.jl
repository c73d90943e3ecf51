# A kernel's arguments, down to the fields that are not plain data.

const MAX_FIELD_DEPTH = 24

"How a `T` reaches a kernel, as an argument or as a field of one."
function part_kind(@nospecialize(T::Any), is_field::Bool)
    isbitstype(T) && return :bits
    T === Core.Box && return :box
    if T !== Union{} && T <: Type
        return is_field ? :type : :bits
    end
    isconcretetype(T) || return :abstract
    T <: Array && return :host_array
    haskey(GPU_ARRAYS, T.name.name) && return :device_array
    T === Symbol && !is_field && return :bits
    ismutabletype(T) && return :mutable
    is_closure(T) && return :closure
    return T <: Union{Tuple,NamedTuple} ? :tuple : :struct
end

function closure_location(T::DataType, world::UInt)
    methods = methods_of(T, world)
    return isempty(methods) ? nothing : @object(file = methods[1].file, line = methods[1].line)
end

"Whether a method of `Adapt.adapt_structure` other than the fallback takes a `T`."
function has_adapt_rule(T::DataType, world::UInt)
    for root in Base.loaded_modules_array()
        nameof(root) === :Adapt || continue
        rule = typeof(global_value(GlobalRef(root, :adapt_structure)))
        return any(methods_of(rule, world)) do method::Method
            types = declared_types(method)
            is_specific = length(types) == 3 && types[3] !== Any
            is_specific && T <: Base.rewrap_unionall(types[3], method.sig)
        end
    end
    return false
end

function describe_part(name::String, @nospecialize(T::Any), world::UInt, depth::Int)
    kind = part_kind(T, depth > 0)
    parts = Any[]
    if kind in (:closure, :tuple, :struct) && depth < MAX_FIELD_DEPTH
        for index in 1:fieldcount(T)
            field = fieldtype(T, index)
            isbitstype(field) && continue
            push!(parts, describe_part(string(fieldname(T, index)), field, world, depth + 1))
        end
    end
    return @object(kind, name, type = describe_type(T), user = is_user_type(T), parts,
                   adapted = kind === :struct && has_adapt_rule(T, world),
                   location = kind === :closure ? closure_location(T, world) : nothing)
end

function mentions_slot(@nospecialize(node::Any), slot::Int)::Bool
    node isa Core.SlotNumber && return node.id == slot
    node isa Core.GotoIfNot && return mentions_slot(node.cond, slot)
    return node isa Expr && any(argument::Any -> mentions_slot(argument, slot), node.args)
end

"Whether a method mentions its argument at `index`. Without source to read, it is taken to."
function is_used(method::Union{Nothing,Method}, index::Int)
    if method === nothing || !isdefined(method, :source) || isdefined(method, :generator)
        return true
    end
    slot = min(index, Int(method.nargs))
    return any(statement::Any -> mentions_slot(statement, slot), Base.uncompressed_ir(method).code)
end

function describe_arguments(types::Vector{Any}, method::Union{Nothing,Method}, world::UInt)
    names = method === nothing ? Symbol[] : Base.method_argnames(method)
    return collect_any(eachindex(types)) do index::Int
        T = types[index]
        name = isempty(names) ? "" : variable_name(names[min(index, length(names))])
        by_address = isconcretetype(T) && !isbitstype(T) && fieldcount(T) == 0
        append!(describe_part(name, T, world, 0),
                @object(by_address, used = !by_address || is_used(method, index),
                        bytes = isbitstype(T) ? Base.aligned_sizeof(T) : 0))
    end
end
