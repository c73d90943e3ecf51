# The memory that a work item reaches.

export ROCDeviceArray, ROCDeviceMatrix, ROCDeviceVector, free, malloc

module AS
const Generic, Global, Region, Local, Constant, Private = 0, 1, 2, 3, 4, 5
end

Common.define_device_array(Device, AMD, :ROCDevice)

const malloc = Common.malloc

@intrinsic AMD @inline free(::Ptr{Cvoid})::Nothing = nothing

@intrinsic AMD @inline alloc_special(::Val, ::Type{T}, ::Val{AS.Local}, count::Val, zeroed::Val=Val(false)) where {T} =
    Common.static_shared_pointer(T, count, zeroed)

@inline alloc_local(id::Any, T::Any, count::Any, zeroed::Bool=false) =
    alloc_special(Val(id), T, Val(AS.Local), Val(count), Val(zeroed))

"`zeroinit` is written as a value, or as `zeroinit=value`."
switch_of(zeroinit::Any) = (Meta.isexpr(zeroinit, :(=)) ? zeroinit.args[2] : zeroinit)::Bool

macro ROCStaticLocalArray(T::Any, dims::Any, zeroinit::Any=true)
    return esc(:($local_array($AMD, $T, $dims, $(Val(switch_of(zeroinit))))))
end

macro ROCDynamicLocalArray(T::Any, dims::Any, zeroinit::Any=true, offset::Any=0)
    return esc(:($dynamic_local_array($T, $dims, $(switch_of(zeroinit)), $offset)))
end

@intrinsic AMD @inline function dynamic_local_array(::Type{T}, dims::Any, zeroed::Bool, offset::Integer) where {T}
    needed = offset + sizeof(T) * prod(dims)
    needed > Common.dynamic_smem_size() && Common.throw_shared_overflow(needed % Int)
    start = reinterpret(LLVMPtr{T,AS.Local}, Common.dynamic_shared_pointer()) + offset
    array = Common.shared_array(AMD, start, (dims...,))
    zeroed || return array
    for index in Common.local_rank()+1:Common.volume(Common.block_size()):length(array)
        @inbounds array[index] = zero(T)
    end
    sync_workgroup()
    return array
end

@inline function memcpy!(dest::LLVMPtr{T}, source::LLVMPtr{T}, bytes::Integer) where {T}
    for byte in 1:bytes % Int
        unsafe_store!(Common.untyped(dest), unsafe_load(Common.untyped(source), byte), byte)
    end
    return nothing
end

@inline memset!(dest::LLVMPtr, value::UInt8, bytes::Integer) =
    foreach(byte::Int -> unsafe_store!(Common.untyped(dest), value, byte), 1:bytes % Int)
