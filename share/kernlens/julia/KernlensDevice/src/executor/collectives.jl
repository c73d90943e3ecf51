# Completes the barriers and warp operations that threads wait at, once no thread can run.

lane_bit(thread::Thread) = UInt32(1) << thread.lane

function wake!(executor::Executor, thread::Thread, tally::UInt32)
    thread.state = READY
    thread.published = thread.offered
    thread.tally = tally
    executor.waiting -= 1
    return nothing
end

"Complete the operations of the warp in `slots` that all their living lanes have reached."
function release_warp!(executor::Executor, slots::UnitRange{Int})
    threads = executor.threads
    for leader in slots
        (; state, mask) = threads[leader]
        (state === AT_WARP || state === AT_CONVERGENCE) || continue
        living = arrived = ballot = UInt32(0)
        for slot in slots
            thread = threads[slot]
            thread.state === EXITED || (living |= lane_bit(thread))
            (thread.state === state && thread.mask == mask) || continue
            arrived |= lane_bit(thread)
            thread.offered == 0 || (ballot |= lane_bit(thread))
        end
        state === AT_WARP && mask & living & ~arrived != 0 && continue
        for slot in slots
            arrived & lane_bit(threads[slot]) == 0 && continue
            threads[slot].mask = arrived
            wake!(executor, threads[slot], ballot)
        end
    end
    return nothing
end

"Complete the barrier `state` if every living thread in `slots` has reached it."
function release_barrier!(executor::Executor, slots::UnitRange{Int}, state::ThreadState)
    threads = executor.threads
    arrived = 0
    tally = UInt32(0)
    for slot in slots
        threads[slot].state === EXITED && continue
        threads[slot].state === state || return nothing
        arrived += 1
        tally += threads[slot].offered != 0
    end
    arrived == 0 && return nothing
    arrived < length(slots) ? note_absent_threads!(executor, slots) : note_split!(executor, slots)
    for slot in slots
        threads[slot].state === state && wake!(executor, threads[slot], tally)
    end
    return nothing
end

"Let at least one waiting thread go on."
function release_threads!(executor::Executor)
    waiting = executor.waiting
    all_slots = 1:length(executor.threads)
    spend(length(all_slots))
    for first in 1:executor.threads_per_block:length(all_slots)
        last = first + executor.threads_per_block - 1
        for warp in first:WARP_SIZE:last
            release_warp!(executor, warp:min(warp + WARP_SIZE - 1, last))
        end
        release_barrier!(executor, first:last, AT_BLOCK)
    end
    executor.waiting == waiting && release_barrier!(executor, all_slots, AT_GRID)
    executor.waiting == waiting && break_deadlock!(executor)
    return nothing
end

"What `lane` (from 0) brought to the warp operation that `thread` just left; 0 if it was absent."
function published_by(thread::Thread, lane::Int)
    thread.mask & (UInt32(1) << lane) == 0 && return UInt32(0)
    return EXECUTOR.threads[thread.slot - thread.lane + lane].published
end
