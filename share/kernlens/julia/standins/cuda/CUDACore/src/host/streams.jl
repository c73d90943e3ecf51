# Streams and events. Every operation has ended by the time it returns, so there is nothing to order.

export CuEvent, CuStream, default_stream, device_synchronize, elapsed, legacy_stream
export per_thread_stream, priority, priority_range, record, stream, stream!, synchronize

@enum StreamFlags STREAM_DEFAULT STREAM_NON_BLOCKING
@enum EventFlags EVENT_DEFAULT EVENT_BLOCKING_SYNC EVENT_DISABLE_TIMING

mutable struct CuStream
    priority::Int
    CuStream(; flags::StreamFlags=STREAM_DEFAULT, priority::Union{Integer,Nothing}=nothing) =
        new(something(priority, 0))
end

const DEFAULT_STREAM = CuStream()

default_stream() = DEFAULT_STREAM
legacy_stream() = DEFAULT_STREAM
per_thread_stream() = DEFAULT_STREAM
priority(s::CuStream) = s.priority
priority_range() = 0:-1:-5

"The stream of the running task."
stream() = get!(CuStream, task_local_storage(), CuStream)::CuStream
stream!(s::CuStream) = (task_local_storage(CuStream, s); nothing)
stream!(f::Function, s::CuStream) = task_local_storage(f, CuStream, s)

active_state() = (; device=device(), context=context(), stream=stream(), math_mode=math_mode(),
                  math_precision=:TensorFloat32)

mutable struct CuEvent
    nanoseconds::UInt64
    CuEvent(::EventFlags=EVENT_DEFAULT) = new(0)
end

record(event::CuEvent, ::CuStream=DEFAULT_STREAM) = (event.nanoseconds = time_ns(); nothing)

"The seconds between two recorded events."
elapsed(start::CuEvent, stop::CuEvent) = Float32((stop.nanoseconds - start.nanoseconds) % Int64 / 1e9)

synchronize(::Union{CuStream,CuEvent,CuContext,CuArray}=DEFAULT_STREAM; options...) = nothing
device_synchronize(; options...) = nothing
isdone(::Union{CuStream,CuEvent}) = true
wait(::CuEvent, ::CuStream=DEFAULT_STREAM) = nothing
