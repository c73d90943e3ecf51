# What the vendors' libraries and GPUArrays' own kernels would compute, computed on the host.
#
# Each method is no wider in any argument than the one in LinearAlgebra that it replaces, which is why
# several functions have more than one.

using LinearAlgebra: AdjOrTrans, BlasComplex, BlasFloat, BlasReal, HermOrSym

const GpuHermOrSym = HermOrSym{<:Any,<:GpuMatrix}
const GpuDiagonal = Diagonal{<:Any,<:GpuVector}
const GpuTriangle = Union{UpperTriangular{<:Any,<:AnyGpuMatrix},LowerTriangular{<:Any,<:AnyGpuMatrix}}
const GpuUnitTriangle =
    Union{UnitUpperTriangular{<:Any,<:AnyGpuMatrix},UnitLowerTriangular{<:Any,<:AnyGpuMatrix}}
const AnyGpuTriangle = Union{GpuTriangle,GpuUnitTriangle}
const GpuStructured = Union{GpuDiagonal,GpuHermOrSym,AnyGpuTriangle}
const FullMatrix = Union{StridedGpuMatrix,AdjOrTrans{<:Any,<:StridedGpuVecOrMat},HermOrSym{<:Any,<:StridedGpuMatrix}}
const WholeMatrix = Union{GpuMatrix,AdjOrTrans{<:Any,<:GpuVecOrMat}}
const FullVecOrMat = Union{StridedGpuVector,FullMatrix}

"An array or any view of one."
const GpuArrayOrView{T,N} = Union{GpuArray{T,N},SubArray{T,N,<:GpuArray}}

for (C, A, B) in ((StridedGpuVector, FullVecOrMat, StridedGpuVector),
                  (StridedGpuMatrix, FullVecOrMat, FullVecOrMat),
                  (GpuVector, GpuDiagonal, GpuVector),
                  (GpuMatrix, GpuDiagonal, WholeMatrix),
                  (GpuMatrix, WholeMatrix, GpuDiagonal),
                  (GpuMatrix, GpuDiagonal, GpuDiagonal),
                  (GpuDiagonal, GpuDiagonal, GpuDiagonal),
                  (GpuMatrix, AnyGpuTriangle, AnyGpuTriangle))
    @eval @on_host LinearAlgebra.mul!(c::$C, a::$A, b::$B, alpha::Number, beta::Number)
end

@on_host LinearAlgebra.mul!(c::GpuArrayOrView{<:Any,2}, x::Number, s::UniformScaling, alpha::Number, beta::Number)
@static if VERSION >= v"1.12"
    @on_host LinearAlgebra.mul!(c::GpuVecOrMat, a::GpuVecOrMat, x::Number, alpha::Number, beta::Number)
    @on_host LinearAlgebra.mul!(c::Union{GpuVector,GpuArrayOrView{<:Any,2}}, x::Number,
                                a::Union{GpuVector,GpuArrayOrView{<:Any,2}}, alpha::Number, beta::Number)
end

"The views that LinearAlgebra's `dot` hands to BLAS."
const BlasView{T} = Union{Base.FastContiguousSubArray{T,<:Any,<:GpuArray},Base.StridedSubArray{T,1,<:GpuArray}}

const DotOperand = Union{UsualGpuArray,GpuHermOrSym,AnyGpuTriangle}

@on_host LinearAlgebra.dot(x::DotOperand, y::DotOperand)
@on_host LinearAlgebra.dot(x::Adjoint{<:Union{Real,Complex},<:GpuArray}, y::Adjoint{<:Union{Real,Complex},<:GpuArray})
@on_host LinearAlgebra.dot(x::Transpose{<:Any,<:GpuArray}, y::Transpose{<:Any,<:GpuArray})
@on_host LinearAlgebra.dot(x::GpuArrayOrView{<:Any,1}, a::GpuArrayOrView{<:Any,2}, y::GpuArrayOrView{<:Any,1})
for Float in (BlasReal, BlasComplex)
    @eval @on_host LinearAlgebra.dot(x::GpuArray{T}, y::GpuArray{T}) where {T<:$Float}
    @eval @on_host LinearAlgebra.dot(x::Union{GpuArray{T},BlasView{T}},
                                     y::Union{GpuArray{T},BlasView{T}}) where {T<:$Float}
end
for (f, T) in ((:dot, Float32), (:dot, Float64), (:dotc, ComplexF32), (:dotc, ComplexF64),
               (:dotu, ComplexF32), (:dotu, ComplexF64))
    @eval @on_host BLAS.$f(x::StridedGpuArray{$T}, y::StridedGpuArray{$T})
end
@on_host BLAS.asum(x::StridedGpuArray{<:BlasFloat})

