# Indexing from the host. One element at a time is reported; anything more is a copy.

function Base.getindex(a::GpuArray{T}, i::Int) where {T}
    checkbounds(a, i)
    is_private(a) && assertscalar("getindex")
    isbitstype(T) && is_stale(a) && KernlensHooks.stale_read()
    isbitstype(T) && return GC.@preserve a unsafe_load(host_pointer(a), i)
    return move!(Vector{T}(undef, 1), 0, a, i - 1, 1)[1]
end

function Base.setindex!(a::GpuArray{T}, value::Any, i::Int) where {T}
    checkbounds(a, i)
    is_private(a) && assertscalar("setindex!")
    return move!(a, i - 1, T[value], 0, 1)
end

# A kernel that indexes an array which was not converted is invalid at `assertscalar`. It need not infer our accounts too.
KernlensDevice.@gpu GPUArraysCore.assertscalar(::String) = KernlensHooks.scalar_indexing(:getindex)
KernlensDevice.@gpu is_stale(::GpuArray) = false
KernlensDevice.@gpu move!(dest::DenseArray, ::Int, ::DenseArray, ::Int, ::Int) = dest

const ScalarIndices = Tuple{Vararg{Union{Real,CartesianIndex}}}

function linear_index(a::GpuArray, I::ScalarIndices)
    checkbounds(a, I...)
    return Base._to_linear_index(a, to_indices(a, I)...)
end

"GPUArrays hands indices and values to a kernel, and uploads those that are an `Array`. Refuse what cannot get there."
Base.@nospecializeinfer function check_operand(@nospecialize(a::AbstractArray), @nospecialize(x::Any))
    x isa AbstractArray && !isbits(x) && length(x)::Int > 0 || return nothing
    vendor, T = vendor_of(a), eltype(x)
    Adapt.unwrap_type(typeof(x)) <: Array && !can_hold(vendor, T)::Bool &&
        report_refusal(vendor, :array, Tuple{typeof(identity),T}, T)
    return nothing
end

"`dest[I...] = values`. GPUArrays asks only that there are no places or as many as values, whatever their shape."
Base.@nospecializeinfer function assign!(@nospecialize(dest::AbstractArray), @nospecialize(values::Any),
                                         @nospecialize(I::Any...))
    for position in 1:nfields(I)
        check_operand(dest, getfield(I, position))
    end
    check_operand(dest, values)
    values isa BitArray && length(values)::Int > 0 &&
        throw(Refusal("GPUArrays cannot assign a `BitArray` to a device array; convert it with `Array` first"))
    try
        return on_host(setindex!, dest, values, I...)
    catch exception
        exception isa Union{ArgumentError,DimensionMismatch} || rethrow()
        places = prod(length, to_indices(LinearIndices(dest), downloaded(I)))
        places == 0 && return dest
        values isa Union{AbstractArray,Tuple,Number} && length(values) == places || rethrow()
        return on_host(setindex!, dest, values isa AbstractArray ? vec(values) : [values...], I...)
    end
end

function Base.getindex(a::GpuArray, I::Any...)
    I isa ScalarIndices && return a[linear_index(a, I)]
    for position in 1:nfields(I)
        check_operand(a, getfield(I, position))
    end
    result = on_host(getindex, a, with_positions(a, I)...)
    isbits(result) && result isa AbstractArray && !(result isa eltype(a)) &&
        refuse_call(a, "indexing a device array with a static array", "convert the index with `Array` first")
    return result
end

function Base.setindex!(a::GpuArray, value::Any, I::Any...)
    I isa ScalarIndices && return setindex!(a, value, linear_index(a, I))
    return assign!(a, value, with_positions(a, I)...)
end

# Wrappers have many `getindex` methods of their own, so they are met where Base's end up.
Base._unsafe_getindex!(dest::GpuArray, source::AbstractArray,
                       I::Vararg{Union{Real,AbstractArray},N}) where {N} =
    (check_masks(I); on_host(Base._unsafe_getindex!, dest, source, I...))

Base._unsafe_setindex!(::IndexStyle, dest::Union{WrappedGpuArray,Base.ReshapedArray{<:Any,<:Any,<:WrappedGpuArray}},
                       values::Any, I::Vararg{Union{Real,AbstractArray},N}) where {N} =
    (check_masks(I); assign!(dest, values, I...))

"The indices whose bounds GPUArrays checks on the device. Base reads any other wrapper element by element."
const DeviceIndices{T} = Union{GpuArray{T},SubArray{T,<:Any,<:GpuArray},Adjoint{T,<:GpuArray}}

for (Axes, Index) in ((AbstractUnitRange, Signed), (AbstractUnitRange, Unsigned), (Tuple, CartesianIndex))
    @eval Base.checkindex(::Type{Bool}, bounds::$Axes, I::DeviceIndices{<:$Index}) =
        checkindex(Bool, bounds, downloaded(I))
end

"The element of a result that has only one, which is no scalar indexing by the script."
only_element(a::GpuArray) = download(a)[1]

# Printing works on a copy.
Base.print_array(io::IO, a::AnyGpuArray) = Base.print_array(io, downloaded(a))
Base._show_nonempty(io::IO, a::AnyGpuArray, prefix::String) =
    Base._show_nonempty(io, downloaded(a), prefix)
Base.show_vector(io::IO, a::AnyGpuArray, brackets::Any...) =
    Base.show_vector(io, downloaded(a), brackets...)
Base.show_zero_dim(io::IO, a::GpuArray{<:Any,0}) = Base.show_zero_dim(io, download(a))
