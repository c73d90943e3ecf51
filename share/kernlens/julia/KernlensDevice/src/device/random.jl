# Random numbers. They come from SplitMix64 with a counter for each thread, not CUDA.jl's Philox:
# the same calls compile and have the same distributions, but the numbers differ.

"What `rand()` draws from in a kernel. `Rounds` is Philox's parameter, and has no effect here."
struct DeviceRNG{Rounds} <: Random.AbstractRNG end

@inline DeviceRNG() = DeviceRNG{7}()

"oneAPI.jl has no generator for kernels."
const DRAWING = (NVIDIA, APPLE, AMD)

@device_override DRAWING @inline Random.default_rng() = DeviceRNG()

# Base's method is refused too, but only after a second of inferring what it may throw.
@device_override INTEL Random.rand(::Random.TaskLocalRNG, ::Random.SamplerType{UInt64}) =
    getfield(current_task(), :rngState0)

const GOLDEN_RATIO = 0x9e3779b97f4a7c15
"Threads beyond this many share counters, which is safe because they are updated atomically."
const RANDOM_COUNTERS = 1 << 16

@inline function mix(word::UInt64)
    word = (word ⊻ (word >> 30)) * 0xbf58476d1ce4e5b9
    word = (word ⊻ (word >> 27)) * 0x94d049bb133111eb
    return word ⊻ (word >> 31)
end

@eval @inline function counter_pointer()
    table = $(llvm_call("""
        ret i8 addrspace(1)* bitcast ([$RANDOM_COUNTERS x i64] addrspace(1)* @random_counters
                                      to i8 addrspace(1)*)""", LLVMPtr{UInt8,AS.Global};
        globals="@random_counters = weak addrspace(1) global [$RANDOM_COUNTERS x i64] " *
                "zeroinitializer, align 8"))
    return reinterpret(LLVMPtr{UInt64,AS.Global}, table) + 8 * (global_rank() % RANDOM_COUNTERS)
end

"Step the running thread's counter. One that was seeded is odd, and any other follows the launch."
@device_function @inline function next_counter()::UInt64
    counter = atomic_add!(counter_pointer(), 2GOLDEN_RATIO)
    seed = ccall("extern kernlens_random_seed", llvmcall, UInt32, ())
    return isodd(counter) ? counter : counter + mix(UInt64(seed))
end

@device_function @inline set_counter(value::UInt64)::Nothing =
    (atomic_xchg!(counter_pointer(), value | 1); nothing)

"Zero, by a way that gives the kernel the shared memory in which its vendor keeps the generator's state."
@inline reserved_state() = UInt64(0)

# No array lies at that address, which the optimiser does not know.
@eval @gpu NVIDIA @inline reserved_state() = $(llvm_call("""
    %address = ptrtoint [256 x i8] addrspace(3)* @random_state to i64
    %never = icmp eq i64 %address, 2147483616
    %zero = zext i1 %never to i64
    ret i64 %zero""", UInt64; globals="@random_state = weak addrspace(3) global [256 x i8] undef, align 32"))

random_bits() = mix(next_counter() ⊻ mix(global_rank() % UInt64)) + reserved_state()

Random.rng_native_52(::DeviceRNG) = UInt64
Random.rand(::DeviceRNG, ::Random.SamplerType{T}) where {T<:Union{Bool,Base.BitInteger64}} =
    random_bits() % T
Random.rand(::DeviceRNG, ::Random.SamplerType{T}) where {T<:Union{Int128,UInt128}} =
    (random_bits() % T) << 64 | random_bits() % T

@inline counter_bits(counter::Integer) = counter % UInt64
# CUDA.jl keeps the counter in 32 bits, and throws for one that does not fit.
@gpu NVIDIA @inline counter_bits(counter::Integer) = UInt64(convert(UInt32, counter))

function Random.seed!(::DeviceRNG, seed::Integer, counter::Integer=0)
    return set_counter(mix(mix(seed % UInt64) + counter_bits(counter)))
end

@static if VERSION >= v"1.11"
    Random.seed!(rng::DeviceRNG, ::Nothing) = Random.seed!(rng, clock(UInt32))
    @device_override DRAWING Random.seed!(seed::Any) = Random.seed!(Random.default_rng(), seed)
else
    @device_override DRAWING Random.make_seed() = clock(UInt32)
    @device_override DRAWING Random.seed!(::Random._GLOBAL_RNG, seed::Any) =
        Random.seed!(Random.default_rng(), seed)
end

# Base's ziggurat reads tables in host memory, so these invert the distributions instead.
@device_override DRAWING Random.randexp(rng::Random.AbstractRNG) = exponential(rng, Float64)
@device_override DRAWING Random.randn(rng::Random.AbstractRNG) = normal(rng, untyped_normal(running_vendor()))

"The type of a normal variate for which none is asked, unless a release adds a method."
untyped_normal(::Vendor) = Float64

exponential(rng::Random.AbstractRNG, ::Type{T}) where {T} = -log(one(T) - rand(rng, T))
normal(rng::Random.AbstractRNG, ::Type{T}) where {T} = sqrt(2 * exponential(rng, T)) * cospi(2 * rand(rng, T))

# Metal has no `Float64` to draw them in.
@device_override APPLE Random.randexp(rng::Random.AbstractRNG, ::Type{T}) where {T<:Union{Float16,Float32}} =
    T(exponential(rng, Float32))
@device_override APPLE Random.randn(rng::Random.AbstractRNG, ::Type{T}) where {T<:Union{Float16,Float32}} =
    T(normal(rng, Float32))
