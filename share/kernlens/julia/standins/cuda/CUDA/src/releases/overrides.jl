# What compiles under CUDA.jl 6 and did not before.

if behaves_as(v"6.1")
    @device_override Base._throw_dmrs(::Any, ::Any, ::Any) =
        KernlensDevice.@gputhrow "DimensionMismatch" "the new dimensions do not fit the array's length"

    for comparison in (:<, :<=, :cmp)
        @eval @device_override Base.$comparison(x::AbstractFloat, y::Rational) = $comparison(x, float(y))
        @eval @device_override Base.$comparison(x::Rational, y::AbstractFloat) = $comparison(float(x), y)
    end

    for T in (Float16, Float32, Float64)
        @eval @device_override @inline Base.FastMath.pow_fast(x::$T, n::Integer) =
            KernlensDevice.integer_power(x, n % Int64)
    end
end

if behaves_as(v"6.3")
    for T in (Float32, Float64)
        @eval @device_override @inline Base.:^(x::$T, n::Integer) = KernlensDevice.integer_power(x, n % Int64)
    end
end

# `CUDA.@atomic` on a value of any type swaps its bits.
if behaves_as(v"6.5")
    @inline function atomic_cas!(pointer::LLVMPtr{T,A}, expected::T, new::T) where {T,A}
        Bits = sizeof(T) == 1 ? UInt8 : sizeof(T) == 2 ? UInt16 : sizeof(T) == 4 ? UInt32 : UInt64
        old = KernlensDevice.compare_and_swap!(reinterpret(LLVMPtr{Bits,A}, pointer),
                                               reinterpret(Bits, expected), reinterpret(Bits, new))
        return reinterpret(T, old)
    end
end
