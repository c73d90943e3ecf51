"The wrappers of cuSOLVER's dense routines, computed by the host's LAPACK. Pivots are `Cint`s."
module CUSOLVER

using ..CUDACore
using ..CUDACore: on_host, Unsupported
using ..CUDACore.CUBLAS: Mat, VecOrMat, run!
using LinearAlgebra

export has_cusolvermg

version() = v"11.7"
has_cusolvermg() = false

# Choices for `svd(a; alg)`, which differ only in speed and in the last bits.
const QRAlgorithm = LinearAlgebra.QRIteration
const JacobiAlgorithm = LinearAlgebra.DivideAndConquer

function cholesky_status!(a::AbstractMatrix, uplo::Char, status::Ref{Cint})
    status[] = LAPACK.potrf!(uplo, a)[2]
    return a
end

function potrf!(uplo::Char, a::Mat)
    status = Ref{Cint}(0)
    return run!(a, cholesky_status!, a, uplo, status), status[]
end

potrs!(uplo::Char, a::Mat{T}, b::VecOrMat{T}) where {T} = run!(b, LAPACK.potrs!, uplo, a, b)
potri!(uplo::Char, a::Mat) = run!(a, LAPACK.potri!, uplo, a)

function lu_status!(a::AbstractMatrix, pivots::AbstractVector, status::Ref{Cint})
    _, rows, status[] = LAPACK.getrf!(a)
    copyto!(pivots, rows)
    return a
end

function getrf!(a::Mat, pivots::CuVector{Cint}=similar(a, Cint, minimum(size(a))))
    status = Ref{Cint}(0)
    return run!(a, lu_status!, a, pivots, status), pivots, status[]
end

function lu_solve!(b::AbstractVecOrMat, trans::Char, a::AbstractMatrix, pivots::AbstractVector)
    # LAPACK would follow a wrong pivot out of the matrix.
    length(pivots) == size(a, 1) && all(in(axes(a, 1)), pivots) ||
        throw(ArgumentError("`getrs!` needs one pivot for each row, as `getrf!` gives them"))
    return LAPACK.getrs!(trans, a, Vector{LinearAlgebra.BlasInt}(pivots), b)
end

getrs!(trans::Char, a::Mat{T}, pivots::CuVector{<:Integer}, b::VecOrMat{T}) where {T} =
    run!(b, lu_solve!, b, trans, a, pivots)

geqrf!(a::Mat{T}, tau::CuVector{T}=similar(a, minimum(size(a)))) where {T} =
    run!(a, LAPACK.geqrf!, a, tau), tau

function ormqr!(side::Char, trans::Char, a::Mat{T}, tau::CuVector{T}, c::VecOrMat{T}) where {T}
    return run!(c, LAPACK.ormqr!, side, T <: Real && trans == 'C' ? 'T' : trans, a, tau, c)
end

function orgqr!(a::Mat{T}, tau::CuVector{T}) where {T}
    on_host(LAPACK.orgqr!, a, tau)
    return size(a, 2) > size(a, 1) ? a[:, 1:size(a, 1)] : a
end

eigenvalues!(values::AbstractVector, job::Char, uplo::Char, a::AbstractMatrix) =
    copyto!(values, job == 'V' ? LAPACK.syev!(job, uplo, a)[1] : LAPACK.syev!(job, uplo, a))

"The eigenvalues of `a`; for the job 'V' also `a`, which then holds the eigenvectors."
function syevd!(job::Char, uplo::Char, a::Mat)
    values = similar(a, real(eltype(a)), LinearAlgebra.checksquare(a))
    on_host(eigenvalues!, values, job, uplo, a)
    return job == 'V' ? (values, a) : values
end

eigenvalues!(values::AbstractVector, form::Int, job::Char, uplo::Char, a::AbstractMatrix,
             b::AbstractMatrix) = copyto!(values, LAPACK.sygvd!(form, job, uplo, a, b)[1])

function sygvd!(form::Int, job::Char, uplo::Char, a::Mat{T}, b::Mat{T}) where {T}
    values = similar(a, real(T), LinearAlgebra.checksquare(a))
    on_host(eigenvalues!, values, form, job, uplo, a, b)
    return job == 'V' ? (values, a, b) : values
