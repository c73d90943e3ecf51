# What the real AbstractFFTs.jl needs to transform device arrays. This file is no part of the module
# CUDA: extensions.jl evaluates it when that package is loaded.

const CUFFT = CUDA.CUFFT

struct DevicePlan{T} <: Package.Plan{T}
    plan::CUFFT.Plan
end

DevicePlan(plan::CUFFT.Plan) = DevicePlan{plan.input}(plan)

Base.size(p::DevicePlan) = size(p.plan)
Base.inv(p::DevicePlan) = DevicePlan(inv(p.plan))
Base.adjoint(p::DevicePlan) = adjoint(p.plan)
Base.:*(p::DevicePlan, x::AbstractArray) = p.plan * x
CUDA.mul!(y::AbstractArray, p::DevicePlan, x::AbstractArray) = CUDA.mul!(y, p.plan, x)
CUDA.unsafe_free!(::DevicePlan) = nothing
Package.plan_inv(p::DevicePlan) = inv(p)
Package.fftdims(p::DevicePlan) = p.plan.region

for name in (:fftshift!, :ifftshift!)
    @eval Package.$name(dest::CuArray, x::CuArray, region::Any) = CUFFT.$name(dest, x, region)
end

# One method for each set of elements that AbstractFFTs or FFTW has one for, lest they tie.
const Exact = Union{Integer,Rational}
for Input in (CuArray{Float32}, CuArray{Float64}, CuArray{ComplexF32}, CuArray{ComplexF64},
              CuArray{ComplexF16}, CuArray{<:Real}, CuArray{<:Exact},
              CuArray{<:Complex{<:Exact}}),
    name in (:fft, :ifft, :bfft, :fft!, :ifft!, :bfft!, :rfft, :irfft, :brfft)

    plan = Symbol(:plan_, name)
    sizes = name in (:irfft, :brfft) ? (:(n::Integer),) : ()
    @eval begin
        Package.$name(x::$Input, $(sizes...), region::Any) = CUFFT.$name(x, $(sizes...), region)
        Package.$plan(x::$Input, $(sizes...), region::Any; options...) =
            DevicePlan(CUFFT.$plan(x, $(sizes...), region))
    end
end
