# The KernelAbstractions back ends.

"A vendor's back end. It has a method for `vendor_of`, and its arrays for `KA.get_backend`."
abstract type VendorBackend <: KA.GPU end

KernlensHooks.guard_fields(KernlensPortable, VendorBackend)

KA.get_backend(a::Tridiagonal) = KA.get_backend(a.d)

function KA.allocate(backend::VendorBackend, T::Type, dims::Tuple; unified::Bool=false)
    vendor = vendor_of(backend)
    memory = unified ? KernlensHost.shared_memory(vendor) : KernlensHost.private_memory(vendor)
    return array_type(vendor){T,length(dims),memory}(undef, dims)
end

# A script that asks is told what all the back ends that judge its kernels can do.
KA.supports_float64(backend::Union{VendorBackend,KA.CPU}) = !(:metal in KernlensHooks.BACKENDS)

Adapt.adapt_storage(backend::VendorBackend, a::AbstractArray) = adapt(array_type(vendor_of(backend)), a)
Adapt.adapt_storage(::KA.CPU, a::GpuArray) = Array(a)
if KA.behaves_as(v"0.10")
    Adapt.adapt_storage(::KA.CPU, a::AbstractArray) = isbits(a) ? a : adapt(Array, a)
end
Adapt.adapt_storage(::KA.ConstAdaptor, a::DeviceArray) = KernlensDevice.Const(a)

"A work item that is a GPU's thread, in a one-dimensional block and grid."
struct ThreadLane end

@inline KA.group_number(::ThreadLane) = KernlensDevice.block_position().x
@inline KA.item_number(::ThreadLane) = KernlensDevice.thread_position().x
@inline KA.__synchronize(::Union{ThreadLane,Nothing}) = KernlensDevice.full_barrier()
@inline KA.SharedMemory(::Union{ThreadLane,Nothing}, ::Type{T}, ::Val{dims}, ::Val) where {T,dims} =
    local_array(running_vendor(), T, dims)

# The ordinary method prints on the host, for the CPU back end.
KernlensDevice.@device_override @inline KA.__print(parts::Any...) = KernlensDevice.cuprint(parts...)

"The workgroup size where the script gives none. Any kernel can be launched with it on a real GPU."
const DEFAULT_WORKGROUP = 256

"The size that the back end itself gives to the workgroups of `items` items. Only a kernel that can tell gets it."
tuned_workgroup(::VendorBackend, ::KernlensHooks.Kernel, items::Int) = DEFAULT_WORKGROUP

function (kernel::KA.Kernel{<:VendorBackend})(args::Any...; ndrange::Any=nothing, workgroupsize::Any=nothing)
    @nospecialize
    layout, vendor = KA.lay_out(kernel, ndrange, workgroupsize, DEFAULT_WORKGROUP), vendor_of(kernel.backend)
    KA.is_left_out(layout) && return nothing
    arguments = pushfirst!(KernlensHost.all_converted(vendor, Any[args...]), KA.CompilerMetadata(ThreadLane(), layout))
    f = converted(vendor, kernel.f)
    # A workgroup size that the kernel's type has is a bound on its registers.
    threads = KA.workgroupsize(kernel) === KA.DynamicSize ? 0 : prod(layout.workgroup)::Int
    compiled = KernlensDevice.compile(vendor, f, KernlensDevice.signature_of(arguments);
                                      name=KA.kernel_name(kernel), origin=:kernelabstractions, bounds=(threads, 0, 0),
                                      always_inline=hasproperty(kernel.backend, :always_inline) &&
                                          kernel.backend.always_inline)
    # No `Refusal`, since the size may follow from values that were not computed. What CUDA.jl 6.5 does is not known.
    0 in layout.range && threads == 0 && workgroupsize === nothing && !KernlensHost.follows_base(vendor)::Bool &&
        error("with KernelAbstractions 0.9, a GPU back end divides by zero for an empty `ndrange` and no " *
              "workgroup size; skip the launch, or give a workgroup size")
    if threads == 0 && workgroupsize === nothing && !(0 in layout.range) &&
       !isempty(KA.marks(KA.GROUPED, kernel, (arguments[2:end]...,)))
        limit = Base.invokelatest(tuned_workgroup, kernel.backend, compiled, prod(layout.range)::Int)::Int
        layout = KA.lay_out(kernel, ndrange, nothing, limit)
        arguments[1] = KA.CompilerMetadata(ThreadLane(), layout)
    end
    GC.@preserve kernel args launch_groups(compiled, f, arguments, layout)
    return nothing
end

"Returns whether the launch came to no fault."
function launch_groups(compiled::KernlensHooks.Kernel, @nospecialize(f::Any), arguments::Vector{Any},
                       @nospecialize(layout::KA.Partition))
    shape, threads = Int[layout.groups...], prod(layout.workgroup)::Int
    prod(shape) == 0 && return true
    return KernlensDevice.launch(compiled, f, arguments; threads, blocks=prod(shape), shape).status !== :faulted
end

"The type of the context of a kernel that is declared, not launched, with a range of `rank` dimensions."
declared_context(rank::Int) =
    KA.CompilerMetadata{ThreadLane,KA.Partition{rank,KA.DynamicSize,KA.DynamicSize,Nothing}}