@on_host LinearAlgebra.axpy!(a::Any, x::GpuArray, y::GpuArray)
@on_host LinearAlgebra.axpy!(a::Number, x::GpuArray{T}, y::GpuArray{T}) where {T<:BlasFloat}
@on_host LinearAlgebra.axpby!(a::Any, x::GpuArray, b::Any, y::GpuArray)
@on_host LinearAlgebra.axpby!(a::Number, x::GpuArray{T}, b::Number, y::GpuArray{T}) where {T<:BlasFloat}
@on_host BLAS.axpy!(a::Number, x::StridedGpuVector{T}, y::StridedGpuVector{T}) where {T<:BlasFloat}
@on_host BLAS.axpby!(a::Number, x::StridedGpuVector{T}, b::Number, y::StridedGpuVector{T}) where {T<:BlasFloat}
for turn! in (:rotate!, :reflect!)
    @eval @on_host LinearAlgebra.$turn!(x::StridedGpuVector, y::StridedGpuVector, c::Any, s::Any)
    @eval LinearAlgebra.$turn!(x::GpuArray, y::GpuArray, c::Any, s::Any) = ($turn!(vec(x), vec(y), c, s); (x, y))
    @eval @on_host LinearAlgebra.$turn!(x::GpuVector, y::GpuVector, c::Any, s::Any)
end
@on_host LinearAlgebra.rmul!(a::Union{GpuArray,StridedGpuArray{<:Union{BlasFloat,Float16,ComplexF16}}}, x::Number)
@on_host LinearAlgebra.lmul!(x::Number, a::GpuArray)
for A in (UsualGpuArray, AdjOrTrans{<:Any,<:GpuVector}, AdjOrTrans{<:Any,<:GpuMatrix}, GpuStructured)
    @eval @on_host LinearAlgebra.norm(a::$A)
    @eval @on_host LinearAlgebra.norm(a::$A, p::Real)
end
@on_host LinearAlgebra.normalize(a::UsualGpuArray, p::Real)
@on_host LinearAlgebra.opnorm(a::GpuMatrix, p::Real)
@on_host LinearAlgebra.opnorm2(a::GpuMatrix)
@on_host LinearAlgebra.opnorm1(a::AnyGpuMatrix)
@on_host LinearAlgebra.opnormInf(a::AnyGpuMatrix)
@on_host LinearAlgebra.tr(a::SubArray{T,2,<:GpuArray}) where {T}
@on_host LinearAlgebra.tr(a::Base.StridedSubArray{T,2,<:GpuArray}) where {T}
@on_host LinearAlgebra.copytri!(a::GpuMatrix, uplo::AbstractChar, conjugate::Bool, diagonal::Bool)
@on_host LinearAlgebra.kron(a::GpuVector, b::GpuVector)
@on_host LinearAlgebra.kron!(c::GpuVector, a::GpuVector, b::GpuVector)
@on_host LinearAlgebra.diagm(v::GpuVector)
@on_host LinearAlgebra.diagm(m::Integer, n::Integer, v::GpuVector)
@on_host Base.:+(a::GpuMatrix, s::UniformScaling)
@on_host Base.:-(s::UniformScaling, a::GpuMatrix)
@on_host Base.copyto!(a::GpuMatrix, s::UniformScaling)

const KronFactor = Union{GpuVecOrMat,AdjOrTrans{<:Any,<:GpuVecOrMat}}

for (A, B) in ((KronFactor, KronFactor), (GpuDiagonal, GpuMatrix), (GpuMatrix, GpuDiagonal))
    @eval @on_host LinearAlgebra.kron(a::$A, b::$B)
    @eval @on_host LinearAlgebra.kron!(c::GpuMatrix, a::$A, b::$B)
end
for Row in (Adjoint, AdjOrTrans)
    @eval @on_host LinearAlgebra.kron(a::$Row{<:Any,<:GpuVector}, b::$Row{<:Any,<:GpuVector})
end
LinearAlgebra.kron!(c::GpuDiagonal, a::GpuDiagonal, b::GpuDiagonal) = (kron!(c.diag, a.diag, b.diag); c)

const Band = Pair{<:Integer,<:GpuVector}

with_bands(size::Tuple, bands::Band...) =
    uploaded(bands[1].second, diagm(size..., (k => download(v) for (k, v) in bands)...))
LinearAlgebra.diagm(first::Band, rest::Band...) = with_bands((), first, rest...)
LinearAlgebra.diagm(m::Integer, n::Integer, first::Band, rest::Band...) = with_bands((m, n), first, rest...)

for f in (:tril!, :triu!, :istril, :istriu)
    @eval @on_host LinearAlgebra.$f(a::GpuMatrix, k::Integer)
end

for f in (:tr, :ishermitian, :isone, :one, :oneunit, :inv, :eigen, :eigvals, :eigvecs)
    @eval @on_host LinearAlgebra.$f(a::GpuMatrix)
end
function LinearAlgebra.issymmetric(a::GpuMatrix)
    eltype(a) <: Real || index_elements(a, "`issymmetric` of a matrix of `$(eltype(a))`")
    return on_host(issymmetric, a)
