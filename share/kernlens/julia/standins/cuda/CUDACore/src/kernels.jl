# `@cuda` and its kernel objects.

export @cuda, cufunction, CuFunction, CuDim, CuDim3, attributes
export launch_configuration, active_blocks, occupancy, nextwarp, prevwarp

"What the releases up to this one have added, of a table of `release => names`."
added(table::Pair{VersionNumber,<:Tuple}...) =
    Tuple(name for (release, names) in table if has_names_of(release) for name in names)

const COMPILER_OPTIONS = (:kernel, :name, :always_inline, :minthreads, :maxthreads, :blocks_per_sm,
                          :maxregs, :fastmath, :cap, :ptx,
                          added(v"6.2" => (:arch,), v"6.5" => (:debug_level,))...)
const LAUNCH_OPTIONS = (:cooperative, :blocks, :threads, :shmem, :stream,
                        added(v"6" => (:clustersize,), v"6.3" => (:dependent,))...)

KernlensHost.compiler_options(::typeof(NVIDIA)) = COMPILER_OPTIONS
KernlensHost.launch_options(::typeof(NVIDIA)) = LAUNCH_OPTIONS

const CuDim = Union{Integer,Tuple{Integer},NTuple{2,Integer},NTuple{3,Integer}}

struct CuDim3
    x::Cuint
    y::Cuint
    z::Cuint
end

CuDim3(size::CuDim) = CuDim3(KernlensDevice.to_dim3(size)...)

@enum(CUfunction_attribute, FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
      FUNC_ATTRIBUTE_CONST_SIZE_BYTES, FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, FUNC_ATTRIBUTE_NUM_REGS,
      FUNC_ATTRIBUTE_PTX_VERSION, FUNC_ATTRIBUTE_BINARY_VERSION, FUNC_ATTRIBUTE_CACHE_MODE_CA,
      FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)

"A compiled kernel. No machine code exists, so its use of registers and memory is nominal."
struct CuFunction
    attributes::Dict{CUfunction_attribute,Int}
end

"By signature and compiler options. A script may change a kernel's attributes and then launch it."
const KERNEL_ATTRIBUTES = IdDict{Any,Dict{CUfunction_attribute,Int}}()

function default_attributes(max_threads::Int)
    values = Dict{CUfunction_attribute,Int}()
    for attribute in instances(CUfunction_attribute)
        values[attribute] = 0
    end
    values[FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = max_threads
    values[FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = KernlensDevice.DEFAULT_SHARED_BYTES
    values[FUNC_ATTRIBUTE_NUM_REGS] = 32
    values[FUNC_ATTRIBUTE_PTX_VERSION] = values[FUNC_ATTRIBUTE_BINARY_VERSION] = 80
    return values
end

attributes(fun::CuFunction) = fun.attributes

abstract type AbstractKernel{F,Types} <: KernlensHost.KernelObject end

"A compiled kernel that is launched by calling it: `kernel(args...; threads, blocks)`."
struct HostKernel <: AbstractKernel{Any,Tuple}
    f::Any
    fun::CuFunction
    compiled::KernlensHost.Compiled
end

Base.show(io::IO, kernel::HostKernel) = print(io, "CUDA.HostKernel(", kernel.f, ")")

maxthreads(kernel::HostKernel) = kernel.fun.attributes[FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK]
registers(kernel::HostKernel) = kernel.fun.attributes[FUNC_ATTRIBUTE_NUM_REGS]
memory(::HostKernel) = (var"local"=0, shared=0, constant=0)
version(::HostKernel) = (ptx=v"8.0", binary=v"8.0")

function KernlensHost.kernel_object(::typeof(NVIDIA), compiled::KernlensHost.Compiled)
    bound = option(compiled.options, :maxthreads, nothing)
    max_threads = KernlensDevice.MAX_THREADS_PER_BLOCK
    bound === nothing || (max_threads = min(max_threads, prod(KernlensDevice.to_dim3(bound))))
    key = Core.svec(typeof(compiled.f), compiled.types, max_threads)
    haskey(KERNEL_ATTRIBUTES, key) || (KERNEL_ATTRIBUTES[key] = default_attributes(max_threads))
    return HostKernel(compiled.f, CuFunction(KERNEL_ATTRIBUTES[key]), compiled)
end

"Compile `f`, which is in device form, for arguments of the tuple type `types`."
cufunction(@nospecialize(f::Any), @nospecialize(types::Type=Tuple{}); keywords...) =
    KernlensHost.compile_function(NVIDIA, f, types; keywords...)

function KernlensHost.launch_kernel(kernel::HostKernel, arguments::Vector{Any}, options::Options)
    limits = kernel.fun.attributes
    cluster, blocks = (KernlensDevice.to_dim3(option(options, name, 1)) for name in (:clustersize, :blocks))
    all(>(0), cluster) && all(iszero, blocks .% cluster) ||
        throw(Refusal("the `blocks` $blocks of a launch must be a multiple of its `clustersize` $cluster"))
    return KernlensHost.launch_sized(kernel.compiled, arguments, options, :threads, :blocks;
                                     max_threads=limits[FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK],
                                     max_shmem=limits[FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES])
end

"""
    @cuda [threads=1] [blocks=1] [shmem=0] [launch=true] ... f(args...)

Have `f` judged as a kernel for these arguments, and launch it. Returns a `HostKernel`.
"""
macro cuda(parts::Any...)
    syntax = KernlensHost.LaunchSyntax(parts)
    KernlensHost.take_switch!(syntax, :dynamic, false) && return esc(child_launch_code(syntax))
    backend = has_names_of(v"6.1") ? KernlensHost.take_keyword!(syntax, :backend, nothing) : nothing
    return esc(backend === nothing ? KernlensHost.launch_code(NVIDIA, syntax) : backend_launch_code(backend, syntax))
end

device_limit(property::Any) = Int(attribute(device(), property))

"How many blocks of `threads` threads fit on one multiprocessor at once."
function active_blocks(::CuFunction, threads::Integer; shmem::Integer=0)
    resident = device_limit(DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)
    shared = device_limit(DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)
    return Cint(min(device_limit(DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
                    resident ÷ nextwarp(device(), threads), shared ÷ max(shmem, 1)))
end

"The share of a multiprocessor's threads that blocks of `threads` threads can occupy."
function occupancy(fun::CuFunction, threads::Integer; shmem::Integer=0)
    resident = device_limit(DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)
    return active_blocks(fun, threads; shmem) * threads / resident
end

"""
The largest block that `fun` can have, and how many such blocks fill the device. `shmem` is a number
of bytes, or a function from the block's size to that.
"""
function launch_configuration(fun::CuFunction; shmem::Union{Integer,Base.Callable}=0,
                              max_threads::Integer=0)
    threads = fun.attributes[FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK]
    max_threads > 0 && (threads = Int(min(threads, max_threads)))
    bytes(size::Int) = Int(shmem isa Integer ? shmem : shmem(size % Cint))
    warp = Int(warpsize(device()))
    limit = fun.attributes[FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES]
    while threads > warp && !(shmem isa Integer) && bytes(threads) > limit
        threads = prevwarp(device(), threads - 1)
    end
    blocks = active_blocks(fun, threads; shmem=bytes(threads))
    return (blocks=blocks * device_limit(DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT), threads)
end

"`threads` rounded up to whole warps."
nextwarp(dev::Any, threads::Integer) = threads + mod(-threads, warpsize(dev))
"`threads` rounded down to whole warps."
prevwarp(dev::Any, threads::Integer) = threads - mod(threads, warpsize(dev))
