# `@cuda` and its kernel objects.

export @cuda, cufunction, CuFunction, CuDim, CuDim3, attributes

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

struct CuFunction
    kernel::KernlensHooks.Kernel
    "The most threads in a block that it was compiled for."
    max_threads::Int
    attributes::Dict{CUfunction_attribute,Int}
end

"By signature and compiler options. A script may change a kernel's attributes and then launch it."
const KERNEL_ATTRIBUTES = IdDict{Any,Dict{CUfunction_attribute,Int}}()

function default_attributes()
    values = Dict{CUfunction_attribute,Int}()
    for attribute in instances(CUfunction_attribute)
        values[attribute] = 0
    end
    values[FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = KernlensDevice.DEFAULT_SHARED_BYTES
    values[FUNC_ATTRIBUTE_PTX_VERSION] = values[FUNC_ATTRIBUTE_BINARY_VERSION] = 80
    return values
end

maxthreads(fun::CuFunction) = min(fun.max_threads, KernlensDevice.max_threads(fun.kernel))

"What `attributes` gives: it reads and sets those of a kernel."
struct AttributeDict <: AbstractDict{CUfunction_attribute,Int}
    values::Dict{CUfunction_attribute,Int}
end

function attributes(fun::CuFunction)
    usage, values = KernlensHooks.usage(fun.kernel), fun.attributes
    values[FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = maxthreads(fun)
    values[FUNC_ATTRIBUTE_NUM_REGS] = usage.registers
    values[FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES] = usage.local_bytes
    values[FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = usage.shared_bytes
    return AttributeDict(values)
end

Base.length(all::AttributeDict) = length(all.values)
Base.iterate(all::AttributeDict, state::Any...) = iterate(all.values, state...)
Base.get(all::AttributeDict, attribute::Any, default::Any) = get(all.values, attribute, default)

"With no GPU chosen it is the most that any gives a block, so that a script for a newer one is not refused."
most_shared_bytes() = block_shared_bytes(something(KernlensHooks.CAPABILITY[], v"9"))

function Base.setindex!(all::AttributeDict, value::Integer, attribute::CUfunction_attribute)
    allowed = attribute === FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT ? (-1:100) :
              attribute === FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES ?
              (0:most_shared_bytes()-all[FUNC_ATTRIBUTE_SHARED_SIZE_BYTES]) :
              throw(Refusal("a kernel's `$attribute` can only be read"))
    value in allowed || throw(Refusal("this kernel's `$attribute` must lie in $allowed, and is set to $value"))
    all.values[attribute] = value
    return all
end

abstract type AbstractKernel{F,Types} <: KernlensHost.KernelObject end

"A compiled kernel that is launched by calling it: `kernel(args...; threads, blocks)`."
struct HostKernel <: AbstractKernel{Any,Tuple}
    f::Any
    fun::CuFunction
    compiled::KernlensHost.Compiled
end

Base.show(io::IO, kernel::HostKernel) = print(io, "CUDA.HostKernel(", kernel.f, ")")

maxthreads(kernel::HostKernel) = maxthreads(kernel.fun)
registers(kernel::HostKernel) = KernlensHooks.usage(kernel.fun.kernel).registers
version(::HostKernel) = (ptx=v"8.0", binary=v"8.0")

function memory(kernel::HostKernel)
    usage = KernlensHooks.usage(kernel.fun.kernel)
    return (var"local"=usage.local_bytes, shared=usage.shared_bytes, constant=0)
end

function KernlensHost.kernel_object(::typeof(NVIDIA), compiled::KernlensHost.Compiled)
    check_target(compiled.options)
    bound, limit = KernlensHost.launch_bounds(compiled.options)[1], KernlensDevice.MAX_THREADS_PER_BLOCK
    max_threads = bound == 0 ? limit : min(limit, bound)
    values = get!(default_attributes, KERNEL_ATTRIBUTES, Core.svec(typeof(compiled.f), compiled.types, max_threads))
    return HostKernel(compiled.f, CuFunction(compiled.kernel, max_threads, values), compiled)
end

"Compile `f`, which is in device form, for arguments of the tuple type `types`."
cufunction(@nospecialize(f::Any), @nospecialize(types::Type=Tuple{}); keywords...) =
    KernlensHost.compile_function(NVIDIA, f, types; keywords...)

"The default GPU, of capability 8.0, gives way to a newer one where a script needs that."
lacks_clusters() = something(KernlensHooks.CAPABILITY[], v"9") < v"9"

"`minthreads` is the only block that the driver launches, apart from one of a single thread."
function check_required_threads(@nospecialize(required::Any), options::Options)
    threads = KernlensDevice.to_dim3(option(options, :threads, 1))
    required === nothing || threads in ((1, 1, 1), KernlensDevice.to_dim3(required)) ||
        throw(Refusal("a kernel with `minthreads=$required` needs exactly that block, not `threads` $threads"))
    return nothing
end

function KernlensHost.launch_kernel(kernel::HostKernel, arguments::Vector{Any}, options::Options)
    behaves_as(v"6.3") && option(options, :convert, nothing) !== nothing &&
        throw(Refusal("from CUDA.jl 6.3, a kernel object takes no `convert`"))
    cluster, blocks = (KernlensDevice.to_dim3(option(options, name, 1)) for name in (:clustersize, :blocks))
    all(>(0), cluster) && all(iszero, blocks .% cluster) ||
        throw(Refusal("the `blocks` $blocks of a launch must be a multiple of its `clustersize` $cluster"))
    # CUDA.jl never comes to the launch of a kernel that does not compile.
    (prod(cluster) > 1 || option(options, :dependent, false)::Bool) && lacks_clusters() && kernel.fun.kernel.valid &&
        throw(Refusal("a launch with `clustersize` or `dependent` needs compute capability 9.0"))
    queue = option(options, :stream, DEFAULT_STREAM)
    queue isa CuStream || behaves_as(v"6.4") || !kernel.fun.kernel.valid ||
        throw(Refusal("the `stream` of a launch must be a `CuStream`, such as `stream()`, not a `$(typeof(queue))`"))
    kernel.fun.kernel.valid && check_required_threads(option(kernel.compiled.options, :minthreads, nothing), options)
    return KernlensHost.launch_sized(kernel.compiled, arguments, options, :threads, :blocks; kernel.fun.max_threads,
                                     max_shmem=kernel.fun.attributes[FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES])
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
