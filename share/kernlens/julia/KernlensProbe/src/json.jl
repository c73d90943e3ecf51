# Julia's standard library has no JSON. Nothing here specialises on a message's shape, so a message
# that the precompile workload missed costs no compilation.

"A JSON object, as alternating keys and values."
struct Object
    entries::Vector{Any}
end

"`@object(a=1, b)` is the object with the keys `a` and `b`."
macro object(fields::Any...)
    entries = Any[]
    for field in fields
        key, value = field isa Symbol ? (field, field) : field.args
        push!(entries, QuoteNode(key), esc(value))
    end
    return :(Object(Any[$(entries...)]))
end

function Base.append!(object::Object, more::Object)
    append!(object.entries, more.entries)
    return object
end

"`Any[f(item) for item in items]`, in a form that inference follows and precompilation keeps."
function collect_any(f::F, items::Any) where {F<:Function}
    results = Any[]
    for item in items
        push!(results, f(item))
    end
    return results
end

function write_json_string(io::IOBuffer, text::String)
    write(io, '"')
    for char in text
        if char == '"' || char == '\\'
            write(io, '\\', char)
        elseif !isvalid(char)
            write(io, '\ufffd')
        elseif char < ' '
            write(io, "\\u", string(UInt32(char); base=16, pad=4))
        else
            write(io, char)
        end
    end
    write(io, '"')
    return nothing
end

"`nothing`, a Boolean or an integer as JSON."
function scalar_json(@nospecialize(value::Any))
    value === nothing && return "null"
    # Julia has no compiled entry point for `string` of a number whose type is unknown here.
    value isa Bool && return string(value)
    value isa Int && return string(value)
    value isa Int32 && return string(value)
    value isa UInt && return string(value)
    return string(value::Integer)::String
end

function write_json(io::IOBuffer, @nospecialize(value::Any))
    if value isa Object
        write(io, '{')
        for index in 1:2:length(value.entries)
            index > 1 && write(io, ',')
            write_json(io, value.entries[index])
            write(io, ':')
            write_json(io, value.entries[index+1])
        end
        write(io, '}')
    elseif value isa Vector || value isa Tuple
        write(io, '[')
        for index in 1:length(value)::Int
            index > 1 && write(io, ',')
            write_json(io, value[index])
        end
        write(io, ']')
    elseif value isa String || value isa Symbol || value isa SubString{String}
        write_json_string(io, String(value))
    else
        write(io, scalar_json(value))
    end
    return nothing
end
