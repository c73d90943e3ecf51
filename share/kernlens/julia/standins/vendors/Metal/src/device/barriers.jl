# Barriers, which order only the kinds of memory that their flags name.

export MemoryFlags, atomic_thread_fence, memory_order, simdgroup_barrier, thread_scope, threadgroup_barrier

@enum(MemoryFlags::UInt32, MemoryFlagNone = 0, MemoryFlagDevice = 1, MemoryFlagThreadGroup = 2, MemoryFlagTexture = 4,
      MemoryFlagThreadGroup_ImgBlock = 8)
@enum(memory_order::Int32, memory_order_relaxed = 0, memory_order_acquire = 2, memory_order_release,
      memory_order_acq_rel, memory_order_seq_cst)
@enum(thread_scope::Int32, thread_scope_thread, thread_scope_threadgroup, thread_scope_device,
      thread_scope_simdgroup = 4)

const Flags = Union{MemoryFlags,Integer}

for op in (:|, :&), (A, B) in ((MemoryFlags, Flags), (Integer, MemoryFlags))
    @eval Base.$op(a::$A, b::$B) = $op(UInt32(a), UInt32(b))
end

@intrinsic APPLE @inline threadgroup_barrier(flags::Flags=MemoryFlagNone)::Nothing =
    Device.partial_barrier(flags & MemoryFlagThreadGroup != 0, flags & MemoryFlagDevice != 0)

@intrinsic APPLE @inline simdgroup_barrier(::Flags=MemoryFlagNone)::Nothing = Device.lane_barrier()

@intrinsic APPLE @inline atomic_thread_fence(::Union{Flags,Val}, ::Union{memory_order,Val},
                                             ::Union{thread_scope,Val}=thread_scope_device)::Nothing =
    Device.threadfence()
