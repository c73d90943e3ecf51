# The array type, its aliases and its constructors.

export CuArray, CuVector, CuMatrix, CuVecOrMat, CuIterator, cu, is_device, is_host, is_unified, memory_type
export AnyCuArray, AnyCuVector, AnyCuMatrix, AnyCuVecOrMat
export DenseCuArray, DenseCuVector, DenseCuMatrix, DenseCuVecOrMat
export StridedCuArray, StridedCuVector, StridedCuMatrix, StridedCuVecOrMat

"What CUDA.jl keeps about an allocation, as far as packages look at it."
mutable struct Managed
    synchronizing::Bool
end

Base.getproperty(managed::Managed, name::Symbol) =
    name === :synchronizing ? getfield(managed, name) : throw(Unsupported("`data[].$name` of a CuArray"))

"""
    CuArray{T,N,M}

A dense array in memory of the kind `M`. Contiguous views, reshapes and reinterpretations are
`CuArray`s too, and share `memory`.
"""
mutable struct CuArray{T,N,M} <: AbstractGPUArray{T,N}
    memory::Vector{UInt8}
    "The bytes of `memory` that hold elements. For a union type, one tag per element follows."
    capacity::Int
    "The bytes before the first element."
    offset::Int
    dims::Dims{N}
    data::Base.RefValue{Managed}

    CuArray{T,N,M}(memory::Vector{UInt8}, capacity::Int, offset::Int, dims::Dims{N},
                   data::Base.RefValue{Managed}=Ref(Managed(true))) where {T,N,M} =
        new{T,N,M}(memory, capacity, offset, dims, data)
end

"The other fields are not CUDA.jl's, and would mislead code that walks through an array."
Base.propertynames(::CuArray) = (:offset, :dims)

const DenseCuArray{T,N} = CuArray{T,N}
const StridedIndex = Union{Base.RangeIndex,Base.ReshapedUnitRange,Base.AbstractCartesianIndex}
const StridedCuArray{T,N} =
    Union{CuArray{T,N},SubArray{T,N,<:CuArray,<:Tuple{Vararg{StridedIndex}}}}
const WrappedCuArray{T,N} = Adapt.WrappedArray{T,N,CuArray,CuArray{T,N}}
const AnyCuArray{T,N} = Union{CuArray{T,N},WrappedCuArray{T,N}}

"""
A device array or one of its usual wrappers. Loading a method costs time for each pair of a type in its
signature and an existing method, so functions with many methods take this instead of `AnyCuArray`.
"""
const UsualCuArray{T,N} = Union{
    CuArray{T,N},SubArray{T,N,<:CuArray},Adjoint{T,<:CuArray},Transpose{T,<:CuArray},
    PermutedDimsArray{T,N,<:Any,<:Any,<:CuArray},
    Base.ReshapedArray{T,N,<:SubArray{T,<:Any,<:CuArray}}}

for family in (:Cu, :DenseCu, :StridedCu, :AnyCu)
    array = Symbol(family, :Array)
    @eval const $(Symbol(family, :Vector)){T} = $array{T,1}
    @eval const $(Symbol(family, :Matrix)){T} = $array{T,2}
    @eval const $(Symbol(family, :VecOrMat)){T} = Union{$array{T,1},$array{T,2}}
end

memory_type(::Type{<:CuArray{<:Any,<:Any,M}}) where {M} = M
memory_type(a::CuArray) = memory_type(typeof(a))
is_device(a::CuArray) = memory_type(a) === DeviceMemory
is_unified(a::CuArray) = memory_type(a) === UnifiedMemory
is_host(a::CuArray) = memory_type(a) === HostMemory

Base.size(a::CuArray) = a.dims
Base.IndexStyle(::Type{<:CuArray}) = IndexLinear()
Base.elsize(::Type{<:CuArray{T}}) where {T} = Base.aligned_sizeof(T)
Base.sizeof(a::CuArray) = Base.elsize(a) * length(a)

"True if a device array can hold `T`: it lies inline and refers to nothing that has fields."
function is_storable(@nospecialize(T::Type))
    T isa Union && return Base.isbitsunion(T)
    (T isa DataType && isconcretetype(T)) || return false
    isbitstype(T) && return true
    ismutabletype(T) && return fieldcount(T) == 0 && T !== String
    return Base.allocatedinline(T) && all(is_storable, Type[fieldtypes(T)...])
end

"Memory for `count` elements of type `T`, and its capacity."
@noinline function allocate_elements(@nospecialize(T::Type), count::Int)
    is_storable(T) ||
        KernlensHooks.refused(:CuArray, Tuple{typeof(identity),T}, T, KernlensDevice.method_table)
    capacity = Base.checked_mul(count, Base.aligned_sizeof(T)::Int)
    return count_as_used(allocate_memory(T isa Union ? capacity + count : capacity)), capacity
