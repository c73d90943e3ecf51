# Copies, fills, rearrangements and comparisons.

Base.copy(a::GpuArray) = move!(similar(a), 0, a, 0, length(a))
Base.collect(a::AnyGpuArray) = a isa GpuArray ? download(a) : collect(downloaded(a))
Base.Array{T,N}(a::GpuArray{T,N}) where {T,N} = download(a)
Base.deepcopy_internal(a::GpuArray, seen::IdDict) = get!(() -> copy(a), seen, a)

# As in CUDA.jl, the host side of a copy must be an `Array`: anything else goes element by element.
for (Dest, Source) in ((AnyGpuArray, Array), (Array, AnyGpuArray), (AnyGpuArray, AnyGpuArray))
    @eval begin
        Base.copyto_unaliased!(::IndexStyle, dest::$Dest, ::IndexStyle, source::$Source) =
            on_host(copyto!, dest, source)
        @on_host Base.copyto!(dest::$Dest, to::Integer, source::$Source, from::Integer, n::Integer)
        Base.copyto!(dest::$Dest{<:Any,1}, to::UnitRange, source::$Source{<:Any,1}, from::UnitRange) =
            copyto!(dest, CartesianIndices((to,)), source, CartesianIndices((from,)))
        Base.copyto!(dest::$Dest{<:Any,N}, to::CartesianIndices{N},
                     source::$Source{<:Any,N}, from::CartesianIndices{N}) where {N} = copy_block!(dest, to, source, from)
    end
end

"Between host and device, GPUArrays 11 copies a block only of dense arrays of one element type. Base does the rest."
function copy_block!(dest::AbstractArray, to::CartesianIndices, source::AbstractArray, from::CartesianIndices)
    @nospecialize
    T, S, N = eltype(dest), eltype(source), ndims(dest)
    device, other = dest isa Array ? (source, dest) : (dest, source)
    other isa Array && !(device isa GpuArray && T === S) || return on_host(copyto!, dest, to, source, from)
    follows_base(vendor_of(device)) && !GPUArraysCore.scalar_allowed() &&
        throw(Unsupported("`copyto!` of a block between host and device, with a wrapper or two element types"))
    return invoke(copyto!, Tuple{AbstractArray{T,N},CartesianIndices{N},AbstractArray{S,N},CartesianIndices{N}},
                  dest, to, source, from)
end

const PermutedGpuArray{T,N} = PermutedDimsArray{T,N,<:Any,<:Any,<:GpuArray}

# Base's two methods for this destination do not come to `copyto_unaliased!`.
for Source in (Array, AnyGpuArray)
    @eval Base.copyto!(dest::PermutedGpuArray, source::$Source) = copyto!(dest, 1, source, 1, length(source))
    @eval Base.copyto!(dest::PermutedGpuArray{T,N}, source::$Source{T,N}) where {T,N} =
        copyto!(dest, 1, source, 1, length(source))
end

# GPUArrays broadcasts any other source, which must therefore be fit for a kernel.
Base.PermutedDimsArrays._copy!(dest::PermutedGpuArray, source::Any) = broadcast!(identity, dest, source)

for (Dest, Source) in ((GpuArray, Array), (Array, GpuArray), (GpuArray, GpuArray))
    @eval Base.unsafe_copyto!(dest::$Dest{T}, to::Any, source::$Source{T}, from::Any,
                              n::Any) where {T} = copyto!(dest, to, source, from, n)
end

function Base.resize!(a::GpuVector{T}, n::Integer) where {T}
    n == length(a) && return a
    resized = move!(similar(a, n), 0, a, 0, min(Int(n), length(a)))
    a.memory, a.maxsize, a.offset, a.dims = resized.memory, resized.maxsize, 0, resized.dims
    return a
end

function Base.append!(a::GpuVector, items::AbstractVector)
    start, count = length(a) + 1, length(items)
    return copyto!(resize!(a, length(a) + count), start, items, firstindex(items), count)
end
Base.append!(a::GpuVector, items::Tuple) = append!(a, collect(items))

Base.@constprop :none function Base.fill!(a::UsualGpuArray, value::Any)
    @nospecialize
    # Only the value for `memset` is converted on the host.
    isbits(value) || is_storable(typeof(value)) || isempty(a) ||
        a isa GpuArray{<:Union{Base.BitSigned32,Base.BitUnsigned32,Float16,Float32}} ||
        throw(Refusal("`fill!` passes its value to a kernel, and a `$(typeof(value))` is not plain data; convert it first"))
    return on_host(fill!, a, value)
end
@on_host Base.clamp!(a::AnyGpuArray, low::Any, high::Any)

@on_host Base.permutedims!(dest::GpuArray, source::AnyGpuArray, order::Any)

Base.@constprop :none function Base.repeat(a::AnyGpuArray; inner::Any=nothing, outer::Any=nothing)
    @nospecialize
    result = on_host(repeat, a; inner, outer)
    # Base makes up the counts for the other dimensions with an `Int`.
    types(counts::Any) = Type[map(typeof, Tuple(counts))..., fill(Int, max(ndims(result) - length(counts), 0))...]
    isempty(result) || all(==(Int), types(something(inner, ()))) && allequal(types(something(outer, ()))) ||
        refuse_call(a, "`repeat` of a device array with these types of counts", "make each count an `Int`")
    return result
end

# Julia 1.10's method does not come to the one above.
Base.repeat(a::AnyGpuArray, count::Any, counts::Any...) = repeat(a; outer=(count, counts...))

# Unlike Base, GPUArrays stretches a leading number to a whole row or column.
Base.vcat(x::Number, a::GpuArray) = on_host(vcat, fill(x, 1, size(a)[2:end]...), a)
Base.hcat(x::Number, a::GpuArray) = on_host(hcat, fill(x, size(a)[1:end-1]..., 1), a)

for f in (:reverse, :reverse!)
    @eval @on_host Base.$f(a::AnyGpuVector, first::Integer, last::Integer)
end
@on_host Base._reverse!(a::UsualGpuArray{<:Any,N}, dims::NTuple{M,Int}) where {N,M}
@on_host Base._reverse!(a::UsualGpuArray{<:Any,1}, dims::Tuple{Int})
Base._reverse!(a::UsualGpuArray, dims::AbstractVector{<:Integer}) = Base._reverse!(a, Dims(Tuple(unique(dims))))

@on_host Base.:(==)(a::UsualGpuArray, b::UsualGpuArray)
@on_host Base.isequal(a::AnyGpuArray, b::AnyGpuArray)
@on_host Base.isapprox(a::AnyGpuArray, b::AnyGpuArray; options...)
