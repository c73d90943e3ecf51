# Kernel objects, and the division of a launch's index range into workgroups.

"A `@kernel` function bound to a back end. Call it with the arguments and `ndrange` to launch it."
struct Kernel{B,Workgroup<:_Size,Range<:_Size,F}
    backend::B
    f::F
end

KernlensHooks.guard_fields(KernelAbstractions, Kernel)

backend(kernel::Kernel) = kernel.backend
workgroupsize(::Kernel{<:Any,Workgroup}) where {Workgroup} = Workgroup
ndrange(::Kernel{<:Any,<:Any,Range}) where {Range} = Range

Base.similar(kernel::Kernel{B,Workgroup,Range}, f::F) where {B,Workgroup,Range,F} =
    Kernel{B,Workgroup,Range,F}(kernel.backend, f)

size_type(size::_Size) = typeof(size)
size_type(size::Union{Integer,Tuple}) = typeof(StaticSize(size))

"An `ndrange` as a tuple of sizes, and from version 0.10 also of ranges."
axes_of(size::Any) = (size...,)

extent_of(size::Integer) = Int(size)
offset_of(::Integer) = 0

if has_names_of(v"0.10")
    const Ranges = Union{AbstractUnitRange,CartesianIndices,Tuple{Vararg{Union{Integer,AbstractUnitRange}}}}

    size_type(ranges::Ranges) = StaticSize{axes_of(ranges)}
    size_type(size::Tuple{Vararg{Integer}}) = typeof(StaticSize(size))
    axes_of(range::AbstractUnitRange) = (range,)
    axes_of(indices::CartesianIndices) = indices.indices
    extent_of(range::AbstractUnitRange) = Int(length(range))
    offset_of(range::AbstractUnitRange) = Int(first(range)) - 1
end

Base.@nospecializeinfer function construct(
        @nospecialize(f::Any), @nospecialize(backend::Backend),
        @nospecialize(workgroup::Any=DynamicSize()), @nospecialize(range::Any=DynamicSize()))
    return Kernel{typeof(backend),size_type(workgroup),size_type(range),typeof(f)}(backend, f)
end

"The name that the user gave to the kernel. One that a macro made up keeps its `#`."
function kernel_name(@nospecialize(kernel::Kernel))
    name = chopprefix(lstrip(String(nameof(kernel.f)), '#'), "gpu_")
    # A local function has the name of the one around it after its own.
    return String(startswith(name, '#') ? name : first(split(name, '#')))
end

"The size that the kernel object or else the launch gives, or `nothing`. The two must agree."
function chosen_size(@nospecialize(static::Type), @nospecialize(given::Any), what::String)
    dims = given === nothing ? nothing : Int[map(extent_of, axes_of(given))...]
    static === DynamicSize && return dims
    static <: StaticSize || KernlensHooks.lack(Val(static))
    fixed = Int[map(extent_of, static.parameters[1])...]
    dims === nothing || dims == fixed ||
        error("the kernel was made for the $what $(Tuple(fixed)) but launched with $(Tuple(dims))")
    return fixed
end

"A workgroup of at most `limit` items that covers as much of the first dimensions as it can."
function default_workgroup(range::Vector{Int}, limit::Int)
    workgroup = Int[]
    for extent in range
        push!(workgroup, clamp(extent, 1, limit))
        limit ÷= workgroup[end]
    end
    return workgroup
end

"""
The layout of one launch. `Workgroup` and `Range` repeat the sizes that are static, which makes them
constants inside the kernel. `offsets` is `nothing` if every index starts at 1.
"""
struct Partition{N,Workgroup<:_Size,Range<:_Size,Offsets}
    range::NTuple{N,Int}
    workgroup::NTuple{N,Int}
    groups::NTuple{N,Int}
    offsets::Offsets
end

"From 0.10 a launch over no index is not compiled."
is_left_out(@nospecialize(layout::Partition)) = behaves_as(v"0.10") && 0 in layout.range

"Lay out a launch, with workgroups of at most `limit` items unless the user chose their size."
function lay_out(@nospecialize(kernel::Kernel), @nospecialize(given_range::Any),
                 @nospecialize(given_workgroup::Any), limit::Int)
    _, Workgroup, Range = typeof(kernel).parameters
    # Before 0.10, a GPU back end does not look at a launch's range if the kernel object has one.
    Range <: StaticSize && !(kernel.backend isa CPU) && !behaves_as(v"0.10") && (given_range = nothing)
    range = chosen_size(Range, given_range, "ndrange")
    range === nothing && error("a kernel with no static range needs `ndrange` at its launch")
    workgroup = chosen_size(Workgroup, given_workgroup, "workgroup size")
    workgroup === nothing && (workgroup = default_workgroup(range, limit))
    length(workgroup) <= length(range) ||
        error("the workgroup $(Tuple(workgroup)) has more dimensions than ndrange $(Tuple(range))")
    append!(workgroup, fill(1, length(range) - length(workgroup)))
    Padded = Workgroup === DynamicSize ? DynamicSize : StaticSize{(workgroup...,)}
    groups = map(cld, range, workgroup)
    shifts = Int[map(offset_of, given_range === nothing ? Range.parameters[1] : axes_of(given_range))...]
    offsets = all(iszero, shifts) ? nothing : (shifts...,)
    Extents = Range === DynamicSize ? DynamicSize : StaticSize{(range...,)}
    return Partition{length(range),Padded,Extents,typeof(offsets)}((range...,), (workgroup...,), (groups...,), offsets)
end
