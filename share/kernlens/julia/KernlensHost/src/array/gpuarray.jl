# What the vendors' array types have in common.

"What CUDA.jl keeps about an allocation, as far as packages look at it."
mutable struct Managed
    synchronizing::Bool
end

Base.getproperty(managed::Managed, name::Symbol) =
    name === :synchronizing ? getfield(managed, name) : throw(Unsupported("`data[].$name` of a GPU array"))

"""
A dense array in memory of the kind `M`; `define_arrays` has its fields. Contiguous views, reshapes and
reinterpretations are of the same type, and share `memory`.
"""
abstract type GpuArray{T,N,M} <: AbstractGPUArray{T,N} end

abstract type GpuArrayStyle{N,M} <: AbstractGPUArrayStyle{N} end

"The vendor of an array, a wrapper or a style, or of its type."
vendor_of(x::Union{AbstractArray,GpuArrayStyle}) =
    vendor_of(x isa AbstractArray ? Adapt.unwrap_type(typeof(x)) : typeof(x))

"A vendor's types without their parameters."
function array_type end
function style_type end

"A vendor's kind of memory that only the device reaches, and its kind that the host reaches too."
function private_memory end
function shared_memory end

"The other fields are not upstream's, and would mislead code that walks through an array."
Base.propertynames(::GpuArray) = (:maxsize, :offset, :dims)

# AMDGPU.jl's arrays have a field `buf`.
KernlensHooks.is_complete(A::Type{<:GpuArray}) = isabstracttype(A) || vendor_of(A) !== KernlensDevice.AMD

const StridedIndex = Union{Base.RangeIndex,Base.ReshapedUnitRange,Base.AbstractCartesianIndex}

"Give `mod` the names for `PREFIXArray` with one or two dimensions, and with wrappers. Returns them."
function define_aliases(mod::Module, prefix::Symbol)
    array, names = Symbol(prefix, :Array), Symbol[]
    Core.eval(mod, quote
        const $(Symbol(:Dense, array)){T,N} = $array{T,N}
        const $(Symbol(:Strided, array)){T,N} = Union{$array{T,N},SubArray{T,N,<:$array,<:Tuple{Vararg{$StridedIndex}}}}
        const $(Symbol(:Wrapped, array)){T,N} = $(Adapt.WrappedArray){T,N,$array,$array{T,N}}
        const $(Symbol(:Any, array)){T,N} = Union{$array{T,N},$(Symbol(:Wrapped, array)){T,N}}
    end)
    for kind in ("", "Dense", "Strided", "Any")
        whole, vector, matrix, either = (Symbol(kind, prefix, shape) for shape in (:Array, :Vector, :Matrix, :VecOrMat))
        Core.eval(mod, quote
            const $vector{T} = $whole{T,1}
            const $matrix{T} = $whole{T,2}
            const $either{T} = Union{$whole{T,1},$whole{T,2}}
        end)
        push!(names, whole, vector, matrix, either)
    end
    return names
end

define_aliases(KernlensHost, :Gpu)

const GpuView = SubArray{<:Any,<:Any,<:GpuArray}
const ReinterpretedView{T,N} = Base.ReinterpretArray{T,N,<:Any,<:GpuView}
const ReshapedView{T,N} = Base.ReshapedArray{T,N,<:Union{GpuView,ReinterpretedView}}

"""
A device array or one of its usual wrappers. Loading a method costs time for each pair of a type in its
signature and an existing method, so functions with many methods take this instead of `AnyGpuArray`.
"""
const UsualGpuArray{T,N} = Union{
    GpuArray{T,N},SubArray{T,N,<:GpuArray},Adjoint{T,<:GpuArray},Transpose{T,<:GpuArray},
    PermutedDimsArray{T,N,<:Any,<:Any,<:GpuArray},
    ReshapedView{T,N},ReinterpretedView{T,N},SubArray{T,N,<:Union{ReshapedView,ReinterpretedView}}}

memory_type(::Type{<:GpuArray{<:Any,<:Any,M}}) where {M} = M
memory_type(a::GpuArray) = memory_type(typeof(a))

"The kind of memory of a device array, of a wrapper of one, or of a broadcast's result."
Base.@nospecializeinfer memory_beneath(@nospecialize(x::Any)) =
    x isa Broadcasted ? typeof(x.style).parameters[2] : memory_type(Adapt.unwrap_type(typeof(x)))

