# How much of the device's memory is in use. There is no pool, so nothing is held in reserve.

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

if !behaves_as(v"6")
    available_memory() = free_memory()
    memory_status() = pool_status()
end
