# The functions of Base that AMDGPU.jl replaces. The list must stay upstream's: any other function is judged as
# Base wrote it.

const FLOATS = (Float16, Float32, Float64)

Common.override_math(Device, AMD, FLOATS, 1, """
    abs acos acosh asin asinh atan atanh cbrt ceil cos cosh cospi exp exp10 exp2 floor log log10 log1p log2 sin sincos
    sincospi sinh sinpi sqrt tan tanh trunc""")
Common.override_math(Device, AMD, FLOATS, 2, "^ copysign hypot max min")
Common.override_math(Device, AMD, FLOATS, 3, "fma")
Common.override_powers(Device, AMD, FLOATS, Int32)
Common.override_powers(Device, AMD, (Float32, Float64), Int64)

Common.define_math(Device, AMD, FLOATS, 1, :rsqrt => :rsqrt, :logb => :logb, :nearbyint => :nearbyint, :tanpi => :tanpi,
                   :acospi => :(acos(x) / π), :asinpi => :(asin(x) / π), :atanpi => :(atan(x) / π))

@inline scalbn(x::Base.IEEEFloat, n::Int32) = ldexp(x, n)

@device_override Base.:^(x::Integer, y::T) where {T<:Base.IEEEFloat} = T(x)^y
@device_override Base._throw_dmrs(::Any, ::Any, ::Any) = Common.throw_wrong_shape()
