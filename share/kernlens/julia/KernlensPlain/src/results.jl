# Digests of what a script leaves. They go by the types of numbers, but not of what holds them, since an edit may turn a
# vector into a tuple, move it to the device, or give a struct a parameter.

const DEEPEST = 8
const MOST_LAUNCHES = 1000

function digest_items(items::Any, state::UInt, depth::Int)
    for item in items
        state = item isa Number ? digest_number(item, state) : digest(item, state, depth)
    end
    return hash(length(items), state)
end

digest_number(value::T, state::UInt) where {T<:Number} = hash(value, hash(nameof(T), state))

"Whether the fields of a `T` are data of the script's, and not the workings of a library."
function holds_data(@nospecialize(T::DataType))
    T <: Union{Function,Type} && return false
    return isbitstype(T) || T <: Union{Tuple,NamedTuple,Pair,Base.RefValue,AbstractArray} ||
           Base.moduleroot(T.name.module) === Main
end

function digest(@nospecialize(value::Any), state::UInt, depth::Int)
    value isa Number && return digest_number(value, state)::UInt
    value isa Union{AbstractString,AbstractChar,Symbol} && return hash(value, state)::UInt
    value isa Union{Nothing,Missing} && return digest(typeof(value), state, depth)
    value isa UnionAll && return digest(value.body, state, depth)
    value isa DataType && return hash(nameof(value), state)
    value isa IOBuffer && return hash(take!(copy(value)), state)
    value isa Enum && return hash(Integer(value), state)::UInt
    depth == DEEPEST && return state
    value isa AbstractGPUArray && return digest(Array(value), state, depth)
    value isa Array && ndims(value) > 1 && (state = hash(size(value), state))
    # Where no element shows their type, inference may have chosen it.
    if value isa Union{Array,Dict,Set} && (isempty(value) || !isconcretetype(eltype(value)))
        state = digest(eltype(value), state, depth)
    end
    if value isa Array && !isbitstype(eltype(value))
        value = Any[value[index] for index in eachindex(value) if isassigned(value, index)]
    end
    value isa Union{Array,Dict,Set} && return digest_items(value, state, depth + 1)::UInt
    holds_data(typeof(value)) || return state
    return digest_items(Any[getfield(value, field) for field in 1:nfields(value) if isdefined(value, field)], state,
                        depth + 1)
end

"""
Record what a launch left in its buffers, given their checksums from `before`. An edit may give a kernel another argument, so
each buffer is known by its checksum, and by how many had that one too. It may also add an array operation, so of those only
the changes are kept, in no order.
"""
function record_writes!(run::Run, launch::Hooks.Launch, before::Vector{UInt32})
    origin, after = run.kernels[launch.kernel.id].origin, map(crc32c, launch.buffers)
    if origin ∉ (:cuda, :kernelabstractions)
        for (old, new) in zip(before, after)
            old == new || (run.writes[join((origin, old, new), ' ')] = "")
        end
        return nothing
    end
    run.own_launches += 1
    for (index, checksum) in enumerate(before)
        twins = count(==(checksum), view(before, 1:index))
        add_digest!(run, join((run.own_launches, checksum, twins), ' '), after[index])
    end
    return nothing
end

add_digest!(run::Run, key::String, value::Any) =
    (run.writes[key] = string(hash(value, hash(get(run.writes, key, "")))); nothing)

"Record the values that a kernel prints. An edit may add a format, so each has a digest of its own."
function record_print!(@nospecialize(format::Val), @nospecialize(values::Tuple))
    # The text of a string is in the format, or behind an address that differs between runs.
    add_digest!(Hooks.OBSERVER[]::Run, string(typeof(format)), Any[value for value in values if value isa Number])
    return Int32(0)
end

"A digest of each word of `line`, with the space before it."
digest_words(line::String) = join((hash(word.match) for word in eachmatch(r"\s*\S+|\s+", line)), ' ')

"A digest of each of `values`, and of each line that was printed."
function results(run::Run, values::Vector{Any})
    return String[string(digest(value, UInt(0), 0)) for value in values],
           String[digest_words(line) for line in eachline(seekstart(run.printed))]
end
