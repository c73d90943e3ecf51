# The one device that scripts see: an A100, the card that CUDA.jl's verdicts were taken for. Only its
# compute capability, and the shared memory that a block may ask for, follow `--arch`.

export CuDevice, CuContext, attribute, capability, context, context!, current_context, current_device
export device, device!, device_reset!, deviceid, devices, has_cuda, has_cuda_gpu, name, ndevices
export CuError, can_access_peer, has_context, has_device, has_stream_ordered, limit, limit!
export memory_pools_supported, totalmem, unified_addressing, uuid

const DEVICE_NAME = "kernlens built-in device"
const CUDA_VERSION = v"12.9"

struct CuDevice
    handle::Int

    function CuDevice(ordinal::Integer)
        ordinal == 0 || throw(Unsupported("more than one device (the script asks for number $ordinal)"))
        return new(ordinal)
    end
end

struct CuContext end

CuContext(::CuDevice, ::Integer=0) = CuContext()

"An error of the driver. None is thrown here, but scripts name the type when they catch."
struct CuError <: Exception
    code::Int
end

Base.show(io::IO, dev::CuDevice) = print(io, "CuDevice(", dev.handle, ")")

functional(::Bool=false) = true
has_cuda(::Bool=false) = true
has_cuda_gpu(::Bool=false) = true
driver_version() = CUDA_VERSION
runtime_version() = CUDA_VERSION
compiler_version() = CUDA_VERSION
is_tegra() = false
has_context() = true
has_device() = true

device(::Union{CuArray,CuContext}...) = CuDevice(0)
current_device() = device()
devices() = [device()]
ndevices() = length(devices())
deviceid(dev::CuDevice=device()) = dev.handle
device!(dev::Union{CuDevice,Integer}) = dev isa CuDevice ? dev : CuDevice(dev)
device!(f::Function, dev::Union{CuDevice,Integer}) = (device!(dev); f())
device_reset!(::CuDevice=device()) = nothing

context(::Union{CuArray,CuDevice}...) = CuContext()
current_context() = context()
context!(ctx::CuContext) = ctx
context!(f::Function, ::CuContext; options...) = f()

name(::CuDevice) = DEVICE_NAME
uuid(::CuDevice) = Base.UUID(0)
capability(::CuDevice) = something(KernlensHooks.CAPABILITY[], v"8")
totalmem(::CuDevice) = total_memory()
unified_addressing(::CuDevice) = true
memory_pools_supported(::CuDevice) = true
has_stream_ordered(::CuDevice) = true
can_access_peer(::CuDevice, ::CuDevice) = false
KernlensDevice.warpsize(dev::CuDevice) = attribute(dev, DEVICE_ATTRIBUTE_WARP_SIZE)

"A property of the device, with the value that it has here."
struct DeviceAttribute
    value::Int32
end

attribute(::CuDevice, property::DeviceAttribute) = property.value

