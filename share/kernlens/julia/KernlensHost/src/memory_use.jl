# The device's memory, which is the host's here, and how much of it is in use. There is no pool, so nothing
# is held in reserve.

const DEVICE_BYTES = 40 * 2^30

struct OutOfGPUMemoryError <: Exception
    bytes::Int
end

Base.showerror(io::IO, e::OutOfGPUMemoryError) =
    print(io, "out of memory for a device array of ", Base.format_bytes(e.bytes))

"Zeroed device memory. The pages of a huge array that no launch touches cost nothing."
function allocate_memory(bytes::Int)
    memory = try
        KernlensHooks.untouched_array(UInt8, (bytes,))
    catch exception
        exception isa OutOfMemoryError ? throw(OutOfGPUMemoryError(bytes)) : rethrow()
    end
    KernlensDevice.register(memory)
    return memory
end

const USED_BYTES = Threads.Atomic{Int}(0)
"Every byte that was ever allocated."
const ALLOCATED_BYTES = Threads.Atomic{Int}(0)

"Count `memory` as the device's until it is collected."
function count_as_used(memory::Vector{UInt8})
    Threads.atomic_add!(USED_BYTES, length(memory))
    Threads.atomic_add!(ALLOCATED_BYTES, length(memory))
    return finalizer(count_as_free, memory)
end

count_as_free(memory::Vector{UInt8}) = (Threads.atomic_sub!(USED_BYTES, length(memory)); nothing)

total_memory() = DEVICE_BYTES
used_memory() = USED_BYTES[]
cached_memory() = used_memory()
free_memory() = max(total_memory() - used_memory(), 0)
memory_info() = (Csize_t(free_memory()), Csize_t(total_memory()))
reclaim(::Integer...) = 0
maybe_collect(::Bool=false) = nothing

function pool_status(io::IO=stdout)
    println(io, "GPU memory usage: ", Base.format_bytes(used_memory()), " of ",
            Base.format_bytes(total_memory()))
end

# The arrays of the precompilation are gone.
__init__() = (USED_BYTES[] = 0; nothing)