is_private(a::GpuArray) = memory_type(a) === private_memory(vendor_of(a))

Base.size(a::GpuArray) = a.dims
Base.IndexStyle(::Type{<:GpuArray}) = IndexLinear()
Base.elsize(::Type{<:GpuArray{T}}) where {T} = Base.aligned_sizeof(T)
Base.sizeof(a::GpuArray) = Base.elsize(a) * length(a)

"True if a device array can hold `T`: it lies inline and refers to nothing that has fields."
function is_storable(@nospecialize(T::Type))
    T isa Union && return Base.isbitsunion(T)
    (T isa DataType && isconcretetype(T)) || return false
    isbitstype(T) && return true
    ismutabletype(T) && return fieldcount(T) == 0 && T !== String
    return Base.allocatedinline(T) && all(is_storable, Type[fieldtypes(T)...])
end

"Whether the vendor's arrays can hold `T`."
can_hold(::Vendor, @nospecialize(T::Type)) = is_storable(T)

"Memory for `count` elements of type `T`, and its capacity."
@noinline function allocate_elements(@nospecialize(vendor::Vendor), @nospecialize(T::Type), count::Int)
    T <: KernlensHooks.LackingType && KernlensHooks.lack(Val(T))
    # Upstream copies the strings' addresses, and nothing keeps the strings alive.
    T === String && throw(Unsupported("device arrays of strings"))
    can_hold(vendor, T)::Bool || report_refusal(vendor, :array, Tuple{typeof(identity),T}, T)
    capacity = Base.checked_mul(count, Base.aligned_sizeof(T)::Int)
    return count_as_used(allocate_memory(T isa Union ? capacity + count : capacity)), capacity
end

function new_array(::Type{A}, dims::Dims) where {T,N,M,A<:GpuArray{T,N,M}}
    any(<(0), dims) && throw(ArgumentError("the size of an array cannot be negative"))
    memory, capacity = allocate_elements(vendor_of(A), T, Base.afoldl(Base.checked_mul, 1, dims...))
    # The host can write to other kinds of memory unseen.
    M === private_memory(vendor_of(A)) && isbitstype(T) && KernlensDevice.mark_unwritten!(memory)
    array = A(memory, capacity, 0, dims)
    GPUArraysCore.OPEN_CACHES[] > 0 && (array.lifetime = CACHED)
    return array
end

const Extents{N} = NTuple{N,Integer}

(::Type{A})(::UndefInitializer, dims::Integer...) where {A<:GpuArray} = A(undef, dims)
(::Type{A})(s::UniformScaling, dims::Dims{2}) where {A<:GpuArray} = A(Matrix(s, dims))
(::Type{A})(s::UniformScaling, m::Integer, n::Integer) where {A<:GpuArray} = A(s, Dims((m, n)))

Base.convert(::Type{A}, a::AbstractArray) where {A<:GpuArray} = a isa A ? a : A(a)

Base.similar(a::GpuArray{<:Any,<:Any,M}, ::Type{T}, dims::Dims{N}) where {T,N,M} =
    array_type(vendor_of(a)){T,N,M}(undef, dims)

"Fill a new array with zeros. Its memory is zero already, and stays unmapped for as long as nothing writes to it."
zeroed!(array::GpuArray{T}) where {T} =
    T <: Union{Base.BitInteger,Base.IEEEFloat} ? mark_written!(array) : fill!(array, zero(T))

Adapt.adapt_storage(::Type{A}, x::AbstractArray) where {A<:GpuArray} = isbits(x) ? x : convert(A, x)

"The adaptor behind `cu`, `mtl` and `roc`, to arrays of the type `A` in memory of the kind `M`."
struct SinglePrecision{A,M} end

single_precision(T::Type) = T
single_precision(T::Type{<:AbstractFloat}) = T === Float16 ? T : Float32
single_precision(T::Type{<:Complex{<:AbstractFloat}}) = T === ComplexF16 ? T : ComplexF32

single_precision(::Vendor, T::Type) = single_precision(T)

Adapt.adapt_storage(::SinglePrecision{A,M}, x::AbstractArray{T,N}) where {A,M,T,N} =
    isbits(x) ? x : A{single_precision(vendor_of(A), T),N,M}(x)
