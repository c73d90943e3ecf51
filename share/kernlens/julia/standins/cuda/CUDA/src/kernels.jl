# `@cuda` and kernel objects. Nothing here is specialised on the kernel or its arguments: this code
# runs once per launch, and compiling it for each kernel would cost more than it saves.

export @cuda, cufunction, CuFunction, CuDim, CuDim3, attributes
export launch_configuration, active_blocks, occupancy, nextwarp, prevwarp

const COMPILER_OPTIONS = (:kernel, :name, :always_inline, :minthreads, :maxthreads, :blocks_per_sm,
                          :maxregs, :fastmath, :cap, :ptx,
                          added(v"6.1" => (:backend,), v"6.2" => (:arch,), v"6.5" => (:debug_level,))...)
const LAUNCH_OPTIONS = (:cooperative, :blocks, :threads, :shmem, :stream,
                        added(v"6" => (:clustersize,), v"6.3" => (:dependent,))...)

"Keyword arguments, as alternating names and values."
const Options = Vector{Any}

function option(options::Options, name::Symbol, @nospecialize(default::Any))
    for index in 1:2:length(options)
        options[index] === name && return options[index + 1]
    end
    return default
end

Base.@nospecializeinfer function to_options(@nospecialize(keywords::NamedTuple), allowed::Tuple)
    options = Any[]
    for index in 1:nfields(keywords)
        name = fieldname(typeof(keywords), index)::Symbol
        name in allowed || throw(ArgumentError("Unsupported keyword argument '$name'"))
        push!(options, name, getfield(keywords, index))
    end
    return options
end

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
    compiled::KernlensHooks.Kernel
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

"A compiled kernel that is launched by calling it: `kernel(args...; threads, blocks)`."
struct HostKernel
    "The callable, converted for the device."
    f::Any
    fun::CuFunction
    types::DataType
    "The callable as the script has it, which keeps alive the arrays that it captures."
    owner::Any
end

Base.show(io::IO, kernel::HostKernel) = print(io, "CUDA.HostKernel(", kernel.f, ")")

maxthreads(kernel::HostKernel) = kernel.fun.attributes[FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK]
registers(kernel::HostKernel) = kernel.fun.attributes[FUNC_ATTRIBUTE_NUM_REGS]
memory(::HostKernel) = (var"local"=0, shared=0, constant=0)
version(::HostKernel) = (ptx=v"8.0", binary=v"8.0")

Base.@nospecializeinfer function compile_kernel(@nospecialize(f::Any), types::DataType,
                                                options::Options, @nospecialize(owner::Any))
    option(options, :kernel, true)::Bool || throw(Unsupported("compiling with `kernel=false`"))
    option(options, :backend, nothing) === nothing || throw(Unsupported("compiling with `backend=`"))
    name = option(options, :name, nothing)
    compiled = KernlensDevice.compile(f, types;
                                      name=name isa String ? name : KernlensDevice.kernel_name(f),
                                      always_inline=option(options, :always_inline, false)::Bool,
                                      fastmath=option(options, :fastmath, false)::Bool)
    bound = option(options, :maxthreads, nothing)
    max_threads = KernlensDevice.MAX_THREADS_PER_BLOCK
    bound === nothing || (max_threads = min(max_threads, prod(KernlensDevice.to_dim3(bound))))
    key = Core.svec(typeof(f), types, max_threads)
    haskey(KERNEL_ATTRIBUTES, key) || (KERNEL_ATTRIBUTES[key] = default_attributes(max_threads))
    return HostKernel(f, CuFunction(compiled, KERNEL_ATTRIBUTES[key]), types, owner)
end

"Compile `f`, which is in device form, for arguments of the tuple type `types`."
function cufunction(@nospecialize(f::Any), @nospecialize(types::Type=Tuple{}); keywords...)
    return compile_kernel(f, types, to_options(values(keywords), COMPILER_OPTIONS), f)
end

