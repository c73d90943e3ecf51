# Arrays as kernels see them.

"""
A dense array in address space `A`, with CUDA.jl's layout. Each vendor has its own type. If `T` is a union,
a byte for each element, which says what it holds, lies `maxsize` bytes after the element's start.
"""
abstract type DeviceArray{T,N,A} <: DenseArray{T,N} end

"The type, without parameters, of a vendor's device arrays, or of the one that is given."
function family end

"Give `mod` the types `PREFIXArray{T,N,A}(pointer, dims, [maxsize])`, `PREFIXVector` and `PREFIXMatrix`."
function define_device_array(mod::Module, vendor::Vendor, prefix::Symbol)
    name = Symbol(prefix, :Array)
    return Core.eval(mod, quote
        struct $name{T,N,A} <: $DeviceArray{T,N,A}
            ptr::$LLVMPtr{T,A}
            maxsize::Int
            dims::Dims{N}
            len::Int

            function $name{T,N,A}(pointer::$LLVMPtr{T,A}, dims::Tuple,
                                  maxsize::Int=prod(dims) * $element_size(T)) where {T,N,A}
                return new(pointer, maxsize, dims, prod(dims))
            end
        end

        const $(Symbol(prefix, :Vector)) = $name{T,1,A} where {T,A}
        const $(Symbol(prefix, :Matrix)) = $name{T,2,A} where {T,A}
        $KernlensDevice.family(::Union{$name,$(typeof(vendor))}) = $name

        # The vendors other than NVIDIA also take the size first.
        if $(vendor !== NVIDIA)
            (::Type{<:$name})(dims::Union{Integer,Tuple}, pointer::$LLVMPtr) =
                $device_array($vendor, pointer, (dims...,))
        end
    end)
end

"The array of `vendor` at `pointer`."
@inline device_array(vendor::Vendor, pointer::LLVMPtr{T,A}, dims::Tuple) where {T,A} =
    family(vendor){T,length(dims),A}(pointer, dims)

define_device_array(KernlensDevice, NVIDIA, :CuDevice)

Base.size(array::DeviceArray) = array.dims
Base.size(array::DeviceArray{<:Any,1}) = (array.len,)
Base.length(array::DeviceArray) = array.len
Base.elsize(::Type{<:DeviceArray{T}}) where {T} = element_size(T)
Base.sizeof(array::DeviceArray{T}) where {T} = element_size(T) * array.len
Base.IndexStyle(::Type{<:DeviceArray}) = IndexLinear()

Base.pointer(array::DeviceArray) = array.ptr
@inline Base.pointer(array::DeviceArray, index::Integer) =
    array.ptr + Base._memory_offset(array, index)
Base.unsafe_convert(::Type{LLVMPtr{T,A}}, array::DeviceArray{T,<:Any,A}) where {T,A} = array.ptr

function Base.show(io::IO, array::DeviceArray{T}) where {T}
    print(io, Base.dims2string(size(array)), " device array of ", T)
end
Base.show(io::IO, ::MIME"text/plain", array::DeviceArray) = show(io, array)

"Check `index` as CUDA.jl 5.9 does: from above, and if asked to. The simulator checks it always."
@inline function check_index(array::DeviceArray, index::Integer)
    @boundscheck index <= array.len || throw_out_of_bounds()
    return nothing
end

"Have the simulator check each index against its own dimension, which CUDA.jl 5.9 does not."
@inline check_shape(array::DeviceArray, indices::Tuple) =
    watch_indices(Base.bitcast(Int, array.ptr), indices, array.dims)

@inline function element_address(array::DeviceArray{T}, index::Integer) where {T}
    return watched_address(untyped(array.ptr), (index % Int - 1) * element_size(T), index % Int,
                           array.len)
end

@inline function tag_pointer(array::DeviceArray, index::Integer)
    return Ptr{UInt8}(flat_address(untyped(array.ptr), array.maxsize + index % Int - 1))
end

@generated function load_member(array::DeviceArray{T}, index::Integer, address::UInt) where {T}
    body = quote
        @inline
        tag = unsafe_load(tag_pointer(array, index))
    end
    members = Base.uniontypes(T)
    for (number, member) in enumerate(members)
        load = :(return Base.pointerref(Ptr{$member}(address), 1, element_alignment(T)))
        push!(body.args, number == length(members) ? load : :(tag == $(number - 1) && $load))
    end
    return body
