# Reductions among threads. CUDA.jl's array reductions use these, and so do many users' kernels.

"Combine the `value`s of a warp, in the order of its lanes. The first lane gets the result."
@inline function reduce_warp(op::Any, value::Any)
    for step in 0:trailing_zeros(WARP_SIZE)-1
        value = op(value, shfl_down_sync(FULL_MASK, value, UInt32(1) << step))
    end
    return value
end

"""
    reduce_block(op, value, neutral, Val(shuffle))

Combine the `value`s of a block; its first thread gets the result. Without shuffles the launch must
provide dynamic shared memory for one value per thread.
"""
@inline function reduce_block(op::Any, value::T, neutral::Any, ::Val{true}) where {T}
    of_warps = CuStaticSharedArray(T, WARP_SIZE)
    warp, lane = divrem(threadIdx().x - 1, WARP_SIZE)
    total = reduce_warp(op, value)
    lane == 0 && (@inbounds of_warps[warp+1] = total)
    sync_threads()
    warp == 0 || return neutral
    return reduce_warp(op, lane * WARP_SIZE < blockDim().x ? @inbounds(of_warps[lane+1]) : neutral)
end

@inline function reduce_block(op::Any, value::T, neutral::Any, ::Val{false}) where {T}
    count, own = Int(blockDim().x), Int(threadIdx().x)
    totals = CuDynamicSharedArray(T, count)
    @inbounds totals[own] = value
    span = 1
    @inbounds while span < count
        sync_threads()
        if (own - 1) & (2span - 1) == 0
            totals[own] = op(totals[own], own + span <= count ? totals[own+span] : neutral)
        end
        span *= 2
    end
    return own == 1 ? @inbounds(totals[1]) : value
end