function launch_kernel(kernel::HostKernel, arguments::Vector{Any}, options::Options)
    limits = kernel.fun.attributes
    KernlensDevice.to_dim3(option(options, :clustersize, 1)) == (1, 1, 1) ||
        throw(Unsupported("clusters of blocks"))
    KernlensDevice.launch(kernel.fun.compiled, kernel.f, arguments;
                          threads=KernlensDevice.to_dim3(option(options, :threads, 1)),
                          blocks=KernlensDevice.to_dim3(option(options, :blocks, 1)),
                          shmem=Int(option(options, :shmem, 0)::Integer)::Int,
                          cooperative=option(options, :cooperative, false)::Bool,
                          max_threads=limits[FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK],
                          max_shmem=limits[FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES])
    return nothing
end

"Launch `kernel` on host `arguments`, which are converted to the types that it was compiled for."
function call_kernel(kernel::HostKernel, arguments::Vector{Any}, options::Options)
    types = kernel.types.parameters
    length(arguments) == length(types) ||
        throw(ArgumentError("the kernel was compiled for $(length(types)) arguments, " *
                            "and is called with $(length(arguments))"))
    converted = Any[]
    for (T, argument) in zip(types, arguments)
        value = cudaconvert(argument)
        push!(converted, value isa T ? value : convert(T, value))
    end
    return GC.@preserve kernel arguments launch_kernel(kernel, converted, options)
end

function (kernel::HostKernel)(@nospecialize(arguments::Any...); keywords...)
    options = to_options(values(keywords), (LAUNCH_OPTIONS..., :convert))
    return call_kernel(kernel, Any[arguments...], options)
end

"What `@cuda` does with `call`, the function and its arguments as the host has them."
function compile_and_launch(call::Vector{Any}, options::Options, launch::Bool)
    arguments = Any[]
    for value in call
        push!(arguments, cudaconvert(value))
    end
    f = popfirst!(arguments)
    kernel = compile_kernel(f, KernlensDevice.signature_of(arguments), options, call[1])
    launch && GC.@preserve call launch_kernel(kernel, arguments, options)
    return kernel
end

"The name and the value of one of `@cuda`'s keyword arguments."
function split_keyword(@nospecialize(keyword::Any))
    keyword isa Symbol && return keyword, keyword
    (Meta.isexpr(keyword, :(=)) && keyword.args[1] isa Symbol) ||
        throw(ArgumentError("Invalid keyword argument '$keyword'"))
    return keyword.args[1]::Symbol, keyword.args[2]
end

"""
    @cuda [threads=1] [blocks=1] [shmem=0] [launch=true] ... f(args...)

Have `f` judged as a kernel for these arguments, and launch it. Returns a `HostKernel`.
"""
macro cuda(parts::Any...)
    (!isempty(parts) && Meta.isexpr(parts[end], :call)) ||
        throw(ArgumentError("the last argument of @cuda must be a function call"))
    call = parts[end]::Expr
    any(argument -> Meta.isexpr(argument, (:parameters, :kw)), call.args) &&
        throw(ArgumentError("a kernel cannot be launched with keyword arguments"))
    options = Expr(:ref, Any)
    launch, configured = true, false
    for index in 1:length(parts)-1
        name, value = split_keyword(parts[index])
        if name === :launch || name === :dynamic
            value isa Bool || throw(ArgumentError("`$name` of @cuda must be `true` or `false`"))
            name === :dynamic && value && throw(Unsupported("dynamic parallelism"))
            name === :launch && (launch = value)
        elseif name in COMPILER_OPTIONS || name in LAUNCH_OPTIONS
            configured |= name in LAUNCH_OPTIONS
            push!(options.args, QuoteNode(name), value)
        else
            throw(ArgumentError("Unsupported keyword argument '$name'"))
        end
    end
    !launch && configured &&
        throw(ArgumentError("with launch=false, give the launch's keywords when calling the kernel"))
    return esc(Expr(:call, compile_and_launch, Expr(:ref, Any, call.args...), options, launch))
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

# There is no generated code to show, so these only run the expression, whose kernels get judged.
for stage in ("", "_lowered", "_typed", "_warntype", "_llvm", "_ptx", "_sass")
    name = Symbol("device_code", stage)
    @eval macro $name(parts::Any...)
        return :($(esc(parts[end])); nothing)
    end
    @eval export $(Symbol("@", name))
end
