# What CUBLAS, CUSOLVER and GPUArrays' own kernels would compute, computed on the host.
#
# Each method is no wider in any argument than the one in LinearAlgebra that it replaces, which is why
# several functions have more than one.

using LinearAlgebra: AdjOrTrans, BlasComplex, BlasFloat, BlasReal, HermOrSym

const CuHermOrSym = HermOrSym{<:Any,<:CuMatrix}
const CuDiagonal = Diagonal{<:Any,<:CuVector}
const CuTriangle = Union{UpperTriangular{<:Any,<:AnyCuMatrix},LowerTriangular{<:Any,<:AnyCuMatrix}}
const CuUnitTriangle =
    Union{UnitUpperTriangular{<:Any,<:AnyCuMatrix},UnitLowerTriangular{<:Any,<:AnyCuMatrix}}
const FullMatrix = Union{StridedCuMatrix,AdjOrTrans{<:Any,<:StridedCuVecOrMat},CuHermOrSym}
const FullVecOrMat = Union{StridedCuVector,FullMatrix}

for (C, A, B) in ((StridedCuVector, FullVecOrMat, StridedCuVector),
                  (StridedCuMatrix, FullVecOrMat, FullVecOrMat),
                  (StridedCuVector, CuDiagonal, StridedCuVector),
                  (StridedCuMatrix, CuDiagonal, FullMatrix),
                  (StridedCuMatrix, FullMatrix, CuDiagonal))
    @eval @on_host LinearAlgebra.mul!(c::$C, a::$A, b::$B, alpha::Number, beta::Number)
end

for product! in (:generic_trimatmul!, :generic_mattrimul!, :generic_trimatdiv!, :generic_mattridiv!),
    (C, B) in ((CuVector, CuVector), (CuMatrix, CuMatrix))

    @eval @on_host LinearAlgebra.$product!(c::$C{T}, uplo::Any, unit::Any, op::Function,
                                           a::CuMatrix{T}, b::$B{T}) where {T<:BlasFloat}
end

const AnyCuTriangle = Union{CuTriangle,CuUnitTriangle}

@on_host LinearAlgebra.generic_trimatmul!(c::CuMatrix{T}, uplo::Any, unit::Any, op::Function,
                                          a::CuMatrix{T}, b::AnyCuTriangle) where {T<:BlasFloat}

@on_host LinearAlgebra.dot(x::CuArray, y::CuArray)
@on_host LinearAlgebra.dot(x::CuVector, a::CuMatrix, y::CuVector)
for Float in (BlasReal, BlasComplex)
    @eval @on_host LinearAlgebra.dot(x::CuArray{T}, y::CuArray{T}) where {T<:$Float}
end
for (f, T) in ((:dot, Float32), (:dot, Float64), (:dotc, ComplexF32), (:dotc, ComplexF64))
    @eval @on_host BLAS.$f(x::StridedCuArray{$T}, y::StridedCuArray{$T})
end

@on_host LinearAlgebra.axpy!(a::Any, x::CuArray, y::CuArray)
@on_host LinearAlgebra.axpy!(a::Number, x::CuArray{T}, y::CuArray{T}) where {T<:BlasFloat}
@on_host LinearAlgebra.axpby!(a::Any, x::CuArray, b::Any, y::CuArray)
@on_host LinearAlgebra.axpby!(a::Number, x::CuArray{T}, b::Number, y::CuArray{T}) where {T<:BlasFloat}
@on_host LinearAlgebra.rotate!(x::CuVector, y::CuVector, c::Any, s::Any)
@on_host LinearAlgebra.reflect!(x::CuVector, y::CuVector, c::Any, s::Any)
@on_host LinearAlgebra.rmul!(a::StridedCuArray, x::Number)
@on_host LinearAlgebra.lmul!(x::Number, a::StridedCuArray)
@on_host LinearAlgebra.rmul!(a::CuMatrix, d::CuDiagonal)
@on_host LinearAlgebra.lmul!(d::CuDiagonal, a::CuVecOrMat)
@on_host LinearAlgebra.norm(a::StridedCuArray)
@on_host LinearAlgebra.norm(a::StridedCuArray, p::Real)
@on_host LinearAlgebra.opnorm(a::CuMatrix, p::Real)
@on_host LinearAlgebra.kron(a::CuVector, b::CuVector)
@on_host LinearAlgebra.kron(a::CuMatrix, b::CuMatrix)
@on_host LinearAlgebra.diagm(v::CuVector)
@on_host LinearAlgebra.diagm(m::Integer, n::Integer, v::CuVector)
@on_host Base.:+(a::CuMatrix, s::UniformScaling)
@on_host Base.:-(s::UniformScaling, a::CuMatrix)
@on_host Base.copyto!(a::CuMatrix, s::UniformScaling)

