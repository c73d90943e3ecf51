# `@metal`, and the back end of KernelAbstractions.

export @metal, MTL, MetalBackend, current_device, device, device!, device_synchronize, global_queue, synchronize

KernlensHost.compiler_options(::typeof(APPLE)) =
    (:kernel, :name, :always_inline, :debug_level, :opt_level, :macos, :air, :metal)
KernlensHost.launch_options(::typeof(APPLE)) = (:groups, :threads, :queue, :submit)

Base.@kwdef struct HostKernel <: KernlensHost.KernelObject
    compiled::KernlensHost.Compiled
    f::Any = compiled.f
    maxthreads::Int = Device.MAX_THREADS_PER_BLOCK
    exec_width::Int = Device.WARP_SIZE
    pipeline::NamedTuple = (maxTotalThreadsPerThreadgroup=UInt(maxthreads), threadExecutionWidth=UInt(exec_width),
                            staticThreadgroupMemoryLength=UInt(0))
end

KernlensHost.kernel_object(::typeof(APPLE), compiled::KernlensHost.Compiled) = HostKernel(; compiled)
KernlensHost.launch_kernel(kernel::HostKernel, arguments::Vector{Any}, options::Options) =
    KernlensHost.launch_sized(kernel.compiled, arguments, options, :threads, :groups)

mtlfunction(f::Any, types::Type=Tuple{}; options...) = KernlensHost.compile_function(APPLE, f, types; options...)

"`@metal [threads=1] [groups=1] [launch=true] ... f(args...)`"
macro metal(parts::Any...)
    return esc(KernlensHost.launch_code(APPLE, KernlensHost.LaunchSyntax(parts)))
end

nextwarp(::Any, threads::Integer) = threads + mod(-threads, Device.WARP_SIZE)
prevwarp(::Any, threads::Integer) = threads - mod(threads, Device.WARP_SIZE)

current_device() = device()
global_queue(::MTLDevice) = MTLCommandQueue()

for name in (:capture, :profile)
    @eval const $(Symbol("@", name)) = var"@sync"
end

Device.define_reflection(Metal, APPLE, :air => :native, :metal => :native, :native => :native)

struct MetalBackend <: KernlensPortable.VendorBackend end

module MetalKernels
using ..Metal: MetalBackend
export MetalBackend
end

KernlensHost.vendor_of(::MetalBackend) = APPLE
KernelAbstractions.get_backend(::MtlArray) = MetalBackend()
KernelAbstractions.supports_float64(::MetalBackend) = false
