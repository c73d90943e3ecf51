# A launch's layout in upstream's terms, for packages that ask how their range is divided.

"The `NDRange` of a launch, and whether some of its items lie outside the range."
function partition(kernel::Kernel, range::Any, workgroup::Any)
    workgroup === nothing && workgroupsize(kernel) === DynamicSize &&
        error("a kernel with no static workgroup size needs one to be partitioned")
    layout = lay_out(kernel, range, workgroup, CPU_GRAINSIZE)
    return iteration_space(layout), NDIteration.partition(layout.range, layout.workgroup)[3]
end

@inline function iteration_space(layout::Partition{N,Workgroup}) where {N,Workgroup}
    items = Workgroup === DynamicSize ? CartesianIndices(layout.workgroup) : nothing
    return NDRange{N,DynamicSize,Workgroup}(CartesianIndices(layout.groups), items)
end

default_cpu_workgroupsize(range::Tuple) = Tuple(default_workgroup(Int[range...], CPU_GRAINSIZE))

function launch_config(kernel::Kernel, range::Any, workgroup::Any)
    range, workgroup = map(size::Any -> size isa Integer ? (size,) : size, (range, workgroup))
    is_open = workgroup === nothing && workgroupsize(kernel) === DynamicSize
    # A GPU back end settles an open size only once the kernel is compiled.
    is_open && backend(kernel) isa CPU && (workgroup = default_cpu_workgroupsize(range))
    space, check = partition(kernel, range, is_open ? something(workgroup, range) : workgroup)
    return ndrange(kernel) <: StaticSize ? nothing : range, workgroup, space, check
end

@inline __iterspace(ctx::CompilerMetadata) = iteration_space(ctx.partition)
@inline __workitems_iterspace(ctx::CompilerMetadata) = workitems(__iterspace(ctx))
@inline __groupindex(ctx::CompilerMetadata) = __index_Group_Cartesian(ctx)
@inline __dynamic_checkbounds(::CompilerMetadata) = true
Base.ndims(ctx::CompilerMetadata) = length(ctx.partition.range)

__size(dims::Union{Int,Tuple}) = Tuple{dims...}
