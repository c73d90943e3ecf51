# Recording a launch for a bundle. The message is the "launch" of docs/bundles.md.

"A launch while it is being written down."
struct Recording
    buffers::Vector{Vector{UInt8}}
    "The pointers that are stored in each buffer."
    relocations::Vector{Vector{Any}}
    arrays::Vector{Any}
    "The address, element type and size of each array so far."
    seen::Set{Any}
    payload::Vector{UInt8}
end

function Recording(launch::Hooks.Launch)
    return Recording(launch.buffers, Vector{Any}[Any[] for _ in launch.buffers], Any[], Set{Any}(),
                     UInt8[])
end

"Where a value lies, and what the user calls it."
struct Place
    "Those of the argument or buffer that holds it."
    relocations::Vector{Any}
    offset::Int
    name::String
    argument::Int
end

"Add `bytes` to the payload, and return their range."
function store!(recording::Recording, bytes::Vector{UInt8})
    start = length(recording.payload)
    append!(recording.payload, bytes)
    return Any[start, length(bytes)]
end

is_pointer(@nospecialize(T::Type)) = isprimitivetype(T) && (T <: Ref || nameof(T) === :CuPtr)

address_in(@nospecialize(pointer::Any)) = only(reinterpret(UInt, argument_bytes(pointer)))

function has_pointers(@nospecialize(T::Type))
    if !isconcretetype(T) || ismutabletype(T)
        return false
    end
    return is_pointer(T) || any(index::Int -> has_pointers(fieldtype(T, index)), 1:fieldcount(T))
end

"The index of the buffer that `address` points into, or else just past, and the offset in it."
function find_buffer(recording::Recording, address::UInt)
    for slack in (0, 1), (index, buffer) in enumerate(recording.buffers)
        offset = address - UInt(pointer(buffer))
        offset < length(buffer) + slack && return index, Int(offset)
    end
    return nothing
end

field_suffix(field::Int) = "[$field]"
field_suffix(field::Symbol) = ".$field"

"The bundle's name for a primitive type. Characters and enumerations compare as integers."
function scalar_name(@nospecialize(T::Type))
    T === Bool && return "bool"
    nameof(T) === :BFloat16 && return "bf16"
    prefix = if T <: Base.IEEEFloat
        'f'
    elseif T <: Signed
        'i'
    else
        'u'
    end
    return string(prefix, 8 * sizeof(T))
end

"Add the numbers in a `T`. Pointers are left out, since the GPU's differ from the CPU's."
function add_fields!(fields::Vector{Any}, @nospecialize(T::Type), offset::Int, path::String)
    if Base.isbitsunion(T)
        # Of a union within a struct, only the byte that says what it holds has a fixed meaning.
        push!(fields, Any[offset+Base.uniontype_layout(T)[2], "u8", path])
    elseif isprimitivetype(T)
        if !is_pointer(T) && ispow2(sizeof(T)) && sizeof(T) <= 16
            push!(fields, Any[offset, scalar_name(T), path])
        end
    elseif isconcretetype(T) && !ismutabletype(T)
        for index in 1:fieldcount(T)
            add_fields!(fields, fieldtype(T, index), offset + Int(fieldoffset(T, index)),
                        path * field_suffix(fieldname(T, index)))
        end
    end
    return fields
end

"Record the array of `T` at `address`, whose union tags, if any, come `maxsize` bytes later."
function add_array!(recording::Recording, place::Place, address::UInt, @nospecialize(T::Type),
                    dims::Vector{Int}, maxsize::Int)
    found = find_buffer(recording, address)
    found === nothing && return nothing
    (address, T, dims) in recording.seen && return nothing
    push!(recording.seen, (address, T, dims))
    index, offset = found
    size, count = Int(Base.aligned_sizeof(T)), prod(dims)
    extent = T isa Union ? maxsize + count : size * count
    (extent > 0 && offset + extent <= length(recording.buffers[index])) || return nothing

    types = collect_any(Base.uniontypes(T)) do member::Type
        @object(name = type_text(member), size, fields = add_fields!(Any[], member, 0, ""))
    end
    array = @object(name = place.name, argument = place.argument, buffer = index - 1, offset, dims,
                    row_major = false, types)
    push!(recording.arrays, T isa Union ? append!(array, @object(tags = offset + maxsize)) : array)
    has_pointers(T) || return nothing
    for element in 1:count
        inner = Place(recording.relocations[index], offset + (element - 1) * size,
                      place.name * field_suffix(element), place.argument)
        scan!(recording, unsafe_load(Ptr{T}(address), element), inner)
    end
    return nothing
