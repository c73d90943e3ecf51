# Finds barriers that not every thread reaches. Only a waiting thread has the trace to such a
# barrier, so it is left a complaint, which it reports when it goes on.

"The kind of fault for a barrier that is undefined but works on current GPUs: only a warning."
const TOLERATED = :early_exit
"The site of a barrier that threads may reach from different places."
const ANY_SITE = UInt32(0)

function describe(thread::Thread)
    (; x, y, z) = thread.index
    return "thread ($x, $y, $z)"
end

"""
Complain of a barrier that some threads in `slots` have ended without.

A GPU does not wait for threads that have ended, and `i > n && return` at the top of a kernel relies
on that, so it is tolerated. A thread that took part in the work and then missed a barrier is not.
"""
function note_absent_threads!(executor::Executor, slots::UnitRange{Int})
    threads = executor.threads[slots]
    absent = filter(thread -> thread.state === EXITED, threads)
    worker = findfirst(thread -> !thread.idle, absent)
    worker === nothing && !isempty(executor.warnings) && return nothing
    count = "only $(length(slots) - length(absent)) of $(length(slots)) threads reach this barrier"
    threads[findfirst(thread -> thread.state !== EXITED, threads)::Int].complaint =
        worker === nothing ? Fault(TOLERATED, "$count; $(describe(absent[1])) returns before it") :
        Fault(:divergent_barrier, "$count; $(describe(absent[worker])) ends without it")
    return nothing
end

"""
Complain if the threads in `slots` all wait, but at different barriers. That is tolerated between
whole warps. Julia may inline one barrier twice, so the two threads still compare their source lines.
"""
function note_split!(executor::Executor, slots::UnitRange{Int})
    for slot in first(slots)+1:last(slots)
        a, b = executor.threads[slot - 1], executor.threads[slot]
        (a.mask == b.mask || a.mask == ANY_SITE || b.mask == ANY_SITE) && continue
        minmax(a.mask, b.mask) in executor.compared_sites && continue
        push!(executor.compared_sites, minmax(a.mask, b.mask))
        message = "not every thread reaches this barrier; $(describe(a)) waits at another one"
        a.complaint = b.complaint = Fault(b.lane == 0 ? TOLERATED : :divergent_barrier, message)
        a.comparing = b.comparing = true
        break
    end
    return nothing
end

"Wake one of the threads that wait for each other for ever, so that it reports that."
function break_deadlock!(executor::Executor)
    threads = executor.threads
    any(thread -> thread.state === AT_BLOCK || thread.state === AT_GRID, threads) ||
        throw(Skip("lanes of one warp meet with different masks, which is undefined on a GPU"))
    slot = findfirst(thread -> thread.state === AT_WARP, threads)
    message = "lanes that this warp operation's mask names wait at a barrier instead"
    if slot === nothing
        slot = findfirst(thread -> thread.state === AT_BLOCK, threads)::Int
        message = "threads of this block wait at a grid barrier instead of this one"
    end
    threads[slot].complaint = Fault(:divergent_barrier, message)
    wake!(executor, threads[slot], UInt32(0))
    return nothing
end

"Whether `trace` is the second of two to be compared, and is not on the first one's lines."
function differs_from_first!(executor::Executor, trace::Vector)
    lines = Tuple{Symbol,Int}[(frame.file, frame.line) for frame in stacktrace(trace)]
    other = executor.barrier_lines
    executor.barrier_lines = other === nothing ? lines : nothing
    return other !== nothing && other != lines
end

function complain(thread::Thread)
    fault, comparing, trace = thread.complaint::Fault, thread.comparing, backtrace()
    thread.complaint, thread.comparing = nothing, false
    comparing && !differs_from_first!(EXECUTOR, trace) && return nothing
    fault.kind === TOLERATED || throw(fault)
    push!(EXECUTOR.warnings, device_fault(fault, thread, trace))
    return nothing
end
