# The functions of Base that oneAPI.jl replaces, and OpenCL's own. The first list must stay upstream's: any other
# function is judged as Base wrote it.

const FLOATS = (Float16, Float32, Float64)
const INTEGERS = Tuple(Base.uniontypes(Base.BitInteger64))

Device.override_math(oneAPI, INTEL, FLOATS, 1, """
    abs acos acosh asin asinh atan atanh cbrt ceil cos cosh cospi exp exp10 exp2 expm1 floor log log10 log1p log2 round
    sin sincos sinh sinpi sqrt tan tanh tanpi trunc""")
Device.override_math(oneAPI, INTEL, FLOATS, 2, "^ atan copysign max min")
Device.override_math(oneAPI, INTEL, (Float32, Float64), 2, "hypot")
Device.override_math(oneAPI, INTEL, FLOATS, 3, "fma")
Device.override_powers(oneAPI, INTEL, FLOATS, Union{Int32,Int64})

VERSION >= v"1.12" && @eval @device_override Base.div(x::Float32, y::Float32) = trunc(x / y)

Device.define_math(oneAPI, INTEL, FLOATS, 1, :logb => :logb, :rint => :rint, :rsqrt => :rsqrt,
                   :acospi => :(acos(x) / π), :asinpi => :(asin(x) / π), :atanpi => :(atan(x) / π))
Device.define_math(oneAPI, INTEL, FLOATS, 2, :atanpi => :(atan(x, y) / π), :dim => :fdim, :powr => :^,
                   :maxmag => :(abs(x) == abs(y) ? max(x, y) : abs(x) > abs(y) ? x : y),
                   :minmag => :(abs(x) == abs(y) ? min(x, y) : abs(x) < abs(y) ? x : y),
                   :nextafter => :(x < y ? nextfloat(x) : x > y ? prevfloat(x) : isnan(x) ? x : y))
Device.define_math(oneAPI, INTEL, FLOATS, 3, :mad => :(muladd(x, y, z)))

@inline ilogb(x::Base.IEEEFloat) = unsafe_trunc(Int32, logb(x))
@inline rootn(x::Base.IEEEFloat, n::Int32) = x^inv(oftype(x, n))

Device.define_math(oneAPI, INTEL, INTEGERS, 1, :clz => :(leading_zeros(x)), :ctz => :(trailing_zeros(x)),
                   :popcount => :(count_ones(x)))
Device.define_math(oneAPI, INTEL, INTEGERS, 2, :abs_diff => :(max(x, y) - min(x, y)),
                   :hadd => :((x & y) + (x ⊻ y) >> 1),
                   :rhadd => :((x | y) - (x ⊻ y) >> 1), :rotate => :(bitrotate(x, y % Int)), :mul24 => :(x * y),
                   :mul_hi => :(sizeof(x) == 8 ? Device.high_product(x, y) : (widemul(x, y) >> 8sizeof(x)) % typeof(x)))
Device.define_math(oneAPI, INTEL, INTEGERS, 3, :mad24 => :(x * y + z), :mad_hi => :(mul_hi(x, y) + z))
