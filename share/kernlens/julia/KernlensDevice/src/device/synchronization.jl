# Barriers and fences.

"Wait for the block, and count the threads whose `vote` is not zero."
block_barrier(vote::Int32) = wait_at(AT_BLOCK, ANY_SITE, vote % UInt32).tally % Int32
@gpu @inline block_barrier(vote::Int32) =
    ccall("llvm.nvvm.barrier0.popc", llvmcall, Int32, (Int32,), vote)

"Wait until every thread of the block has come here."
@inline sync_threads() = (wait_at(AT_BLOCK, call_site() % UInt32, UInt32(0)); nothing)
@gpu @inline sync_threads() = ccall("llvm.nvvm.barrier0", llvmcall, Cvoid, ())

"`sync_threads`, returning for how many threads `predicate` holds."
@inline sync_threads_count(predicate::Any) = block_barrier(cconvert(Int32, predicate))
"`sync_threads`, returning whether `predicate` holds for any thread."
@inline sync_threads_or(predicate::Any) = sync_threads_count(predicate) != Int32(0)
"`sync_threads`, returning whether `predicate` holds for all threads."
@inline sync_threads_and(predicate::Any) = !sync_threads_or(cconvert(Int32, predicate) == Int32(0))

"`sync_threads` on the barrier numbered `id`, which threads may reach from different places."
@inline barrier_sync(id::Any=0) = numbered_barrier(cconvert(Int32, id))

numbered_barrier(::Int32) = (block_barrier(Int32(0)); nothing)
@gpu @inline numbered_barrier(id::Int32) =
    ccall("llvm.nvvm.barrier.sync", llvmcall, Cvoid, (Int32,), id)

"Wait until the lanes in `mask` have come here."
@inline sync_warp(mask::Any=FULL_MASK) = warp_barrier(cconvert(UInt32, mask))

warp_barrier(mask::UInt32) = (wait_at(AT_WARP, mask, UInt32(0)); nothing)
@gpu @inline warp_barrier(mask::UInt32) =
    ccall("llvm.nvvm.bar.warp.sync", llvmcall, Cvoid, (UInt32,), mask)

# The executor runs one thread at a time, so its memory is always in order.
for (name, scope) in ((:threadfence_block, "cta"), (:threadfence, "gl"),
                      (:threadfence_system, "sys"))
    @eval $name() = (this_thread(); spend(ACCESS_STEPS))
    @eval @gpu @inline $name() = ccall($("llvm.nvvm.membar.$scope"), llvmcall, Cvoid, ())
end

"Pause the thread for about `nanoseconds`. The executor does not wait."
@inline nanosleep(nanoseconds::Unsigned) = pause(convert(UInt32, nanoseconds))

pause(::UInt32) = (this_thread(); spend(WAIT_STEPS))
@eval @gpu @inline pause(nanoseconds::UInt32) = $(llvm_call("""
    call void asm sideeffect "nanosleep.u32 \$0;", "r"(i32 %a1)
    ret void""", Nothing, :nanoseconds => UInt32))
