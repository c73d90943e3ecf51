# `oneArray`, `@oneapi`, and the back end of KernelAbstractions.

export @oneapi, context, context!, device, device!, driver, driver!, global_queue, global_stream, is_device, is_host
export is_shared, kernel_convert, oneAPIBackend, oneArray, oneL0, oneMatrix, oneVecOrMat, oneVector, synchronize,
zefunction

KernlensHost.define_arrays(oneAPI, INTEL, :one; adaptor=:KernelAdaptor, private=oneL0.DeviceBuffer,
                           shared=oneL0.SharedBuffer)

# oneAPI.jl puts its prefix first.
for (kind, ours) in (:Dense => :Dense, :Strided => :Strided, :Wrapped => :Any),
    shape in (:Array, :Vector, :Matrix, :VecOrMat)
    @eval const $(Symbol(:one, kind, shape)) = $(Symbol(ours, :one, shape))
    @eval export $(Symbol(:one, kind, shape))
end

KernlensHost.can_hold(::typeof(INTEL), @nospecialize(T::Type)) = !(T isa Union) && KernlensHost.is_storable(T)

kernel_convert(x::Any) = KernlensHost.converted(INTEL, x)

buftype(a::Union{oneArray,Type{<:oneArray}}) = KernlensHost.memory_type(a)
is_device(a::oneArray) = buftype(a) === oneL0.DeviceBuffer
is_shared(a::oneArray) = buftype(a) === oneL0.SharedBuffer
is_host(a::oneArray) = buftype(a) === oneL0.HostBuffer

is_integrated(::ZeDevice=device()) = false

context(::oneArray...) = ZeContext()
context!(chosen::ZeContext) = chosen
driver() = ZeDriver()
driver!(chosen::ZeDriver) = chosen
global_queue(::ZeContext, ::ZeDevice) = ZeCommandQueue()
global_stream(::ZeContext, ::ZeDevice) = ZeCommandQueue()

Core.eval(oneL0, :(import ..oneAPI: devices, synchronize))

KernlensHost.compiler_options(::typeof(INTEL)) = (:kernel, :name, :always_inline)
KernlensHost.launch_options(::typeof(INTEL)) = (:groups, :items, :queue)

struct HostKernel <: KernlensHost.KernelObject
    f::Any
    compiled::KernlensHost.Compiled
end

KernlensHost.kernel_object(::typeof(INTEL), compiled::KernlensHost.Compiled) = HostKernel(compiled.f, compiled)
KernlensHost.launch_kernel(kernel::HostKernel, arguments::Vector{Any}, options::Options) =
    KernlensHost.launch_sized(kernel.compiled, arguments, options, :items, :groups)

zefunction(f::Any, types::Type=Tuple{}; options...) = KernlensHost.compile_function(INTEL, f, types; options...)
launch_configuration(::HostKernel) = 512

"`@oneapi [items=1] [groups=1] [launch=true] ... f(args...)`"
macro oneapi(parts::Any...)
    return esc(KernlensHost.launch_code(INTEL, KernlensHost.LaunchSyntax(parts)))
end

Device.define_reflection(oneAPI, INTEL, :spirv => :native, :native => :native)

Base.@kwdef struct oneAPIBackend <: KernlensPortable.VendorBackend
    prefer_blocks::Bool = false
    always_inline::Bool = false
end

module oneAPIKernels
using ..oneAPI: oneAPIBackend
export oneAPIBackend
end

KernlensHost.vendor_of(::oneAPIBackend) = INTEL
KernelAbstractions.get_backend(::oneArray) = oneAPIBackend()
KernelAbstractions.supports_float64(::oneAPIBackend) = false
