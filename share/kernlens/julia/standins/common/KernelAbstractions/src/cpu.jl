# The CPU back end, which runs as host code the kernels that `launch_as_gpu` does not take.
#
# One task runs a workgroup's items in turn. An item that meets a barrier keeps that task, and a new
# one takes over the remaining items; so a kernel without barriers pays for none.

"The most items in a workgroup whose size the script does not give."
const CPU_GRAINSIZE = 1024

mutable struct Workgroup
    const number::Int
    next_item::Int
    const memory::Dict{Symbol,Any}
    "What the running task reports as it stops: itself at a barrier, an exception, or `nothing`."
    const reports::Channel{Union{Task,CapturedException,Nothing}}
end

struct HostLane
    group::Workgroup
    item::Int
end

group_number(lane::HostLane) = lane.group.number
item_number(lane::HostLane) = lane.item

SharedMemory(lane::HostLane, ::Type{T}, ::Val{dims}, ::Val{id}) where {T,dims,id} =
    get!(() -> Array{T}(undef, dims), lane.group.memory, id)::Array{T,length(dims)}

function __synchronize(lane::HostLane)
    put!(lane.group.reports, current_task())
    wait()
    return nothing
end

function run_items(f::F, group::Workgroup, layout::Partition, args::Tuple) where {F}
    while group.next_item <= prod(layout.workgroup)
        lane = HostLane(group, group.next_item)
        group.next_item += 1
        f(CompilerMetadata(lane, layout), args...)
    end
    return nothing
end

function item_task(group::Workgroup, job::Vector{Any})
    return Task() do
        report = try
            run_items(job[1], group, job[2], job[3])
        catch exception
            CapturedException(exception, catch_backtrace())
        end
        put!(group.reports, report)
    end
end

"Let `task` run until it stops, and add it to `waiting` if that was at a barrier. Returns what it threw, if it did."
function advance!(waiting::Vector{Task}, group::Workgroup, task::Task)
    schedule(task)
    report = take!(group.reports)
    report isa Task && push!(waiting, report)
    return report isa CapturedException ? report : nothing
end

"Run the workgroups `numbers` of `job`, a function, its layout and its arguments, up to an exception, and return that."
function run_workgroups(job::Vector{Any}, numbers::AbstractVector{Int})
    items = prod(job[2].workgroup)::Int
    for number in numbers
        group, waiting = Workgroup(number, 1, Dict{Symbol,Any}(), fieldtype(Workgroup, :reports)(1)), Task[]
        while group.next_item <= items || !isempty(waiting)
            failure = advance!(waiting, group, group.next_item <= items ? item_task(group, job) : popfirst!(waiting))
            failure === nothing || return failure
        end
    end
    return nothing
end

"Have a launch on `backend` judged as a GPU would judge it. Returns whether that has dealt with it."
launch_as_gpu(backend::Backend, ::Kernel, ::Partition, ::Tuple) = false

function (kernel::Kernel{CPU})(args::Any...; ndrange::Any=nothing, workgroupsize::Any=nothing)
    @nospecialize
    layout = lay_out(kernel, ndrange, workgroupsize, CPU_GRAINSIZE)
    is_left_out(layout) && return nothing
    if !(Base.invokelatest(launch_as_gpu, kernel.backend, kernel, layout, args)::Bool)
        failure = run_workgroups(Any[kernel.f, layout, args], 1:prod(layout.groups)::Int)
        failure === nothing || throw(failure.ex)
    end
    # Last, so that a fault that a GPU shares is reported as that alone.
    behaves_as(v"0.10") || 0 in layout.range || refuse_cpu_limits(kernel, args)
    return nothing
end
