# Where a work item is, and how it waits or ends.

const _max_group_size = Common.MAX_THREADS_PER_BLOCK

for (names, value) in (((:workitemIdx, :threadIdx), :(Common.thread_position())),
                       ((:workgroupIdx, :blockIdx), :(Common.block_position())),
                       ((:workgroupDim, :blockDim), :(Common.block_size())),
                       ((:gridGroupDim,), :(Common.grid_size())), ((:gridItemDim,), :(Common.global_size(UInt32)))),
    name in names

    @eval @intrinsic AMD @inline $name()::@NamedTuple{x::UInt32, y::UInt32, z::UInt32} =
        Common.as_integers(UInt32, $value)
    for axis in (:x, :y, :z)
        @eval @inline $(Symbol(name, :_, axis))() = $name().$axis
    end
end

@intrinsic AMD @inline sync_workgroup()::Nothing = Common.full_barrier()
@intrinsic AMD @inline sync_grid()::Nothing = Common.grid_barrier()
@intrinsic AMD @inline sync_workgroup_count(vote::Cint)::Cint = Common.block_barrier(vote)
@inline sync_workgroup_or(vote::Cint) = Cint(sync_workgroup_count(vote) != 0)
@inline sync_workgroup_and(vote::Cint) = Cint(sync_workgroup_count(Cint(vote == 0)) == 0)

const endpgm, trap, debugtrap = Common.exit_thread, Common.trap, Common.trap
