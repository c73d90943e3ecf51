# Handing a launch to kernlens, whose simulator reads and writes the buffers where they lie.

"The bytes that pass `value` to a kernel. An object such as a symbol is passed as its address."
function argument_bytes(@nospecialize(value::Any))
    address = ccall(:jl_value_ptr, Ptr{UInt8}, (Any,), value)
    (ismutable(value) || value isa Type) && return collect(reinterpret(UInt8, [UInt(address)]))
    return GC.@preserve value copy(unsafe_wrap(Array, address, Core.sizeof(value)))
end

const PR_SET_PTRACER = Cint(0x59616d61)

"Where Linux lets only a process's ancestors at its memory, let the workers of `kernlens` too."
function admit_simulator(kernlens::Int)
    @ccall prctl(PR_SET_PTRACER::Cint; kernlens::Culong, 0::Culong, 0::Culong, 0::Culong)::Cint
    return nothing
end

"Send a launch, and return the reply. `recording`: its buffers have been written down for a bundle."
function send_launch(session::Session, launch::Hooks.Launch, recording::Bool)
    payload, sizes, buffers = UInt8[], Int[], Any[]
    for value in launch.values
        is_passed(Core.Typeof(value)) || continue
        bytes = argument_bytes(value)
        append!(payload, bytes)
        push!(sizes, length(bytes))
    end
    for (buffer, written) in zip(launch.buffers, launch.written)
        push!(buffers, Int[Int(pointer(buffer)), length(buffer),
                           written === nothing ? 0 : Int(pointer(written))])
    end
    facts = @object(kernel = launch.kernel.id, threads = launch.threads, blocks = launch.blocks,
                    shape = isempty(launch.shape) ? launch.blocks : launch.shape,
                    shmem = launch.shmem, cooperative = launch.cooperative, lanes = launch.lanes,
                    max_threads = launch.max_threads, max_shmem = launch.max_shmem,
                    stale = launch.stale, complete = launch.complete, process = Int(getpid()), sizes,
                    buffers, recording)
    return Base.@lock session.lock begin
        session.launch = launch
        reply = pause(session, :launch, facts, payload)
        session.launch = nothing
        reply
    end
end

"Act on the reply to a launch: its status, reason, dependence on order, and what it printed."
function conclude_launch(session::Session, reply::Vector{String})
    status, reason, order_dependent, printed = reply
    status == "abandoned" && throw(Hooks.NotComputed())
    isempty(printed) || Base.invokelatest(write, stdout, printed)
    session.stale |= status != "completed" && status != "stray"
    return Hooks.Outcome(Symbol(status), reason, !isempty(order_dependent))
end

function offer_launch(session::Session, launch::Hooks.Launch)
    session.launches += 1
    reply = send_launch(session, launch, false)
    return reply[1] == "record" ? record(session, launch) : conclude_launch(session, reply)
end