for (property, value) in (
        :MAX_THREADS_PER_BLOCK => 1024, :WARP_SIZE => 32, :MULTIPROCESSOR_COUNT => 108,
        :MAX_BLOCK_DIM_X => 1024, :MAX_BLOCK_DIM_Y => 1024, :MAX_BLOCK_DIM_Z => 64,
        :MAX_GRID_DIM_X => typemax(Int32), :MAX_GRID_DIM_Y => 65535, :MAX_GRID_DIM_Z => 65535,
        :MAX_THREADS_PER_MULTIPROCESSOR => 2048, :MAX_BLOCKS_PER_MULTIPROCESSOR => 32,
        :MAX_SHARED_MEMORY_PER_BLOCK => 48 * 1024,
        :MAX_SHARED_MEMORY_PER_MULTIPROCESSOR => 164 * 1024, :TOTAL_CONSTANT_MEMORY => 64 * 1024,
        :MAX_REGISTERS_PER_BLOCK => 65536, :MAX_REGISTERS_PER_MULTIPROCESSOR => 65536,
        :CLOCK_RATE => 1_410_000, :MEMORY_CLOCK_RATE => 1_215_000, :GLOBAL_MEMORY_BUS_WIDTH => 5120,
        :L2_CACHE_SIZE => 40 * 2^20, :ASYNC_ENGINE_COUNT => 3, :CONCURRENT_KERNELS => 1,
        :COOPERATIVE_LAUNCH => 1, :UNIFIED_ADDRESSING => 1, :MANAGED_MEMORY => 1, :ECC_ENABLED => 1,
        :CONCURRENT_MANAGED_ACCESS => 1, :CAN_MAP_HOST_MEMORY => 1, :KERNEL_EXEC_TIMEOUT => 0,
        :INTEGRATED => 0, :COMPUTE_MODE => 0, :SHARED_MEMORY_PER_BLOCK => 48 * 1024,
        :RESERVED_SHARED_MEMORY_PER_BLOCK => 1024, :REGISTERS_PER_BLOCK => 65536,
        :MAX_PITCH => typemax(Int32), :TEXTURE_ALIGNMENT => 512, :GPU_OVERLAP => 1,
        :PCI_BUS_ID => 0, :PCI_DEVICE_ID => 0, :PCI_DOMAIN_ID => 0, :TCC_DRIVER => 0,
        :MULTI_GPU_BOARD => 0, :MULTI_GPU_BOARD_GROUP_ID => 0, :CLUSTER_LAUNCH => 0,
        :STREAM_PRIORITIES_SUPPORTED => 1, :COMPUTE_PREEMPTION_SUPPORTED => 1,
        :GLOBAL_L1_CACHE_SUPPORTED => 1, :LOCAL_L1_CACHE_SUPPORTED => 1,
        :MAX_PERSISTING_L2_CACHE_SIZE => 30 * 2^20, :SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO => 2,
        :COOPERATIVE_MULTI_DEVICE_LAUNCH => 1, :MEMORY_POOLS_SUPPORTED => 1,
        :HOST_REGISTER_SUPPORTED => 1, :CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM => 1,
        :HOST_NATIVE_ATOMIC_SUPPORTED => 0, :PAGEABLE_MEMORY_ACCESS => 0,
        :DIRECT_MANAGED_MEM_ACCESS_FROM_HOST => 0, :VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED => 1,
        :MAXIMUM_TEXTURE1D_WIDTH => 2^17, :MAXIMUM_TEXTURE2D_WIDTH => 2^17,
        :MAXIMUM_TEXTURE2D_HEIGHT => 2^16, :MAXIMUM_TEXTURE3D_WIDTH => 2^14,
        :MAXIMUM_TEXTURE3D_HEIGHT => 2^14, :MAXIMUM_TEXTURE3D_DEPTH => 2^14),
    prefix in (:DEVICE_ATTRIBUTE_, :CU_DEVICE_ATTRIBUTE_)

    @eval const $(Symbol(prefix, property)) = DeviceAttribute($value)
end

"The most shared memory that a kernel may ask for, on a GPU of the compute capability `version`."
block_shared_bytes(version::VersionNumber) =
    1024 * (version < v"7" ? 48 : version < v"7.5" ? 96 : version < v"8" ? 64 : version in (v"8", v"8.7") ? 163 :
            v"9" <= version < v"12" ? 227 : 99)

struct SharedLimit end

attribute(dev::CuDevice, ::SharedLimit) = Int32(block_shared_bytes(capability(dev)))

const DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = SharedLimit()
const CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = SharedLimit()

struct CapabilityPart
    name::Symbol
end

attribute(dev::CuDevice, part::CapabilityPart) = Int32(getfield(capability(dev), part.name))

for part in (:major, :minor), prefix in (:DEVICE_ATTRIBUTE_, :CU_DEVICE_ATTRIBUTE_)
    @eval const $(Symbol(prefix, :COMPUTE_CAPABILITY_, uppercase(String(part)))) = CapabilityPart($(QuoteNode(part)))
end

"A limit of the context. Setting one is remembered, and changes nothing else."
mutable struct Limit
    bytes::Int
end

limit(which::Limit) = which.bytes
limit!(which::Limit, bytes::Integer) = (which.bytes = bytes; nothing)

for (which, bytes) in (:STACK_SIZE => 1024, :PRINTF_FIFO_SIZE => 2^20, :MALLOC_HEAP_SIZE => 2^23)
    @eval const $(Symbol(:LIMIT_, which)) = Limit($bytes)
    @eval const $(Symbol(:CU_LIMIT_, which)) = $(Symbol(:LIMIT_, which))
end

versioninfo(io::IO=stdout) = println(io, "CUDA.jl stand-in, with 1 device: ", DEVICE_NAME)
