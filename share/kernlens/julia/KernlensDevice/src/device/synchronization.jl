# Barriers and fences.

"Wait for the block, and count the threads whose `vote` is not zero."
@device_function @inline block_barrier(vote::Int32)::Int32 =
    ccall("llvm.nvvm.barrier0.popc", llvmcall, Int32, (Int32,), vote)

"Wait until every thread of the block has come here."
@intrinsic NVIDIA @inline sync_threads()::Nothing = ccall("llvm.nvvm.barrier0", llvmcall, Cvoid, ())

"The same for every vendor."
@device_function @inline full_barrier()::Nothing = ccall("llvm.nvvm.barrier0", llvmcall, Cvoid, ())

# It orders the accesses to shared memory only if `shared`, and to the device's only if `device`.
@eval @device_function @inline function partial_barrier(shared::Bool, device::Bool)::Nothing
    $(marker_call("barrier_order", :(Int(shared)), :(Int(device))))
    return full_barrier()
end

"`sync_threads`, returning for how many threads `predicate` holds."
@inline sync_threads_count(predicate::Any) = block_barrier(cconvert(Int32, predicate))
"`sync_threads`, returning whether `predicate` holds for any thread."
@inline sync_threads_or(predicate::Any) = sync_threads_count(predicate) != Int32(0)
"`sync_threads`, returning whether `predicate` holds for all threads."
@inline sync_threads_and(predicate::Any) = !sync_threads_or(cconvert(Int32, predicate) == Int32(0))

"`sync_threads` on the barrier numbered `id`, which threads may reach from different places."
@inline barrier_sync(id::Any=0) = numbered_barrier(cconvert(Int32, id))

@device_function @inline numbered_barrier(id::Int32)::Nothing =
    ccall("llvm.nvvm.barrier.sync", llvmcall, Cvoid, (Int32,), id)

"Wait until the lanes in `mask` have come here."
@inline sync_warp(mask::Any=FULL_MASK) = warp_barrier(cconvert(UInt32, mask))

@intrinsic NVIDIA @inline warp_barrier(mask::UInt32)::Nothing =
    ccall("llvm.nvvm.bar.warp.sync", llvmcall, Cvoid, (UInt32,), mask)

for (name, scope) in ((:threadfence_block, "cta"), (:threadfence, "gl"),
                      (:threadfence_system, "sys"))
    @eval @device_function @inline $name()::Nothing =
        ccall($("llvm.nvvm.membar.$scope"), llvmcall, Cvoid, ())
end

"Pause the thread for about `nanoseconds`."
@inline nanosleep(nanoseconds::Unsigned) = (require_capability(Val(70)); pause(convert(UInt32, nanoseconds)))

@eval @device_function @inline pause(nanoseconds::UInt32)::Nothing = $(llvm_call("""
    call void asm sideeffect "nanosleep.u32 \$0;", "r"(i32 %a1)
    ret void""", Nothing, :nanoseconds => UInt32))
