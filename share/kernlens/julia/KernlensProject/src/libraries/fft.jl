# cuFFT. CUDA.jl's plans stay as they are, with no handle behind them.

function execute_plan!(plan::Any, x::AbstractArray, y::AbstractArray)
    isempty(x) && return y
    backward = typeof(plan).parameters[3] > 0
    result = transform(copyto!(Signal(undef, length(x)), x), Int[size(x)...], Int[size(y)...],
                       Int[plan.region...], backward)
    return copyto!(y, eltype(y) <: Real ? real(result) : result)
end

transform_operations(::Any, x::AbstractArray, ::AbstractArray) = 50 * length(x) * ndigits(length(x); base=2)

function fft_routines()
    execute = Routine(execute_plan!, 0; operations=transform_operations)
    return Pair{Symbol,Any}[:cufftGetPlan => Returns(Cint(0)), :cufftReleasePlan => Returns(nothing),
                            :unsafe_execute_trailing! => execute,
                            :unsafe_execute_external_batches! => execute]
end
