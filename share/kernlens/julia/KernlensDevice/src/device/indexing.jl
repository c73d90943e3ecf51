# Where a thread is, and what it runs on.

"Makes a literal of type `T`: `1i32`."
struct Literal{T} end
const i8, i16, i32 = Literal{Int8}, Literal{Int16}, Literal{Int32}
const u8, u16, u32 = Literal{UInt8}, Literal{UInt16}, Literal{UInt32}
Base.:*(number::Number, ::Type{Literal{T}}) where {T} = T(number)

const Index3 = @NamedTuple{x::Int32, y::Int32, z::Int32}
const WARP_SIZE = 32
const FULL_MASK = 0xffffffff
const MAX_BLOCK_SIZE = (1024, 1024, 64)
const MAX_GRID_SIZE = (2^31 - 1, 65535, 65535)

"The expression that reads the special register `name`, whose value lies in `range`."
function special_register(name::String, range::UnitRange{Int})
    intrinsic = "@llvm.nvvm.read.ptx.sreg.$name()"
    bounds = "!{i32 $(first(range)), i32 $((last(range) + 1) % Int32)}"
    return llvm_call("%value = call i32 $intrinsic, !range $bounds\nret i32 %value", Int32;
                     globals="declare i32 $intrinsic")
end

# Positions count from 1. The last two functions serve every vendor, whose limits are wider than NVIDIA's.
for (position, size, register, limits, shared_position, shared_size) in (
        (:threadIdx, :blockDim, "tid", MAX_BLOCK_SIZE, :thread_position, :block_size),
        (:blockIdx, :gridDim, "ctaid", MAX_GRID_SIZE, :block_position, :grid_size))
    positions(limits::Tuple) = Expr(:new, Index3, (:($(special_register("$register.$axis", 0:limit-1)) + $(Int32(1)))
                                                   for (axis, limit) in zip("xyz", limits))...)
    sizes(limits::Tuple) =
        Expr(:new, Index3, (special_register("n$register.$axis", 1:limit) for (axis, limit) in zip("xyz", limits))...)
    widest = (limits[1], limits[1], limits[1])
    @eval @intrinsic NVIDIA @inline $position()::Index3 = $(positions(limits))
    @eval @intrinsic NVIDIA @inline $size()::Index3 = $(sizes(limits))
    @eval @device_function @inline $shared_position()::Index3 = $(positions(widest))
    @eval @device_function @inline $shared_size()::Index3 = $(sizes(widest))
end

"How many elements of `dims` come before `position`."
@inline rank_of(position::Index3, dims::Index3) =
    ((position.z - 1) * dims.y + position.y - 1) * dims.x + position.x - 1

@inline volume(dims::Index3) = Int(dims.x) * dims.y * dims.z

"How many threads come before the running one in its block, and in the grid."
@inline local_rank() = rank_of(thread_position(), block_size())
@inline global_rank() = rank_of(block_position(), grid_size()) * volume(block_size()) + local_rank()

"`f` of the coordinates along each axis."
@inline by_axis(f::F, a::NamedTuple, b::NamedTuple) where {F} = (x=f(a.x, b.x), y=f(a.y, b.y), z=f(a.z, b.z))

"`position` in integers of type `T`, which wrap."
@inline as_integers(::Type{T}, position::NamedTuple) where {T} = (x=position.x % T, y=position.y % T, z=position.z % T)

@inline global_size(::Type{T}) where {T} = by_axis(*, as_integers(T, grid_size()), as_integers(T, block_size()))

@inline function global_position(::Type{T}) where {T}
    size = as_integers(T, block_size())
    before = by_axis(-, by_axis(*, as_integers(T, block_position()), size), size)
    return by_axis(+, before, as_integers(T, thread_position()))
end

"The number of threads in a warp."
@intrinsic NVIDIA @inline warpsize()::Int32 =
    ccall("llvm.nvvm.read.ptx.sreg.warpsize", llvmcall, Int32, ())

@eval begin
    "The running thread's lane in its warp, counted from 1."
    @intrinsic NVIDIA @inline laneid()::Int32 = $(special_register("laneid", 0:WARP_SIZE-1)) + Int32(1)
end

"The lanes whose number stands in the relation `compare` (`==`, `<`, ...) to the running lane's."
@inline function lanemask(compare::F) where {F}
    own = UInt32(1) << ((laneid() - Int32(1)) % UInt8)
    below = own - UInt32(1)
    compare === (==) && return own
    compare === (<) && return below
    compare === (<=) && return below | own
    compare === (>) && return ~(below | own)
    compare === (>=) && return ~below
    throw(ArgumentError("invalid lanemask function"))
end

"A counter of clock cycles."
@inline clock(::Type{UInt32}) = cycles() % UInt32
@inline clock(::Type{UInt64}) = cycles()

@device_function @inline cycles()::UInt64 =
    ccall("llvm.nvvm.read.ptx.sreg.clock64", llvmcall, UInt64, ())
