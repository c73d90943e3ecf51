# Calls that only tune speed or precision on a GPU. They are accepted, and change no result here.

@enum MathMode PEDANTIC_MATH DEFAULT_MATH FAST_MATH

const MATH_MODE = Ref(DEFAULT_MATH)

math_mode() = MATH_MODE[]
math_mode!(mode::MathMode; precision::Any=nothing) = (MATH_MODE[] = mode; nothing)

pin(array::AbstractArray) = array
enable_synchronization!(array::CuArray, ::Bool=true) = array

export @captured

"Upstream records the launches of `ex` in a graph and then runs that."
macro captured(ex::Any)
    return esc(ex)
end
