# The runtime's hooks. Each moves to the probe's own world before it does anything.

function Hooks.on_compile(session::Session, request::Request)
    return @lock session.lock Base.invoke_in_world(session.world, judge, session, request)
end

function Hooks.on_launch(session::Session, @nospecialize(run::Any), launch::Hooks.Launch)
    return Base.invoke_in_world(session.world, offer_launch, session, run, launch)
end

function Hooks.on_device_fault(session::Session, fault::Hooks.DeviceFault)
    return Base.invoke_in_world(session.world, report_fault, session, fault)
end

function Hooks.on_scalar_indexing(session::Session, operation::Symbol)
    return Base.invoke_in_world(session.world, report_scalar_indexing, session, operation)
end

function Hooks.on_refusal(session::Session, request::Request, @nospecialize(result::Type))
    return Base.invoke_in_world(session.world, report_refusal, session, request, result)
end

"""
    execute(::Val{mode}, session, run, launch)::Hooks.Outcome

Carry out kernlens's reply to a launch.
"""
execute(::Val{:run}, ::Session, @nospecialize(run::Any), ::Hooks.Launch) = Base.invokelatest(run)

function execute(::Val{:skip}, ::Session, @nospecialize(::Any), ::Hooks.Launch)
    return Hooks.Outcome(; status=:skipped)
end

function offer_launch(session::Session, @nospecialize(run::Any), launch::Hooks.Launch)
    kernel = launch.kernel.id
    mode = only(pause(session, :launch, @object(kernel)))
    outcome = execute(Val(Symbol(mode)), session, run, launch)::Hooks.Outcome
    if outcome.status !== :completed
        session.stale = true
        facts = @object(kernel, status = outcome.status, reason = outcome.reason)
        pause(session, :unfinished, facts)
    end
    return outcome
end

function report_fault(session::Session, fault::Hooks.DeviceFault)
    facts = @object(kind = fault.kind, message = fault.message, thread = fault.thread,
                    block = fault.block, trace = describe_stack(fault.backtrace))
    pause(session, :fault, facts)
    return nothing
end

# A loop comes here once per element, so each call stack is reported only once.
function report_scalar_indexing(session::Session, operation::Symbol)
    site = zero(UInt)
    for entry in backtrace()
        address = entry isa Ptr{Cvoid} ? UInt(entry) : objectid(entry.code) + entry.stmt % UInt
        site = hash(address, site)
    end
    site in session.scalar_sites && return nothing
    push!(session.scalar_sites, site)
    pause(session, :scalar_indexing, @object(operation))
    return nothing
end
