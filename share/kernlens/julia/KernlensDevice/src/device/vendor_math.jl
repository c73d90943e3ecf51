# The mathematics of the other vendors. Each replaces its own list of Base's functions, and libdevice computes them.

const ROUTINES_BY_ARITY = Dict((:atan, 2) => "atan2", (:^, 2) => "pow", (:abs, 1) => "fabs", (:min, 2) => "fmin",
                               (:max, 2) => "fmax")

"The expression for `name` of `arguments`, which are of type `T`. Half precision is computed in single."
function library_call(name::Symbol, T::Type, arguments::Tuple)
    T === Float16 && return :(Float16($(library_call(name, Float32, map(x::Any -> :(Float32($x)), arguments)))))
    name === :tanpi && return :($(library_call(:sinpi, T, arguments)) / $(library_call(:cospi, T, arguments)))
    name in (:sincos, :sincospi) && return :(($(library_call(name === :sincos ? :sin : :sinpi, T, arguments)),
                                              $(library_call(name === :sincos ? :cos : :cospi, T, arguments))))
    routine = get(ROUTINES_BY_ARITY, (name, length(arguments)), String(name))
    return libdevice(T === Float32 ? routine * "f" : routine, T, (argument => T for argument in arguments)...)
end

"Have `mod` replace Base's functions `names`, for `arity` arguments of each of `types`."
function override_math(mod::Module, vendor::Vendor, types::Tuple, arity::Int, names::String; fast::Bool=false)
    arguments = (:x, :y, :z)[1:arity]
    for T in types, name in Symbol.(split(names))
        f = fast ? GlobalRef(FastMath, FastMath.fast_op[name]) : GlobalRef(Base, name)
        body = T === Float16 && name in (:sincos, :sincospi) ?
               :(map(Float16, $(library_call(name, Float32, (:(Float32(x)),))))) : library_call(name, T, arguments)
        Core.eval(mod, :($KernlensDevice.@device_override $vendor $f($((:($x::$T) for x in arguments)...)) = $body))
    end
    return nothing
end

"Have `mod` replace `^` for a base of each of `types` and an `Exponent`, which Base computes in `Float64`."
function override_powers(mod::Module, vendor::Vendor, types::Tuple, Exponent::Type)
    for T in types
        Core.eval(mod, :($KernlensDevice.@device_override $vendor @inline Base.:^(x::$T, n::$Exponent) =
                             $integer_power(x, n % Int64)))
    end
    return nothing
end

"Give `mod` an intrinsic for each of `functions`, pairs of a name and a formula in `x`, `y` and `z`."
function define_math(mod::Module, vendor::Vendor, types::Tuple, arity::Int, functions::Pair{Symbol}...)
    arguments = (:x, :y, :z)[1:arity]
    for T in types, (name, formula) in functions
        body = formula isa Symbol ? library_call(formula, T, arguments) : formula
        Core.eval(mod, :($KernlensDevice.@intrinsic $vendor @inline $name($((:($x::$T) for x in arguments)...))::$T =
                             $body))
    end
    return nothing
end

"The upper half of the product, without the 128-bit integers that Base takes."
@inline function high_product(a::UInt64, b::UInt64)
    a_low, a_high, b_low, b_high = a & 0xffffffff, a >> 32, b & 0xffffffff, b >> 32
    inner = a_high * b_low + (a_low * b_low) >> 32
    return a_high * b_high + inner >> 32 + (a_low * b_high + inner & 0xffffffff) >> 32
end
@inline high_product(a::Int64, b::Int64) = high_product(a % UInt64, b % UInt64) % Int64 - (a >> 63 & b) - (b >> 63 & a)

# Views and reshapes divide by multiplying.
let product = isdefined(Base, :mul_hi) ? GlobalRef(Base, :mul_hi) : GlobalRef(Base.MultiplicativeInverses, :_mul_high)
    isdefined(product.mod, product.name) &&
        @eval @device_override (APPLE, INTEL) @inline $product(a::T, b::T) where {T<:Union{Int64,UInt64}} =
            high_product(a, b)
end
