# Where a work item is, the memory that it reaches, and how it meets the others.

export AS, atomic_work_item_fence, barrier, get_work_dim, mem_fence, oneDeviceArray, oneDeviceMatrix, oneDeviceVector
export oneLocalArray, read_mem_fence, sub_group_barrier, sub_group_shuffle, sub_group_shuffle_xor, work_group_barrier
export write_mem_fence

module AS
const Function, CrossWorkgroup, UniformConstant, Workgroup, Generic = 0, 1, 2, 3, 4
end

Device.define_device_array(oneAPI, INTEL, :oneDevice)

@intrinsic INTEL @inline oneLocalArray(::Type{T}, dims::Any) where {T} = KernlensPortable.local_array(INTEL, T, dims)

# In a module of their own, since they have the names of Base's macros.
module Printing end
Device.define_printing(Printing, "")
import .Printing: @print, @printf, @println, @show

for (name, value) in (:get_local_id => :(Device.thread_position()), :get_group_id => :(Device.block_position()),
                      :get_global_id => :(Device.global_position(Int)), :get_global_offset => (x=1, y=1, z=1),
                      :get_local_size => :(Device.block_size()), :get_enqueued_local_size => :(Device.block_size()),
                      :get_num_groups => :(Device.grid_size()), :get_global_size => :(Device.global_size(Int)))
    @eval @intrinsic INTEL @inline function $name(axis::Integer=1)::Int
        (; x, y, z) = $value
        return ifelse(axis == 1, x, ifelse(axis == 2, y, z))
    end
    @eval export $name
end

@inline function global_linear_id()
    position, size = Device.global_position(Int), Device.global_size(Int)
    return ((position.z - 1) * size.y + position.y - 1) * size.x + position.x
end

for (name, value) in (:get_global_linear_id => :(global_linear_id()),
                      :get_local_linear_id => :(Device.local_rank() + 1),
                      :get_sub_group_id => :(Device.own_warp() + 1),
                      :get_sub_group_local_id => :(Device.own_lane() + 1),
                      :get_sub_group_size => :(Device.present_lanes()),
                      :get_max_sub_group_size => :(Device.lane_count()),
                      :get_num_sub_groups => :(Device.warp_count()),
                      :get_enqueued_num_sub_groups => :(Device.warp_count()),
                      :get_work_dim => 3)
    @eval @intrinsic INTEL @inline $name()::Int = $value % Int
    @eval export $name
end

const LOCAL_MEM_FENCE, GLOBAL_MEM_FENCE, IMAGE_MEM_FENCE = UInt32(1), UInt32(2), UInt32(4)

@enum(memory_scope, memory_scope_work_item, memory_scope_sub_group, memory_scope_work_group, memory_scope_device,
      memory_scope_all_svm_devices, memory_scope_all_devices)
@enum(memory_order, memory_order_relaxed, memory_order_acquire, memory_order_release, memory_order_acq_rel,
      memory_order_seq_cst)

@intrinsic INTEL @inline work_group_barrier(flags::Integer, ::memory_scope=memory_scope_work_group)::Nothing =
    Device.partial_barrier(flags & LOCAL_MEM_FENCE != 0, flags & GLOBAL_MEM_FENCE != 0)
@inline barrier(flags::Integer) = work_group_barrier(flags)
@intrinsic INTEL @inline sub_group_barrier(::Integer, ::memory_scope=memory_scope_sub_group)::Nothing =
    Device.lane_barrier()

@intrinsic INTEL @inline atomic_work_item_fence(::Integer, ::memory_order, ::memory_scope)::Nothing =
    Device.threadfence()

for name in (:mem_fence, :read_mem_fence, :write_mem_fence)
    @eval @intrinsic INTEL @inline $name(::Integer)::Nothing = Device.threadfence_block()
end

const Shuffled = Union{Base.BitInteger64,Base.IEEEFloat}

@intrinsic INTEL @inline sub_group_shuffle(value::Shuffled, lane::Integer) = Device.lane_value(value, UInt32(lane - 1))
@intrinsic INTEL @inline sub_group_shuffle_xor(value::Shuffled, mask::Integer) =
    Device.lane_value(value, Device.own_lane() ⊻ UInt32(mask))
