# The functions of Base that Metal.jl replaces, mostly because Base's compute in `Float64`. The list must stay
# upstream's: any other function is judged as Base wrote it.

const NARROW = (Float16, Float32)
const ELEMENTARY = "acos acosh asin asinh atan atanh cos cosh exp exp2 exp10 log log2 log10 sin sincos sinh tan tanh"

Device.override_math(Metal, APPLE, NARROW, 1, "$ELEMENTARY cospi sinpi tanpi")
Device.override_math(Metal, APPLE, NARROW, 2, "atan ^ hypot")
Device.override_math(Metal, APPLE, (Float32,), 1, "expm1 log1p")
Device.override_math(Metal, APPLE, (Float16,), 1, "sqrt")
Device.override_math(Metal, APPLE, (Float16,), 3, "fma")
Device.override_math(Metal, APPLE, (Float32,), 1, ELEMENTARY; fast=true)
Device.override_math(Metal, APPLE, (Float32,), 2, "atan ^"; fast=true)
Device.override_powers(Metal, APPLE, NARROW, Integer)
VERSION < v"1.12" && Device.override_math(Metal, APPLE, (Float16,), 2, "min max")

Device.define_math(Metal, APPLE, NARROW, 1, :fract => :(x - floor(x)), :rint => :rint, :rsqrt => :rsqrt)
Device.define_math(Metal, APPLE, NARROW, 2, :powr => :^,
                   :nextafter => :(x < y ? nextfloat(x) : x > y ? prevfloat(x) : isnan(x) ? x : y))
Device.define_math(Metal, APPLE, (Float32,), 1, :fract_fast => :(fract(x)),
                   (Symbol(name, :_fast) => name for name in (:ceil, :cospi, :floor, :rint, :round, :rsqrt, :sinpi,
                                                              :tanpi, :trunc))...)
Device.define_math(Metal, APPLE, (Float32,), 2, :powr_fast => :^)
Device.define_math(Metal, APPLE, (Float32,), 3, :clamp_fast => :(clamp(x, y, z)))

@inline mulhi(a::T, b::T) where {T<:Base.BitInteger64} =
    sizeof(T) == 8 ? Device.high_product(a, b) : (widemul(a, b) >> 8sizeof(T)) % T

for T in NARROW, constant in (π, ℯ), mode in (RoundUp, RoundDown)
    @eval @device_override Core.$(nameof(T))(::typeof($constant), ::typeof($mode)) = $(T(constant, mode))
end

# Base's sampler multiplies in 128 bits.
@device_override Random.Sampler(::Type{<:Random.AbstractRNG}, range::AbstractUnitRange{<:Union{Int64,UInt64}},
                                ::Random.Repetition) = Random.SamplerRangeFast(range)

for T in (Real, Float16)
    @eval @device_override Core.Bool(x::$T) =
        x == 0 || x == 1 ? x == 1 : Device.@gputhrow "InexactError" "the value does not fit the type it is converted to"
end

@device_override function Base.exponent(x::Base.IEEEFloat)
    isfinite(x) && !iszero(x) || Device.@gputhrow "DomainError" "zero, NaN and Inf have no exponent"
    return Base.Math._exponent_finite_nonzero(x)
end

@device_override function Base.:/(a::ComplexF32, b::ComplexF32)
    scale = max(abs(b.re), abs(b.im))
    isinf(scale) && return isfinite(a) ? zero(a) : ComplexF32(NaN32, NaN32)
    return a * conj(b / scale) / abs2(b / scale) / scale
end

for Exponent in (Float32, ComplexF32)
    @eval @device_override @inline Base._cpow(z::ComplexF32, p::$Exponent) = exp(log(z) * p)
end

# The sum of two squares, divided by a power of four that keeps it in range, and that power.
@device_override function Base.ssqs(x::T, y::T) where {T<:Real}
    plain, larger = x^2 + y^2, max(abs(x), abs(y))
    (isinf(x) || isinf(y)) && return (T(Inf), 0)
    (isnan(larger) || iszero(larger) || floatmin(T) / eps(T) < plain < T(Inf)) && return (plain, 0)
    return (ldexp(x, -exponent(larger))^2 + ldexp(y, -exponent(larger))^2, exponent(larger))
end
