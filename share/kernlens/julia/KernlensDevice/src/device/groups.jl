# Cooperative groups: a block, the grid, and the lanes that run together.

@eval @inline function arrivals_pointer()
    return $(llvm_call("ret i8 addrspace(1)* bitcast (i64 addrspace(1)* @grid_arrivals " *
                       "to i8 addrspace(1)*)", LLVMPtr{UInt64,AS.Global};
                       globals="@grid_arrivals = weak addrspace(1) global i64 0, align 8"))
end

# One thread of each block counts itself in, then waits for the count to reach the next multiple of
# the number of blocks. Unlike CUDA.jl's barrier this needs no workspace from the driver.
@eval @device_function @inline function grid_barrier()::Nothing
    $(marker_call("grid_barrier"))
    full_barrier()
    if local_rank() == 0
        blocks = volume(grid_size()) % UInt64
        threadfence()
        goal = (atomic_add!(arrivals_pointer(), UInt64(1)) ÷ blocks + 1) * blocks
        while atomic_add!(arrivals_pointer(), UInt64(0)) < goal
        end
        threadfence()
    end
    return full_barrier()
end

"The driver leaves the address of a workspace in two registers, for a cooperative launch alone."
@device_function @inline is_cooperative()::Bool =
    (ccall("llvm.nvvm.read.ptx.sreg.envreg1", llvmcall, UInt32, ()) |
     ccall("llvm.nvvm.read.ptx.sreg.envreg2", llvmcall, UInt32, ())) !== UInt32(0)

"A pointer that is promised to be a multiple of `N`, as `align{N}(pointer)` makes it."
struct Aligned{T,N}
    data::T
end

struct align{N} end

align{N}(data::T) where {N,T} = Aligned{T,N}(data)
Base.getindex(aligned::Aligned) = aligned.data

@device_function @noinline throw_misaligned() =
    @gputhrow "MisalignedAddress" "a pointer of `memcpy_async` is less aligned than it promises"

"CUDA.jl's cooperative groups."
module CG

using Core: LLVMPtr
using ..KernlensDevice: Aligned, assert_statically, active_mask, barrier_sync, blockDim, blockIdx, element_alignment, fns,
                        global_rank, gridDim, grid_barrier, is_cooperative, laneid, lanemask, popc, rank_of, shfl_sync,
                        sm_major, sync_warp, threadIdx, throw_misaligned, volume, vote_all_sync, vote_any_sync

export barrier_arrive, barrier_wait, block_index, block_rank, coalesced_group, coalesced_threads,
       dim_blocks, dim_threads, grid_group, group_index, is_valid, meta_group_rank, meta_group_size,
       num_blocks, num_threads, sync, this_grid, thread_block, this_thread_block, thread_index, thread_rank
export memcpy_async, wait, wait_prior

abstract type thread_group end

struct thread_block <: thread_group end
struct grid_group <: thread_group end

struct coalesced_group <: thread_group
    mask::UInt32
    size::UInt32
end

@inline coalesced_group(mask::UInt32) = coalesced_group(mask, popc(mask) % UInt32)

this_thread_block() = thread_block()
this_grid() = grid_group()
@inline coalesced_threads() = coalesced_group(active_mask())

thread_rank(::thread_block) = (rank_of(threadIdx(), blockDim()) + 1) % Int32
thread_rank(::grid_group) = global_rank() + 1
thread_rank(group::coalesced_group) = popc(group.mask & lanemask(<=))

num_threads(::thread_block) = volume(blockDim()) % Int32
num_threads(::grid_group) = volume(gridDim()) * volume(blockDim())
num_threads(group::coalesced_group) = group.size

@inline sync(::thread_block) = barrier_sync(0)
@inline sync(::grid_group) = grid_barrier()
@inline sync(group::coalesced_group) = sync_warp(group.mask)

