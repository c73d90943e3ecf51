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
        @on_host Base.copyto!(dest::$Dest{<:Any,N}, to::CartesianIndices{N},
                              source::$Source{<:Any,N}, from::CartesianIndices{N}) where {N}
    end
end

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
@on_host Base.repeat(a::AnyGpuArray; options...)
@on_host Base.vcat(x::Number, a::GpuArray)
@on_host Base.hcat(x::Number, a::GpuArray)

for f in (:reverse, :reverse!)
    @eval @on_host Base.$f(a::AnyGpuVector, first::Integer, last::Integer)
end
@on_host Base._reverse!(a::UsualGpuArray{<:Any,N}, dims::NTuple{M,Int}) where {N,M}
@on_host Base._reverse!(a::UsualGpuArray{<:Any,1}, dims::Tuple{Int})
Base._reverse!(a::UsualGpuArray, dims::AbstractVector{<:Integer}) = Base._reverse!(a, Dims(Tuple(unique(dims))))

@on_host Base.:(==)(a::UsualGpuArray, b::UsualGpuArray)
@on_host Base.isequal(a::AnyGpuArray, b::AnyGpuArray)
@on_host Base.isapprox(a::AnyGpuArray, b::AnyGpuArray; options...)
