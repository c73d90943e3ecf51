# `MtlArray`, and its modes of storage.

export MtlArray, MtlMatrix, MtlVecOrMat, MtlVector, is_managed, is_private, is_shared, mtl

abstract type StorageMode end
struct PrivateStorage <: StorageMode end
struct SharedStorage <: StorageMode end

const DefaultStorageMode = PrivateStorage

KernlensHost.define_arrays(Metal, APPLE, :Mtl; adaptor=:Adaptor, private=PrivateStorage, shared=SharedStorage)

KernlensHost.can_hold(::typeof(APPLE), @nospecialize(T::Type)) =
    !(T isa Union) && KernlensHost.is_storable(T) && !KernlensPortable.holds(T, Union{Float64,Int128,UInt128})

mtlconvert(x::Any, ::Nothing=nothing) = KernlensHost.converted(APPLE, x)

# A buffer in shared storage lies in the host's memory too.
Base.unsafe_wrap(::Type{<:Array}, start::LLVMPtr{T,AS.Device}, dims::Union{Integer,Dims}; own::Bool=false) where {T} =
    unsafe_wrap(Array, reinterpret(Ptr{T}, start), dims)

# Rules for Adapt tell by it whether a launch is being encoded.
Base.getproperty(to::Adaptor, name::Symbol) = name === :cce ? nothing : getfield(to, name)

storagemode(a::Union{MtlArray,Type{<:MtlArray}}) = KernlensHost.memory_type(a)
is_private(a::MtlArray) = storagemode(a) === PrivateStorage
is_shared(a::MtlArray) = storagemode(a) === SharedStorage
is_managed(::MtlArray) = false

Base.similar(a::MtlArray{T}; storage::Type=storagemode(a)) where {T} = similar(a, size(a); storage)
Base.similar(a::MtlArray{T}, dims::Dims; storage::Type=storagemode(a)) where {T} = similar(a, T, dims; storage)
Base.similar(a::MtlArray, ::Type{T}, dims::Dims{N}; storage::Type=storagemode(a)) where {T,N} =
    MtlArray{T,N,storage}(undef, dims)

# No library converts these scalars, as on other GPUs: they reach a kernel as they are.
LinearAlgebra.rmul!(a::MtlArray, x::Number) = a .*= x
LinearAlgebra.lmul!(x::Number, a::MtlArray) = a .= x .* a
Base.clamp!(a::MtlArray, low::Any, high::Any) = a .= clamp.(a, Ref(low), Ref(high))
for Element in (Any, LinearAlgebra.BlasFloat)
    @eval LinearAlgebra.axpy!(a::Number, x::MtlArray{T}, y::MtlArray{T}) where {T<:$Element} = y .+= x .* a
    @eval LinearAlgebra.axpby!(a::Number, x::MtlArray{T}, b::Number, y::MtlArray{T}) where {T<:$Element} =
        y .= x .* a .+ y .* b
end

"The adaptor behind `mtl`, which also narrows numbers, and those in the elements of an array."
struct Narrowing{Storage} end

Adapt.adapt_storage(::Narrowing, x::Union{Float64,ComplexF64}) = KernlensHost.single_precision(typeof(x))(x)
Adapt.adapt_storage(to::Narrowing{Storage}, a::AbstractArray) where {Storage} =
    adapt(KernlensHost.SinglePrecision{MtlArray,Storage}(), isbits(a) || eltype(a) <: Number ? a : map(adapt(to), a))

mtl(x::Any; storage::Type=DefaultStorageMode) = adapt(Narrowing{storage}(), x)