end

@generated function store_member!(array::DeviceArray{T}, value::T, index::Integer,
                                  address::UInt) where {T}
    tag = UInt8(findfirst(==(value), Base.uniontypes(T)) - 1)
    return quote
        @inline
        unsafe_store!(tag_pointer(array, index), $tag)
        Base.pointerset(Ptr{$value}(address), value, 1, element_alignment(T))
        return nothing
    end
end

@propagate_inbounds function Base.getindex(array::DeviceArray{T}, index::Integer) where {T}
    address = element_address(array, index)
    check_index(array, index)
    is_tagged(T) && return load_member(array, index, address)
    return Base.pointerref(Base.bitcast(Ptr{T}, address), 1, element_alignment(T))
end

@propagate_inbounds Base.setindex!(array::DeviceArray{T}, value::Any, index::Integer) where {T} =
    store_element!(array, convert(T, value)::T, index)

@propagate_inbounds function store_element!(array::DeviceArray{T}, value::T,
                                            index::Integer) where {T}
    address = element_address(array, index)
    check_index(array, index)
    if is_tagged(T)
        store_member!(array, value, index, address)
    else
        Base.pointerset(Base.bitcast(Ptr{T}, address), value, 1, element_alignment(T))
    end
    return array
end

# Indices keep their width: the hardware's are 32 bits wide.
Base.to_index(::DeviceArray, index::Integer) = index

@propagate_inbounds function Base.getindex(array::DeviceArray,
                                           indices::Union{Integer,CartesianIndex}...)
    flat = to_indices(array, indices)
    check_shape(array, flat)
    return array[Base._to_linear_index(array, flat...)]
end

@propagate_inbounds function Base.setindex!(array::DeviceArray, value::Any,
                                            indices::Union{Integer,CartesianIndex}...)
    flat = to_indices(array, indices)
    check_shape(array, flat)
    return array[Base._to_linear_index(array, flat...)] = value
end

@inline function Base.iterate(array::DeviceArray, index::Any=1)
    return index % UInt - 1 < length(array) ? (@inbounds(array[index]), index + 1) : nothing
end

function Base.reshape(array::DeviceArray{T,M,A}, dims::NTuple{N,Int}) where {T,M,A,N}
    prod(dims) == length(array) ||
        throw(DimensionMismatch("the new dimensions must hold as many elements as the array"))
    return family(array){T,N,A}(array.ptr, dims, array.maxsize)
end

"An array's bytes do not make whole elements of another type."
struct ReinterpretError <: Exception end

function Base.reinterpret(::Type{T}, array::DeviceArray{S,N,A}) where {T,S,N,A}
    (isbitstype(T) && isbitstype(S)) || throw(ReinterpretError())
    dims = size(array)
    if element_size(T) != element_size(S)
        N == 0 && throw(ReinterpretError())
        rows, rest = divrem(dims[1] * element_size(S), element_size(T))
        rest == 0 || throw(ReinterpretError())
        dims = (rows, Base.tail(dims)...)
    end
    return family(array){T,N,A}(reinterpret(LLVMPtr{T,A}, array.ptr), dims, array.maxsize)
end

"Read an element through the read-only cache."
@propagate_inbounds function ldg(array::DeviceArray{T}, index::Integer) where {T}
    watch_indices(Base.bitcast(Int, array.ptr), (index,), (array.len,))
    check_index(array, index)
    return cached_load(array.ptr, index, Val(element_alignment(T)))
end

"An array that does not change while the kernel runs, and so is read with `ldg`."
struct Const{T,N,A<:DeviceArray{T,N}} <: DenseArray{T,N}
    a::A
end

Base.Experimental.Const(array::DeviceArray) = Const(array)
Base.size(array::Const) = size(array.a)
Base.axes(array::Const) = axes(array.a)
Base.IndexStyle(::Type{<:Const}) = IndexLinear()
@propagate_inbounds Base.getindex(array::Const, index::Integer) = ldg(array.a, index)

KernlensHooks.is_complete(::Type{<:Union{DeviceArray,Const}}) = true
