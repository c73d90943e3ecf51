# The runtime's hooks. Each moves to the probe's own world before it does anything.

function Hooks.on_compile(session::Session, request::Request)
    return @lock session.lock Base.invoke_in_world(session.world, judge, session, request)
end

function Hooks.on_usage(session::Session, kernel::Hooks.Kernel)
    return Base.invoke_in_world(session.world, ask_usage, session, kernel)
end

function Hooks.on_vendor_calls(session::Session, kernel::Hooks.Kernel)
    return @lock session.lock Base.invoke_in_world(session.world, vendor_calls, session, kernel)
end

function Hooks.on_launch(session::Session, launch::Hooks.Launch)
    return Base.invoke_in_world(session.world, offer_launch, session, launch)
end

function Hooks.on_reflect(session::Session, stage::Symbol, @nospecialize(f::Any), request::Request)
    return @lock session.lock Base.invoke_in_world(session.world, reflected_code, session, stage, f, request)
end

function Hooks.on_unsupported(session::Session, feature::String)
    return Base.invoke_in_world(session.world, report_unsupported, session, feature)
end

function Hooks.on_long_loop(session::Session, lap::Hooks.Lap)
    return Base.invoke_in_world(session.world, report_loop, session, lap)
end

function Hooks.on_large_operation(session::Session, bytes::Int, operations::Int)
    return Base.invoke_in_world(session.world, offer_operation, session, bytes, operations)
end

function Hooks.on_stale_read(session::Session)
    return Base.invoke_in_world(session.world, report_stale_read, session)
end

function Hooks.on_scalar_indexing(session::Session, operation::Symbol)
    haskey(task_local_storage(), expecting_exception) && error("Scalar indexing is disallowed.")
    return Base.invoke_in_world(session.world, report_scalar_indexing, session, operation)
end

function Hooks.on_refusal(session::Session, request::Request, @nospecialize(result::Type))
    return Base.invoke_in_world(session.world, report_refusal, session, request, result)
end

"Each look at a scalar access takes a backtrace, so after this many in a statement only some get one."
const MAX_SCALAR_ACCESSES = 50_000

function report_scalar_indexing(session::Session, operation::Symbol)
    if session.scalar_statement !== (session.line, session.launches)
        session.scalar_statement, session.scalar_accesses = (session.line, session.launches), 0
    end
    count = session.scalar_accesses += 1
    count <= MAX_SCALAR_ACCESSES || count % 997 == 0 || return nothing
    forbidden = get(task_local_storage(), :kernlens_scalar_forbidden, false)::Bool
    sampled = count == MAX_SCALAR_ACCESSES
    sampled && pause(session, :scalar_indexing, @object(operation, forbidden, sampled))
    return follow_once(() -> @object(operation, forbidden), session, :scalar_indexing)
end

report_stale_read(session::Session) = follow_once(() -> @object(), session, :stale_read)

function report_unsupported(session::Session, feature::String)
    return follow_once(session, :unsupported) do
        @object(feature, location = something(user_location(backtrace()), describe_line(session.line)))
    end
end

"Ask how to go on with a loop that has long shown no new kernel."
function report_loop(session::Session, lap::Hooks.Lap)
    facts = @object(location = describe_line(lap.loop.line),
                    remaining = lap.total < 0 ? nothing : lap.total - lap.begun + 1,
                    iterations = lap.begun - lap.quiet_iteration,
                    microseconds = (time_ns() - lap.quiet_time) ÷ 1000)
    reply = pause(session, :loop, facts)
    lap.loop.nanoseconds = 1000 * parse(UInt64, reply[2])
    session.hastens = "hasten" in reply
    follow(session, reply)
    return Symbol(reply[1])
end

function ask_usage(session::Session, kernel::Hooks.Kernel)
    figures = Int[parse(Int, word) for word in pause(session, :usage, @object(kernel = kernel.id))]
    return isempty(figures) ? Hooks.Usage() : Hooks.Usage(figures[1], figures[2], figures[3], figures[4])
end

function offer_operation(session::Session, bytes::Int, operations::Int)
    computes = pause(session, :large_operation, @object(bytes, operations)) == ["run"]
    session.stale |= !computes
    return computes
end
