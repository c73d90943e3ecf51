# Diagonal, triangular and symmetric wrappers of device arrays, computed on the host as in linalg.jl.

const FlippedMatrix = AdjOrTrans{<:Any,<:GpuMatrix}
const WholeTriangle = LinearAlgebra.UpperOrLowerTriangular{<:Any,<:GpuMatrix}
const GpuHalf = Union{GpuHermOrSym,WholeTriangle}

for Wrapper in (GpuDiagonal, GpuHermOrSym, GpuTriangle, GpuUnitTriangle)
    @eval Base.Array(a::$Wrapper) = collect(a)
end

# Before Julia 1.12 LinearAlgebra has constructors of its own for these.
@static if VERSION >= v"1.12"
    Base.Matrix{T}(a::GpuHalf) where {T} = Matrix{T}(downloaded(a))
end

for A in (GpuMatrix, FlippedMatrix)
    @eval @on_host LinearAlgebra.rmul!(a::$A, d::GpuDiagonal)
    @eval @on_host LinearAlgebra.lmul!(d::GpuDiagonal, a::$A)
end
@on_host LinearAlgebra.lmul!(d::GpuDiagonal, a::GpuVector)
@on_host LinearAlgebra.rmul!(d::GpuDiagonal, x::Number)
@on_host LinearAlgebra.lmul!(x::Number, d::GpuDiagonal)
@on_host LinearAlgebra.ldiv!(c::GpuVecOrMat, d::GpuDiagonal, b::GpuVecOrMat)
@on_host LinearAlgebra.rdiv!(a::GpuMatrix, d::GpuDiagonal)
@on_host Base.:/(a::GpuMatrix, d::GpuDiagonal)
@on_host LinearAlgebra.inv(d::GpuDiagonal)
@on_host LinearAlgebra.cholesky!(d::GpuDiagonal, pivoting::NoPivot; options...)
@on_host LinearAlgebra.mul!(c::GpuDiagonal, a::Union{GpuMatrix,FlippedMatrix}, b::Union{GpuMatrix,FlippedMatrix},
                            alpha::Number, beta::Number)

# The first method of each has any element types, and the others take the place of those that call BLAS.
for product! in (:generic_trimatmul!, :generic_mattrimul!, :generic_trimatdiv!, :generic_mattridiv!)
    @eval @on_host LinearAlgebra.$product!(c::GpuMatrix, uplo::Any, unit::Any, op::Function, a::GpuMatrix, b::GpuMatrix)
    @eval @on_host LinearAlgebra.$product!(c::StridedGpuMatrix{T}, uplo::Any, unit::Any, op::Function,
                                           a::StridedGpuMatrix{T}, b::StridedGpuMatrix{T}) where {T<:BlasFloat}
    @eval @on_host LinearAlgebra.$product!(c::GpuMatrix{T}, uplo::Any, unit::Any, op::Function,
                                           a::GpuMatrix{T}, b::GpuMatrix{T}) where {T<:BlasFloat}
end
for product! in (:generic_trimatmul!, :generic_trimatdiv!)
    @eval @on_host LinearAlgebra.$product!(c::GpuVector, uplo::Any, unit::Any, op::Function, a::GpuMatrix, b::GpuVector)
    for (V, A) in ((GpuVector, GpuMatrix), (StridedGpuVector, StridedGpuMatrix))
        @eval @on_host LinearAlgebra.$product!(c::$V{T}, uplo::Any, unit::Any, op::Function,
                                               a::$A{T}, b::$V{T}) where {T<:BlasFloat}
    end
end
@on_host LinearAlgebra.generic_trimatmul!(c::GpuMatrix{T}, uplo::Any, unit::Any, op::Function,
                                          a::GpuMatrix{T}, b::AnyGpuTriangle) where {T<:BlasFloat}
@on_host LinearAlgebra.generic_trimatdiv!(c::GpuMatrix{T}, uplo::Any, unit::Any, op::Function,
                                          a::GpuMatrix{T}, b::AdjOrTrans{T,<:GpuMatrix{T}}) where {T<:BlasFloat}
@on_host LinearAlgebra.generic_mattridiv!(c::GpuMatrix{T}, uplo::Any, unit::Any, op::Function,
                                          a::AdjOrTrans{T,<:GpuMatrix{T}}, b::GpuMatrix{T}) where {T<:BlasFloat}

using Adapt: TRIANGLES

for Wrapper in (TRIANGLES..., Symmetric, Hermitian)
    @eval @on_host Base.:+(a::$Wrapper{<:Any,<:GpuMatrix}, s::UniformScaling)
    @eval @on_host Base.:-(s::UniformScaling, a::$Wrapper{<:Any,<:GpuMatrix})
end
@on_host Base.:+(a::Hermitian{<:Any,<:GpuMatrix}, s::UniformScaling{<:Complex})
@on_host Base.:-(s::UniformScaling{<:Complex}, a::Hermitian{<:Any,<:GpuMatrix})

for Triangle in TRIANGLES
    @eval @on_host LinearAlgebra.inv(a::$Triangle{T,<:GpuMatrix{T}}) where {T<:BlasFloat}
    @eval @on_host LinearAlgebra.istriu(a::$Triangle{<:Any,<:GpuMatrix}, k::Integer)
    @eval @on_host LinearAlgebra.istril(a::$Triangle{<:Any,<:GpuMatrix}, k::Integer)
end

for Dest in (Matrix, GpuMatrix), Triangle in (LowerTriangular, UpperTriangular)
    @eval @on_host Base.copyto!(dest::$Dest{T}, source::$Triangle{T,<:GpuMatrix{T}}) where {T}
end

for (A, B) in ((GpuMatrix, GpuStructured), (GpuStructured, GpuMatrix), (GpuHalf, GpuHalf))
    @eval @on_host Base.:(==)(a::$A, b::$B)
end

# GPUArrays' kernel assigns to the other half too, and whether that compiles is not known.
for Wrapper in (GpuHermOrSym, WholeTriangle)
    @eval Base.fill!(::$Wrapper, ::Any) = throw(Unsupported("`fill!` of a triangular or symmetric device matrix"))
end