end

"Record the pointer at `place`, and return the bytes that follow its target; 0 if it has none."
function relocate!(recording::Recording, place::Place, address::UInt)
    found = find_buffer(recording, address)
    found === nothing && return 0
    index, offset = found
    push!(place.relocations, Any[place.offset, index-1, offset])
    return length(recording.buffers[index]) - offset
end

"Record every pointer and array that `value` holds."
function scan!(recording::Recording, @nospecialize(value::Any), place::Place)
    T = typeof(value)
    has_pointers(T) || return nothing
    if haskey(DEVICE_ARRAYS, nameof(T))
        address = address_in(getfield(value, :ptr))
        relocate!(recording, place, address)
        add_array!(recording, place, address, T.parameters[1], collect(Int, getfield(value, :dims)),
                   getfield(value, :maxsize))
    elseif is_pointer(T)
        room = relocate!(recording, place, address_in(value))
        element = T.parameters[1]
        # A bare pointer is taken for a vector that runs to the end of its buffer.
        if isbitstype(element) && sizeof(element) > 0
            add_array!(recording, place, address_in(value), element,
                       [room ÷ Int(Base.aligned_sizeof(element))], room)
        end
    else
        for index in 1:fieldcount(T)
            scan!(recording, getfield(value, index),
                  Place(place.relocations, place.offset + Int(fieldoffset(T, index)),
                        place.name * field_suffix(fieldname(T, index)), place.argument))
        end
    end
    return nothing
end

"What the kernel calls the value at `index`, where 1 is the callable itself."
function parameter_name(method::Method, index::Int)
    index == 1 && return "captured"
    name = String(Base.method_argnames(method)[min(index, method.nargs)])
    (isempty(name) || startswith(name, '#')) && return "arg$(index - 1)"
    (method.isva && index >= method.nargs) || return name
    return name * field_suffix(index - method.nargs + 1)
end

"An array that is passed twice is recorded once, unless `names_aliases`."
function record_arguments!(recording::Recording, judged::Judged, values::Vector{Any};
                           names_aliases::Bool=false)
    # KernelAbstractions passes its context before the user's arguments.
    hidden = judged.request.origin === :kernelabstractions ? 2 : 1
    arguments = Any[]
    for (index, value) in enumerate(values)
        is_passed(Core.Typeof(value)) || continue
        names_aliases && empty!(recording.seen)
        name = parameter_name(judged.frame.instance.def, index)
        place = Place(Any[], 0, name, max(index - hidden, 0))
        scan!(recording, value, place)
        push!(arguments, @object(bytes = store!(recording, argument_bytes(value)),
                                 relocations = place.relocations))
    end
    return arguments
end

"The arrays of the launch that is running, as a bundle has them."
function answer(::Val{:arrays}, session::Session, ::Vector{String})
    launch = session.launch::Hooks.Launch
    recording = Recording(launch)
    record_arguments!(recording, session.kernels[launch.kernel.id], launch.values; names_aliases=true)
    return recording.arrays
end

"Have the launch run, and send it with its buffers as they were before and after."
function record(session::Session, launch::Hooks.Launch)
    recording = Recording(launch)
    arguments = record_arguments!(recording, session.kernels[launch.kernel.id], launch.values)
    buffers = Object[@object(bytes = store!(recording, buffer), relocations)
                     for (buffer, relocations) in zip(launch.buffers, recording.relocations)]
    outcome = conclude_launch(session, send_launch(session, launch, true))
    outcome.status === :stray && return outcome
    if outcome.status === :completed
        for (entry, buffer) in zip(buffers, launch.buffers)
            append!(entry, @object(expected = store!(recording, buffer)))
        end
    end
    manifest = @object(blocks = launch.blocks, threads = launch.threads, arguments, buffers,
                       shared_bytes = launch.shmem, arrays = recording.arrays,
                       missing_reference = outcome.reason, order_dependent = outcome.order_dependent)
    launch.cooperative && append!(manifest, @object(cooperative = true))
    faulted = outcome.status === :faulted
    pause(session, :recorded, @object(manifest, faulted), recording.payload)
    return outcome
end
