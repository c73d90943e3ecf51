# The lanes of a warp as the other vendors have them: no mask names those that take part. They are the ones
# that come to the operation together, and lib/IR/Lower/Execution.h lists the calls.

"The expression that calls the simulator's lane operation `name` on `values`, expressions for `UInt64`s."
function lane_call(name::String, values::Any...)
    types = join(("i64" for _ in values), ", ")
    operands = join(("i64 %a$position" for position in 1:length(values)), ", ")
    return llvm_call("%result = call i64 @kernlens_lane_$name($operands)\nret i64 %result", UInt64,
                     (value => UInt64 for value in values)...;
                     globals="declare i64 @kernlens_lane_$name($types) convergent")
end

const UNMASKED = (APPLE, AMD, INTEL)

@eval begin
    @device_function UNMASKED @inline lane_count()::UInt32 = $(lane_call("count")) % UInt32
    "`word` of the lane `source`, counted from 0."
    @device_function UNMASKED @inline lane_word(word::UInt32, source::UInt32)::UInt32 =
        $(lane_call("read", :(word % UInt64), :(source % UInt64))) % UInt32
    "A bit for each lane whose `vote` holds."
    @device_function UNMASKED @inline lane_votes(vote::Bool)::UInt64 = $(lane_call("votes", :(vote % UInt64)))
    @device_function UNMASKED @inline lane_barrier()::Nothing = ($(lane_call("barrier")); nothing)
end

@gpu NVIDIA @inline lane_count() = UInt32(WARP_SIZE)
@gpu NVIDIA @inline lane_word(word::UInt32, source::UInt32) = shuffle(Val(:idx), FULL_MASK, word, source, UInt32(31))
@gpu NVIDIA @inline lane_votes(vote::Bool) = ballot(FULL_MASK, vote) % UInt64
@gpu NVIDIA @inline lane_barrier() = warp_barrier(FULL_MASK)

"The running thread's lane and warp, counted from 0."
@inline own_lane() = local_rank() % UInt32 & (lane_count() - UInt32(1))
@inline own_warp() = Base.udiv_int(local_rank() % UInt32, lane_count())
@inline warp_count() = Base.udiv_int(volume(block_size()) % UInt32 + lane_count() - UInt32(1), lane_count())

"The lanes of the running thread's warp that have a thread."
@inline present_lanes() = min(lane_count(), volume(block_size()) % UInt32 - own_warp() * lane_count())

"`value` of the lane `source`, counted from 0."
@inline lane_value(value::Word, source::UInt32) =
    reinterpret(typeof(value), lane_word(reinterpret(UInt32, value), source))
@inline lane_value(value::Any, source::UInt32) = shfl_recurse(part -> lane_value(part, source), value)

"`value` of the lane at `place` among the `width` that the running one is with; its own if there is none."
@inline function segment_value(value::Any, place::Int32, width::Integer)
    lane, size = own_lane(), width % UInt32
    return lane_value(value, place % UInt32 < size ? lane & -size + place % UInt32 : lane)
end

"The running thread's place, from 0, among `width` lanes."
@inline segment_place(width::Integer) = (own_lane() & (width % UInt32 - UInt32(1))) % Int32

"`op` over the `value`s of those lanes among `lanes` that take part, in their order; `empty` if there are none."
@inline function fold_lanes(op::F, value::T, lanes::UInt64, empty::T) where {F,T}
    members, total, started = lane_votes(true), empty, false
    while members != 0
        source = trailing_zeros(members) % UInt32
        other = lane_value(value, source)
        if isodd(lanes >> source)
            total, started = started ? op(total, other) : other, true
        end
        members &= members - 1
    end
    return total
end

"The lanes before the running one, and that one too if `inclusive`."
@inline earlier_lanes(inclusive::Bool) = UInt64(1) << (own_lane() + inclusive) - UInt64(1)
