# Kernels that a script launches on KernelAbstractions' `CPU()`, judged as if its arrays were on a GPU.

"An adaptor that shows host arrays as device arrays."
mutable struct AsDevice
    "Each shares the memory of its host array, so the simulator's results reach the script."
    shared::Bool
    "One of the arguments is in memory that only a device reaches."
    met_private::Bool
    "The name of an array type among them that is not `Array`; empty if there is none."
    other::String
    const arrays::IdDict{Any,Any}
end

function Adapt.adapt_storage(to::AsDevice, a::Union{Array,BitArray})
    KernlensHost.is_storable(eltype(a)) || return a
    a isa BitArray && (to.other = "BitArray")
    return get!(to.arrays, a) do
        a isa Array && isbitstype(eltype(a)) && return unsafe_wrap(CuArray, a)
        to.shared = false
        return CuArray{eltype(a)}(undef, size(a))
    end
end

function Adapt.adapt_storage(to::AsDevice, a::KernlensHost.GpuArray)
    to.met_private |= KernlensHost.is_private(a)
    to.other = "GPU array"
    return a
end

"`x` as a kernel on a GPU would receive it. A struct that cannot hold device arrays stays as it is."
function as_kernel_argument(to::AsDevice, @nospecialize(x::Any))
    try
        return cudaconvert(adapt(to, x))
    catch exception
        exception isa Union{MethodError,TypeError,Refusal} || rethrow()
        return x
    end
end

"What one work item of a kernel that runs as host code is taken to cost."
const OPERATIONS_PER_ITEM = 5000

function KA.launch_as_gpu(::KA.CPU, @nospecialize(kernel::KA.Kernel),
                          @nospecialize(layout::KA.Partition), @nospecialize(args::Tuple))
    KernlensHooks.JUDGES_CPU_KERNELS[] || return false
    to = AsDevice(true, false, "", IdDict{Any,Any}())
    converted = Any[KA.CompilerMetadata(KernlensPortable.ThreadLane(), layout)]
    for position in 1:nfields(args)
        push!(converted, as_kernel_argument(to, getfield(args, position)))
    end
    f = as_kernel_argument(to, kernel.f)
    KA.behaves_as(v"0.10") && !isempty(to.other) &&
        throw(Refusal("from KernelAbstractions 0.10, a kernel on `CPU()` takes no $(to.other); convert it with `Array`"))
    compiled = KernlensDevice.compile(NVIDIA, f, KernlensDevice.signature_of(converted);
                                      name=KA.kernel_name(kernel), origin=:kernelabstractions,
                                      on_cpu=true)
    # Before 0.10 the kernel is host code, so each element that it takes of a device array is scalar indexing.
    indexes_device = to.met_private && !KernlensHost.GPUArraysCore.scalar_allowed()
    # A workgroup too large for a GPU is a choice made for the CPU, and no fault of the kernel's.
    fits = prod(layout.workgroup) <= KernlensDevice.MAX_THREADS_PER_BLOCK
    runs = compiled.valid && !indexes_device
    runs && require_host_method(kernel, args)
    calls = runs ? KernlensHooks.vendor_calls(compiled) : Symbol[]
    trial = isempty(calls) ? nothing : deepcopy(Any[kernel.f, layout, args])
    simulates = runs && to.shared && fits
    # The simulator goes first, since an access out of bounds that it reports could crash the host.
    is_safe = !simulates || GC.@preserve to args KernlensPortable.launch_groups(compiled, f, converted, layout)
    is_safe && trial !== nothing && Base.invokelatest(try_on_host, trial, calls)
    simulates && return true
    KernlensHooks.may_compute(0, OPERATIONS_PER_ITEM * prod(layout.range)::Int) && return false
    indexes_device && KernlensHooks.scalar_indexing(:getindex)
    KernlensHooks.stale_read()
    return true
end