LinearAlgebra.diagm(first::Pair{<:Integer,<:CuVector}, rest::Pair{<:Integer,<:CuVector}...) =
    CuArray(diagm((k => download(v) for (k, v) in (first, rest...))...))

for f in (:tril!, :triu!, :istril, :istriu)
    @eval @on_host LinearAlgebra.$f(a::CuMatrix, k::Integer)
end

for f in (:tr, :issymmetric, :ishermitian, :isone, :one, :oneunit, :inv, :eigen, :eigvals, :eigvecs)
    @eval @on_host LinearAlgebra.$f(a::CuMatrix)
end
for f in (:lu, :lu!, :cholesky, :cholesky!, :svd, :svd!)
    @eval @on_host LinearAlgebra.$f(a::CuMatrix; options...)
end
for f in (:cholesky, :eigen, :eigvals, :eigvecs, :inv), Mirror in (Symmetric, Hermitian)
    @eval @on_host LinearAlgebra.$f(a::$Mirror{<:Real,<:CuMatrix})
end
LinearAlgebra.svdvals(a::CuMatrix; alg::Any=nothing) = on_host(svdvals, a)
@on_host LinearAlgebra.inv(d::CuDiagonal)
@on_host LinearAlgebra.inv(a::SubArray{<:BlasFloat,2,<:CuArray,<:Tuple{Vararg{Base.RangeIndex}}})

for flip! in (:transpose!, :adjoint!), Dest in (CuMatrix, Matrix)
    @eval @on_host LinearAlgebra.$flip!(dest::$Dest, source::StridedCuMatrix)
    @eval @on_host LinearAlgebra.$flip!(dest::$Dest, source::StridedCuVector)
end

# Julia 1.12 copies triangles with LAPACK, and has a method of its own for copying a transpose.
@static if VERSION >= v"1.11"
    @on_host LinearAlgebra.copytrito!(dest::CuMatrix{T}, source::CuMatrix{T},
                                      uplo::AbstractChar) where {T<:BlasFloat}
    @on_host LinearAlgebra.copytrito!(dest::CuMatrix, source::CuMatrix, uplo::AbstractChar)
    for Dest in (Matrix, AnyCuMatrix)
        @eval Base.copyto_unaliased!(::IndexStyle, dest::$Dest, ::IndexCartesian,
                                     source::AdjOrTrans{<:Any,<:CuMatrix}) =
            on_host(copyto!, dest, source)
    end
end

for A in (FullMatrix, CuHermOrSym, CuDiagonal, CuTriangle, CuUnitTriangle), B in (CuVector, CuMatrix)
    @eval @on_host Base.:\(a::$A, b::$B)
end

@on_host Base.:/(a::CuMatrix, b::CuMatrix)

# A factorization of a device array holds device arrays.
const CuFactorization = Union{LU{<:Any,<:CuMatrix},Cholesky{<:Any,<:CuMatrix},
                              SVD{<:Any,<:Any,<:CuMatrix},QR{<:Any,<:CuMatrix}}

Adapt.adapt_structure(to::Union{Mirrors,Uploads,Downloads},
                      f::Union{LU,Cholesky,SVD,Eigen,QR,LinearAlgebra.QRPackedQ}) =
    typeof(f).name.wrapper(Adapt.adapted_fields(to, f)...)

@on_host Base.:\(f::CuFactorization, b::CuVecOrMat)
LinearAlgebra.ipiv2perm(pivots::CuVector, n::Integer) = LinearAlgebra.ipiv2perm(download(pivots), n)

LinearAlgebra.qr!(a::CuMatrix) = QR(CUSOLVER.geqrf!(a)...)

const CuQ = LinearAlgebra.QRPackedQ{<:Any,<:CuMatrix}

# As on the host, a conversion gives the thin factor, and `collect` the square one.
(::Type{A})(q::CuQ) where {A<:CuArray} = convert(A, on_host(Matrix, q))
Base.Matrix{T}(q::CuQ) where {T} = Matrix{T}(CuArray(q))
Base.collect(q::CuQ) = Array(lmul!(q, CuMatrix{eltype(q)}(I, size(q))))
Base.show(io::IO, mime::MIME"text/plain", f::QR{<:Any,<:CuMatrix}) = show(io, mime, downloaded(f))

LinearAlgebra.ldiv!(f::QR{T,<:CuMatrix}, b::CuVector{T}) where {T} = on_host(ldiv!, f, b)
LinearAlgebra.ldiv!(f::QR{T,<:CuMatrix}, b::CuMatrix{T}) where {T} = on_host(ldiv!, f, b)

for Wrapper in (CuDiagonal, CuHermOrSym, CuTriangle, CuUnitTriangle)
    @eval Base.Array(a::$Wrapper) = collect(a)
end
