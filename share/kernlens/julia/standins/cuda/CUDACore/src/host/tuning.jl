# Calls that only tune speed or precision on a GPU. They are accepted, and change no result here.

@enum MathMode PEDANTIC_MATH DEFAULT_MATH FAST_MATH

const MATH_MODE = Ref(DEFAULT_MATH)

math_mode() = MATH_MODE[]
math_mode!(mode::MathMode; precision::Any=nothing) = (MATH_MODE[] = mode; nothing)

enable_synchronization!(array::CuArray, on::Bool=true) = (array.data[].synchronizing = on; array)

# These choose and prepare the toolkit for later sessions of Julia.
set_runtime_version!(::Any...; options...) = nothing
reset_runtime_version!() = nothing
precompile_runtime() = nothing

"What kernels are compiled for, as far as packages ask: `params.cap` and `params.ptx`."
struct TargetConfig end

compiler_config(::Any; options...) = TargetConfig()
Base.getproperty(::TargetConfig, name::Symbol) =
    name === :params ? (cap=capability(device()), ptx=v"8.8") : throw(Unsupported("`$name` of `compiler_config`"))