end

function CuArray{T,N,M}(::UndefInitializer, dims::Dims{N}) where {T,N,M}
    any(<(0), dims) && throw(ArgumentError("the size of an array cannot be negative"))
    memory, capacity = allocate_elements(T, Base.afoldl(Base.checked_mul, 1, dims...))
    # The host can write to other kinds of memory unseen.
    M === DeviceMemory && isbitstype(T) && KernlensDevice.mark_unwritten!(memory)
    return CuArray{T,N,M}(memory, capacity, 0, dims)
end

const Extents{N} = NTuple{N,Integer}

CuArray{T,N,M}(::UndefInitializer, dims::Extents{N}) where {T,N,M} = CuArray{T,N,M}(undef, Dims(dims))
CuArray{T,N}(::UndefInitializer, dims::Extents{N}) where {T,N} = CuArray{T,N,DeviceMemory}(undef, dims)
CuArray{T}(::UndefInitializer, dims::Extents{N}) where {T,N} = CuArray{T,N}(undef, dims)
(::Type{A})(::UndefInitializer, dims::Integer...) where {A<:CuArray} = A(undef, dims)
CuArray{T,1,M}() where {T,M} = CuArray{T,1,M}(undef, 0)
CuArray{T,1}() where {T} = CuArray{T,1}(undef, 0)

function CuArray{T,N,M}(source::AbstractArray{<:Any,N}) where {T,N,M}
    array = CuArray{T,N,M}(undef, size(source))
    return upload!(array, convert(Array{T,N}, source))
end
CuArray{T,N}(source::AbstractArray{<:Any,N}) where {T,N} =
    CuArray{T,N,source isa CuArray ? memory_type(source) : DeviceMemory}(source)
CuArray{T}(source::AbstractArray{<:Any,N}) where {T,N} = CuArray{T,N}(source)
(::Type{CuArray{T,N} where T})(source::AbstractArray{S,N}) where {S,N} = CuArray{S,N}(source)
CuArray(source::AbstractArray{T,N}) where {T,N} = CuArray{T,N}(source)

(::Type{A})(s::UniformScaling, dims::Dims{2}) where {A<:CuArray} = A(Matrix(s, dims))
(::Type{A})(s::UniformScaling, m::Integer, n::Integer) where {A<:CuArray} = A(s, Dims((m, n)))
(::Type{A})(f::Function, args::Any...) where {A<:CuArray} = f(A(args...))

Base.convert(::Type{A}, a::AbstractArray) where {A<:CuArray} = a isa A ? a : A(a)

Base.similar(::CuArray{<:Any,<:Any,M}, ::Type{T}, dims::Dims{N}) where {T,N,M} =
    CuArray{T,N,M}(undef, dims)

fill(value::Any, dims::Any...) = fill!(CuArray{typeof(value)}(undef, dims...), value)
ones(T::Type, dims::Any...) = fill(one(T), dims...)
ones(dims::Any...) = ones(Float32, dims...)
zeros(dims::Any...) = zeros(Float32, dims...)

function zeros(T::Type, dims::Any...)
    array = CuArray{T}(undef, dims...)
    # New memory is already zero, and stays unmapped for as long as nothing writes to it.
    return T <: Union{Base.BitInteger,Base.IEEEFloat} ? mark_written!(array) : fill!(array, zero(T))
end

Adapt.adapt_storage(::Type{A}, x::AbstractArray) where {A<:CuArray} = isbits(x) ? x : convert(A, x)

"The adaptor behind `cu`."
struct SinglePrecision{M} end

single_precision(T::Type) = T
single_precision(T::Type{<:AbstractFloat}) = T === Float16 ? T : Float32
single_precision(::Type{<:Complex{<:AbstractFloat}}) = ComplexF32

Adapt.adapt_storage(::SinglePrecision{M}, x::AbstractArray{T,N}) where {M,T,N} =
    isbits(x) ? x : CuArray{single_precision(T),N,M}(x)

"Move the arrays in `x` to the device, narrowing their floats to `Float32`."
function cu(x::Any; device::Bool=false, unified::Bool=false, host::Bool=false)
    device + unified + host <= 1 ||
        throw(ArgumentError("choose at most one of `device`, `unified` and `host`"))
    return adapt(SinglePrecision{unified ? UnifiedMemory : host ? HostMemory : DeviceMemory}(), x)
end

Base.getindex(::typeof(cu), elements::Any...) = CuArray([elements...])

"The batches of `batches`, each moved to the device with the adaptor `to`."
CuIterator(to::Any, batches::Any) = Iterators.map(adapt(to), batches)
CuIterator(batches::Any) = CuIterator(CuArray, batches)
