# cuBLAS, as CUDA.jl wraps it. A factor is a number, or a reference to one on the device.

oriented(matrix::AbstractVecOrMat, how::Char) =
    how == 'N' ? matrix : how == 'T' ? transpose(matrix) : adjoint(matrix)

leading(array::AbstractArray, count::Integer) = view(vec(array), 1:count)

multiply!(how_a::Char, how_b::Char, alpha::Any, a::AbstractVecOrMat, b::AbstractVecOrMat, beta::Any,
          c::AbstractVecOrMat) = mul!(c, oriented(a, how_a), oriented(b, how_b), alpha[1], beta[1])

function multiply_batches!(how_a::Char, how_b::Char, alpha::Any, a::AbstractArray, b::AbstractArray,
                           beta::Any, c::AbstractArray)
    # One matrix serves the whole batch.
    layer(array::AbstractArray, index::Int) = view(array, :, :, min(index, size(array, 3)))
    for index in axes(c, 3)
        multiply!(how_a, how_b, alpha, layer(a, index), layer(b, index), beta, layer(c, index))
    end
    return c
end

product_operations(how_a::Char, ::Char, ::Any, a::AbstractArray, ::Any, ::Any, c::AbstractArray) =
    2 * length(c) * size(a, how_a == 'N' ? 2 : 1)

"A function of `arity` vectors. Their length may come before them, and a place for its result after."
struct Reduction
    f::Function
    arity::Int
end

function (reduction::Reduction)(@nospecialize(arguments::Any...))
    arguments[1] isa Integer || return reduction(length(arguments[1]), arguments...)
    value(count::Integer, forms::Any...) = reduction.f(leading.(forms[1:reduction.arity], count)...)
    length(arguments) == reduction.arity + 1 && return Routine(value)(arguments...)
    return Routine((forms::Any...) -> forms[end][1] = value(forms...), 0)(arguments...)
end

magnitudes(x::AbstractVector) = abs.(real.(x)) .+ abs.(imag.(x))

function blas_routines()
    product = Routine(multiply!, 0; operations=product_operations)
    batches = Routine(multiply_batches!, 0; operations=product_operations)
    return Pair{Symbol,Any}[
        :version => Returns(TOOLKIT_VERSION),
        :gemm! => product, :gemmEx! => product,
        :gemm_strided_batched! => batches, :gemmStridedBatchedEx! => batches,
        :gemv! => Routine((how::Char, rest::Any...) -> multiply!(how, 'N', rest...), 0),
        :ger! => Routine((alpha::Any, x::Any, y::Any, a::Any) -> mul!(a, x, y', alpha[1], true), 0),
        :geam! => Routine(0) do how_a::Char, how_b::Char, alpha::Any, a::Any, beta::Any, b::Any, c::Any
            c .= alpha[1] .* oriented(a, how_a) .+ (iszero(beta[1]) ? false : beta[1] .* oriented(b, how_b))
        end,
        :trsv! => Routine(BLAS.trsv!, 0),
        :trsm! => Routine(0) do side::Char, half::Char, how::Char, unit::Char, alpha::Any, a::Any, b::Any
            BLAS.trsm!(side, half, how, unit, eltype(b)(alpha[1]), a, b)
        end,
        :scal! => Routine((n::Integer, alpha::Any, x::Any) -> leading(x, n) .*= alpha[1], 0),
        :axpy! => Routine((n::Integer, alpha::Any, x::Any, y::Any) -> leading(y, n) .+= alpha[1] .* leading(x, n), 0),
        :copy! => Routine((n::Integer, x::Any, y::Any) -> leading(y, n) .= leading(x, n), 0),
        :dot => Reduction(dot, 2), :dotc => Reduction(dot, 2),
        :dotu => Reduction((x::AbstractVector, y::AbstractVector) -> transpose(x) * y, 2),
        :nrm2 => Reduction(norm, 1), :asum => Reduction(sum ∘ magnitudes, 1)]
end