barrier_arrive(::thread_block) = nothing
barrier_arrive(::grid_group) = UInt32(0)
@inline barrier_wait(group::Union{thread_block,grid_group}, ::Any) = sync(group)

group_index(::thread_block) = blockIdx()
thread_index(::thread_block) = threadIdx()
dim_threads(::thread_block) = blockDim()

@inline is_valid(::grid_group) = is_cooperative()
block_rank(::grid_group) = rank_of(blockIdx(), gridDim()) + 1
num_blocks(::grid_group) = volume(gridDim())
dim_blocks(::grid_group) = gridDim()
block_index(::grid_group) = blockIdx()

meta_group_rank(::coalesced_group) = UInt16(1)
meta_group_size(::coalesced_group) = UInt16(0)

"The `value` of the member with `rank`, or the thread's own if there is no such member."
function shfl(group::coalesced_group, value::Any, rank::Integer)
    lane = rank < 1 ? Int32(0) : fns(group.mask, 0, rank) + Int32(1)
    return shfl_sync(group.mask, value, lane > 0 ? lane : laneid())
end

shfl_down(group::coalesced_group, value::Any, distance::Integer) =
    shfl(group, value, thread_rank(group) + distance)
shfl_up(group::coalesced_group, value::Any, distance::Integer) =
    shfl(group, value, thread_rank(group) - distance)
vote_any(group::coalesced_group, predicate::Any) = vote_any_sync(group.mask, predicate)
vote_all(group::coalesced_group, predicate::Any) = vote_all_sync(group.mask, predicate)

const BROKEN_BALLOT = Val(Symbol("CUDA.jl's `CG.vote_ballot` uses an undefined name; use `vote_ballot_sync`"))

@inline vote_ballot(::coalesced_group, ::Any) = (assert_statically(false, BROKEN_BALLOT); UInt32(0))

const CopyingGroup = Union{thread_block,coalesced_group}

"Copy `bytes` together. Each member's share is done at once, which a correct kernel cannot notice."
@inline function copy_bytes(group::CopyingGroup, dest::LLVMPtr{<:Any,To},
                            source::LLVMPtr{<:Any,From}, bytes::Integer) where {To,From}
    position = Int(thread_rank(group))
    while position <= bytes
        byte = unsafe_load(reinterpret(LLVMPtr{UInt8,From}, source), position)
        unsafe_store!(reinterpret(LLVMPtr{UInt8,To}, dest), byte, position)
        position += Int(num_threads(group))
    end
    return nothing
end

"From capability 8.0 the unit of a copy is the alignment that both pointers promise, and a part of one is left out."
@inline function memcpy_async(group::CopyingGroup, dest::Union{LLVMPtr,Aligned}, source::Union{LLVMPtr,Aligned},
                              bytes::Integer)
    to, from = checked_pointer(dest), checked_pointer(source)
    spare = sm_major() >= 8 ? min(promise(dest), promise(source), 16) - 1 : 0
    copied = bytes % Int & ~spare
    copied > 0 && (UInt(to) | UInt(from)) % Int & spare != 0 && throw_misaligned()
    return copy_bytes(group, to, from, copied)
end

@inline promise(::LLVMPtr{T}) where {T} = element_alignment(T)
@inline promise(::Aligned{<:Any,N}) where {N} = N % Int

@inline checked_pointer(pointer::LLVMPtr) = pointer
@inline function checked_pointer(pointer::Aligned{<:Any,N}) where {N}
    assert_statically(ispow2(N), Val(Symbol("memcpy_async alignment must be a power of 2")))
    return pointer.data
end

@inline wait(group::CopyingGroup) = sync(group)
@inline wait_prior(group::CopyingGroup, ::Integer) = sync(group)

end

KernlensHooks.define_lacking(CG, """
    accelerated_async_copy astype get_grid_workspace inline_copy is_cta_master pack_lanes pipeline_commit
    pipeline_memcpy_async pipeline_wait_prior vec3_to_linear""")
