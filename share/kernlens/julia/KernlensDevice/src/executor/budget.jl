# The work budget, which keeps a huge or endless launch from stalling a check.
#
# Steps are counted, so that the same launches are skipped on every machine. Arithmetic is not
# counted; a limit on processor time covers that.

const ACCESS_STEPS = 1
const THREAD_STEPS = 10
const WAIT_STEPS = 20
const PRINT_STEPS = 200

const LAUNCH_STEPS = 100_000_000
const LAUNCH_SECONDS = 2.0
"A script's launches together may take this many times what one may."
const LAUNCHES_PER_SCRIPT = 5
"The limits are looked at once in this many steps."
const STEPS_PER_CHECK = 1 << 14

Base.@kwdef mutable struct Budget
    "Steps until the limits are next looked at."
    fuel::Int = 0
    "Steps handed out as fuel since the script began."
    granted::Int = 0
    "The value of `steps_taken()` at which the running launch must stop."
    step_limit::Int = 0
    "The value of `processor_seconds()` at which it must stop."
    deadline::Float64 = 0.0
    "Processor time that finished launches took."
    seconds::Float64 = 0.0
    "Multiplies every limit."
    scale::Float64 = 1.0
end

const BUDGET = Budget()

"Forget the work done so far, before another script runs in this process."
function reset_budget!()
    BUDGET.fuel = BUDGET.granted = 0
    BUDGET.seconds = 0.0
    return nothing
end

steps_taken() = BUDGET.granted - BUDGET.fuel
processor_seconds() = ccall(:clock, Clong, ()) / 1e6

@inline function spend(steps::Int)
    (BUDGET.fuel -= steps) < 0 && refuel()
    return nothing
end

@noinline function refuel()
    BUDGET.granted += STEPS_PER_CHECK - BUDGET.fuel
    BUDGET.fuel = STEPS_PER_CHECK
    EXECUTOR.running || return nothing
    steps_taken() > BUDGET.step_limit && throw(out_of_steps())
    processor_seconds() > BUDGET.deadline && throw(out_of_time())
    return nothing
end

launch_steps() = round(Int, LAUNCH_STEPS * BUDGET.scale)
launch_seconds() = LAUNCH_SECONDS * BUDGET.scale

function over_budget(per_launch::Int, unit::String)
    return Skip("it exceeds the work budget of $per_launch $unit for a launch and " *
                "$(LAUNCHES_PER_SCRIPT * per_launch) for a script " *
                "(KERNLENS_WORK_BUDGET=10 allows ten times as much)")
end

out_of_steps() = over_budget(launch_steps(), "steps")
out_of_time() = over_budget(ceil(Int, launch_seconds()), "seconds")

function budget_scale()
    text = get(ENV, "KERNLENS_WORK_BUDGET", "")
    scale = isempty(text) ? 1.0 : tryparse(Float64, text)
    (scale === nothing || !(0 < scale <= 1e6)) &&
        throw(Skip("KERNLENS_WORK_BUDGET is not a number above 0 and at most 1000000"))
    return scale
end

"Set the step limit for a launch of `threads` threads, or throw `Skip` if it cannot fit."
function reserve_steps(threads::Float64)
    BUDGET.scale = budget_scale()
    allowed = min(launch_steps(), LAUNCHES_PER_SCRIPT * launch_steps() - steps_taken())
    threads * THREAD_STEPS > allowed && throw(out_of_steps())
    seconds_left() > 0 || throw(out_of_time())
    BUDGET.step_limit = steps_taken() + allowed
    return nothing
end

seconds_left() = min(launch_seconds(), LAUNCHES_PER_SCRIPT * launch_seconds() - BUDGET.seconds)

const SIGFPE = Cint(8)
const SIGVTALRM = Cint(26)
const ITIMER_VIRTUAL = Cint(1)

"""
Have a `DivideError` thrown in the running task after `seconds` of processor time; 0 cancels that.

A loop of pure arithmetic never calls `spend` and has no safepoint, so only a signal can end it.
Julia's handler for `SIGFPE` throws from wherever the task is, and is borrowed for the timer. That
is safe in such a loop and not in Julia's runtime, so the timer must be set well past the deadline
that `refuel` enforces. The signal goes to the main thread; elsewhere no timer is set.
"""
function interrupt_after(seconds::Float64)
    (Sys.isunix() && Threads.threadid() == 1) || return nothing
    if seconds > 0
        action = zeros(UInt8, 256) # Room for any platform's `struct sigaction`.
        ccall(:sigaction, Cint, (Cint, Ptr{UInt8}, Ptr{UInt8}), SIGFPE, C_NULL, action)
        ccall(:sigaction, Cint, (Cint, Ptr{UInt8}, Ptr{UInt8}), SIGVTALRM, action, C_NULL)
    end
    timer = Clong[0, 0, ceil(Clong, seconds), 0]
    ccall(:setitimer, Cint, (Cint, Ptr{Clong}, Ptr{Clong}), ITIMER_VIRTUAL, timer, C_NULL)
    return nothing
end