end

const heevd! = syevd!
const hegvd! = sygvd!

function singular!(u::Any, values::AbstractVector, vt::Any, job_u::Char, job_vt::Char,
                   a::AbstractMatrix)
    for (dest, part) in zip((u, values, vt), LAPACK.gesvd!(job_u, job_vt, a))
        dest isa AbstractArray && copyto!(dest, part)
    end
    return values
end

"`U`, `S` and `Vt`. The job 'A' asks for all vectors and 'S' for the thin form; others get none."
function decompose!(job_u::Char, job_vt::Char, a::Mat)
    (m, n), k = size(a), minimum(size(a))
    u = job_u in "AS" ? similar(a, m, job_u == 'A' ? m : k) : CU_NULL
    vt = job_vt in "AS" ? similar(a, job_vt == 'A' ? n : k, n) : CU_NULL
    values = similar(a, real(eltype(a)), k)
    on_host(singular!, u, values, vt, job_u, job_vt, a)
    return u, values, vt
end

function gesvd!(job_u::Char, job_vt::Char, a::Mat)
    size(a, 1) >= size(a, 2) ||
        throw(ArgumentError("cuSOLVER's `gesvd!` takes no matrix with more columns than rows"))
    return decompose!(job_u, job_vt, a)
end

"Unlike `gesvd!`, this takes any shape and gives `V` itself."
function gesvdj!(::Char, thin::Int, a::Mat; tol::Real=0, max_sweeps::Int=0)
    job = thin == 0 ? 'A' : 'S'
    u, values, vt = decompose!(job, job, a)
    return u, values, adjoint!(similar(vt, reverse(size(vt))), vt)
end

gesvdj!(::Char, ::StridedCuArray{<:Any,3}; options...) = throw(Unsupported("batched `gesvdj!`"))

# LAPACK's own names reach these too, and through them `ldiv!` and the products with a QR's `Q`.
for T in (Float32, Float64, ComplexF32, ComplexF64)
    @eval begin
        LAPACK.potrf!(uplo::Char, a::CuMatrix{$T}) = potrf!(uplo, a)
        LAPACK.potrs!(uplo::Char, a::CuMatrix{$T}, b::CuVecOrMat{$T}) = potrs!(uplo, a, b)
        LAPACK.potri!(uplo::Char, a::CuMatrix{$T}) = potri!(uplo, a)
        LAPACK.getrf!(a::CuMatrix{$T}) = getrf!(a)
        LAPACK.getrs!(trans::Char, a::CuMatrix{$T}, pivots::CuVector{Cint}, b::CuVecOrMat{$T}) =
            getrs!(trans, a, pivots, b)
        LAPACK.getrs!(trans::Char, a::CuMatrix{$T}, pivots::CuVector{Int}, b::CuVecOrMat{$T}) =
            getrs!(trans, a, pivots, b)
        LAPACK.geqrf!(a::CuMatrix{$T}) = geqrf!(a)
        LAPACK.orgqr!(a::CuMatrix{$T}, tau::CuVector{$T}) = orgqr!(a, tau)
        LAPACK.ormqr!(side::Char, trans::Char, a::CuMatrix{$T}, tau::CuVector{$T},
                      c::CuVecOrMat{$T}) = ormqr!(side, trans, a, tau, c)
        LAPACK.gesvd!(job_u::Char, job_vt::Char, a::CuMatrix{$T}) = gesvd!(job_u, job_vt, a)
        LAPACK.syev!(job::Char, uplo::Char, a::CuMatrix{$T}) = syevd!(job, uplo, a)
        LAPACK.syevd!(job::Char, uplo::Char, a::CuMatrix{$T}) = syevd!(job, uplo, a)
    end
end

end

import .CUSOLVER: has_cusolvermg

KernlensHost.factorises(::Union{map(typeof, (CUSOLVER.cholesky_status!, CUSOLVER.lu_status!, CUSOLVER.eigenvalues!,
                                             CUSOLVER.singular!))...}) = true
