# The edges of what CUDA.jl gives LinearAlgebra through cuSOLVER and cuBLAS, beyond what every vendor has.

using LinearAlgebra: AdjOrTrans, BlasFloat

const FlippedMatrix = AdjOrTrans{<:Any,<:CuMatrix}
const TwiceFlipped = Union{Adjoint{T,<:Transpose{T,<:StridedCuMatrix}},
                           Transpose{T,<:Adjoint{T,<:StridedCuMatrix}}} where {T<:Complex}

for f in (:eigen, :eigvals, :eigvecs, :exp, :log, :cos, :sin, :tan, :cosh, :sinh, :tanh, :atan, :asinh, :atanh)
    @eval @on_host LinearAlgebra.$f(a::Hermitian{<:Complex,<:CuMatrix})
end

for A in (Union{CuMatrix,FlippedMatrix}, Symmetric{<:Any,<:CuMatrix})
    @eval Base.:\(a::$A, b::FlippedMatrix) = a \ copy(b)
end

"cuSOLVER's solution of a square system, which holds infinities or NaNs if `a` is singular."
function solve_unchecked(a::AbstractMatrix, b::AbstractVecOrMat)
    T = promote_type(Float32, eltype(a), eltype(b))
    factors, pivots = LAPACK.getrf!(Matrix{T}(a))
    return LAPACK.getrs!('N', factors, pivots, Array{T}(b))
end

for A in (Union{CuMatrix,FlippedMatrix}, Symmetric{<:Any,<:CuMatrix}), B in (CuVector, CuMatrix)
    @eval function Base.:\(a::$A, b::$B)
        @nospecialize
        try
            return on_host(\, a, b)
        catch exception
            exception isa SingularException || rethrow()
            return on_host(solve_unchecked, a, b)
        end
    end
end

Base.:\(f::Union{LU{<:Any,<:CuMatrix},Cholesky{<:Any,<:CuMatrix},QR{<:Any,<:CuMatrix}},
        b::Union{FlippedMatrix,Vector,Matrix}) = f \ CuArray(b)
Base.:/(a::CuMatrix, b::FlippedMatrix) = a / copy(b)

@on_host LinearAlgebra.lu!(a::CuMatrix{<:BlasFloat}, pivot::RowMaximum; options...)

"A view that is no `CuArray` itself, and has strides."
const StridedView{T,N} = SubArray{T,N,<:CuArray,<:Tuple{Vararg{Base.RangeIndex}}}

function LinearAlgebra.lu!(a::StridedView{T,2}, pivot::RowMaximum; options...) where {T<:BlasFloat}
    factorisation = lu!(copy(a), pivot; options...)
    a .= factorisation.factors
    return factorisation
end

for (X, Y) in ((StridedView, StridedView), (StridedView, CuArray), (CuArray, StridedView))
    @eval @on_host LinearAlgebra.axpy!(a::Number, x::$X{T,1}, y::$Y{T,1}) where {T<:Union{Float16,ComplexF16}}
    @eval @on_host LinearAlgebra.axpby!(a::Number, x::$X{T,1}, b::Number,
                                        y::$Y{T,1}) where {T<:Union{Float16,ComplexF16}}
end

for (A, B) in ((TwiceFlipped, Union{StridedCuMatrix,FlippedMatrix}), (Union{StridedCuMatrix,FlippedMatrix}, TwiceFlipped))
    @eval @on_host LinearAlgebra.mul!(c::StridedCuMatrix, a::$A, b::$B, alpha::Number, beta::Number)
end

# By its source these reach the host's LAPACK or index single elements, which no run has confirmed.
Base.:\(::SVD{<:Any,<:Real,<:CuMatrix}, ::CuVecOrMat) = throw(Unsupported("`\\` after `svd`"))
for B in (CuVector, CuMatrix)
    @eval Base.:\(::Hermitian{<:Any,<:CuMatrix}, ::$B) = throw(Unsupported("`\\` of a `Hermitian` matrix"))
end
Base.inv(::Hermitian{<:Real,<:CuMatrix}) = throw(Unsupported("`inv` of a `Hermitian` matrix"))
for f in (:inv, :eigen)
    @eval LinearAlgebra.$f(a::CuMatrix{<:Union{Base.BitInteger,Float16}}) =
        throw(Unsupported("`$($f)` of a matrix of `$(eltype(a))`"))
end
LinearAlgebra.lu(::CuMatrix{Float16}; options...) = throw(Unsupported("`lu` of a matrix of `Float16`"))