end
for f in (:lu, :lu!, :cholesky, :cholesky!, :svd, :svd!)
    @eval @on_host LinearAlgebra.$f(a::GpuMatrix; options...)
end
for f in (:cholesky, :eigen, :eigvals, :eigvecs, :inv), Mirror in (Symmetric, Hermitian)
    @eval @on_host LinearAlgebra.$f(a::$Mirror{<:Real,<:GpuMatrix})
end
LinearAlgebra.svdvals(a::GpuMatrix; alg::Any=nothing) = on_host(svdvals, a)
LinearAlgebra.svdvals!(a::GpuMatrix{<:BlasFloat}; alg::Any=nothing) = on_host(svdvals, a)
@on_host LinearAlgebra.inv(a::SubArray{<:BlasFloat,2,<:GpuArray,<:Tuple{Vararg{Base.RangeIndex}}})

for flip! in (:transpose!, :adjoint!), (Dest, Source) in ((GpuMatrix, StridedGpuArray), (Matrix, GpuArray))
    @eval @on_host LinearAlgebra.$flip!(dest::$Dest, source::$Source{<:Any,2})
    @eval @on_host LinearAlgebra.$flip!(dest::$Dest, source::$Source{<:Any,1})
end

for flip! in (:transpose!, :adjoint!)
    @eval @on_host LinearAlgebra.$flip!(dest::SubArray{<:Any,2,<:GpuArray}, source::UsualGpuArray{<:Any,2})
    @eval @on_host LinearAlgebra.$flip!(dest::GpuMatrix, source::Union{AdjOrTrans{<:Any,<:GpuMatrix},GpuStructured})
end

# Julia 1.12 copies triangles with LAPACK, and has a method of its own for copying a transpose.
@static if VERSION >= v"1.11"
    @on_host LinearAlgebra.copytrito!(dest::GpuMatrix{T}, source::GpuMatrix{T},
                                      uplo::AbstractChar) where {T<:BlasFloat}
    @on_host LinearAlgebra.copytrito!(dest::GpuMatrix, source::GpuMatrix, uplo::AbstractChar)
    for Dest in (Matrix, AnyGpuMatrix)
        @eval Base.copyto_unaliased!(::IndexStyle, dest::$Dest, ::IndexCartesian,
                                     source::AdjOrTrans{<:Any,<:GpuMatrix}) =
            on_host(copyto!, dest, source)
    end
end

for A in (FullMatrix, GpuHermOrSym, GpuDiagonal, GpuTriangle, GpuUnitTriangle), B in (GpuVector, GpuMatrix)
    @eval @on_host Base.:\(a::$A, b::$B)
end

@on_host Base.:/(a::GpuMatrix, b::GpuMatrix)

# A factorization of a device array holds device arrays.
const GpuFactorization = Union{LU{<:Any,<:GpuMatrix},Cholesky{<:Any,<:GpuMatrix},
                              SVD{<:Any,<:Any,<:GpuMatrix},QR{<:Any,<:GpuMatrix}}

Adapt.adapt_structure(to::Union{Mirrors,Uploads,Downloads},
                      f::Union{LU,Cholesky,SVD,Eigen,QR,LinearAlgebra.QRPackedQ}) =
    typeof(f).name.wrapper(Adapt.adapted_fields(to, f)...)

@on_host Base.:\(f::GpuFactorization, b::GpuVecOrMat)
Base.getproperty(f::LU{<:Any,<:GpuMatrix}, name::Symbol) =
    name in (:L, :U) ? on_host(getproperty, f, name) : invoke(getproperty, Tuple{LU,Symbol}, f, name)
LinearAlgebra.ipiv2perm(pivots::GpuVector, n::Integer) = LinearAlgebra.ipiv2perm(download(pivots), n)

LinearAlgebra.qr!(a::GpuMatrix) = QR(a, on_host(LAPACK.geqrf!, a, similar(a, minimum(size(a))))[2])

const GpuQ = LinearAlgebra.QRPackedQ{<:Any,<:GpuMatrix}

# As on the host, a conversion gives the thin factor, and `collect` the square one.
(::Type{A})(q::GpuQ) where {A<:GpuArray} = convert(A, on_host(Matrix, q))
Base.Matrix{T}(q::GpuQ) where {T} = Matrix{T}(on_host(Matrix, q))
Base.collect(q::GpuQ) = collect(downloaded(q))
Base.show(io::IO, mime::MIME"text/plain", f::QR{<:Any,<:GpuMatrix}) = show(io, mime, downloaded(f))

LinearAlgebra.ldiv!(f::QR{T,<:GpuMatrix}, b::GpuVector{T}) where {T} = on_host(ldiv!, f, b)
LinearAlgebra.ldiv!(f::QR{T,<:GpuMatrix}, b::GpuMatrix{T}) where {T} = on_host(ldiv!, f, b)
