# Memory that the threads of a block share.

"The shared memory that a kernel may use without asking for more, which it can only for `shmem`."
const DEFAULT_SHARED_BYTES = 48 * 1024

"The bytes that `count` elements take, with their tags if `T` is a union."
@inline shared_bytes(::Type{T}, count::Integer) where {T} = count * (element_size(T) + is_tagged(T))

"The expression for the address of a shared variable of `bytes` bytes; 0 is the dynamic memory."
function shared_variable(bytes::Int, zeroed::Bool=false)
    type, start = "[$bytes x i8]", zeroed ? "zeroinitializer" : "undef"
    name, definition = bytes == 0 ? ("@dynamic_shmem", "external addrspace(3) global $type") :
                                    ("@shmem.$bytes.$zeroed", "internal addrspace(3) global $type $start")
    return llvm_call("""
        %start = getelementptr $type, $type addrspace(3)* $name, i64 0, i64 0
        ret i8 addrspace(3)* %start""", LLVMPtr{UInt8,AS.Shared};
        globals="$name = $definition, align 32")
end

# Every inlined copy of an `llvmcall` gets its own globals, so each declaration has its own memory.
@device_function @inline function static_shared_pointer(::Type{T}, count::Val,
                                                        zeroed::Val)::LLVMPtr{T,AS.Shared} where {T}
    return emit_shmem(T, count, zeroed)
end

@generated function emit_shmem(::Type{T}, ::Val{count}, ::Val{zeroed}) where {T,count,zeroed}
    Base.allocatedinline(T) || error("shared memory can hold only plain data, not $T")
    return quote
        @inline
        reinterpret(LLVMPtr{T,AS.Shared}, $(shared_variable(Int(shared_bytes(T, count)), zeroed)))
    end
end

@inline function shared_array(vendor::Vendor, pointer::LLVMPtr{T,AS.Shared}, dims::Tuple) where {T}
    watch_shared_array(Base.bitcast(Int, pointer), element_size(T), dims)
    return device_array(vendor, pointer, dims)
end

"An array in shared memory whose size is a constant: inference must be able to compute `dims`."
@inline function CuStaticSharedArray(::Type{T}, dims::Tuple) where {T}
    return shared_array(NVIDIA, static_shared_pointer(T, Val(prod(dims)), Val(false)), dims)
end
@inline CuStaticSharedArray(::Type{T}, count::Integer) where {T} = CuStaticSharedArray(T, (count,))

@eval begin
    @device_function @inline dynamic_shared_pointer()::LLVMPtr{UInt8,AS.Shared} = $(shared_variable(0))

    "The bytes of dynamic shared memory that the launch asked for."
    @device_function @inline dynamic_smem_size()::UInt32 = $(llvm_call("""
        %size = call i32 asm "mov.u32 \$0, %dynamic_smem_size;", "=r"()
        ret i32 %size""", UInt32))

    @device_function @noinline function throw_shared_overflow(needed::Int)
        $(marker_call("shared_shortage", :needed))
        @gputhrow "BoundsError" "the launch has too little dynamic shared memory"
    end
end

"An array `offset` bytes into the shared memory that the launch's `shmem` keyword provides."
@inline function CuDynamicSharedArray(::Type{T}, dims::Tuple, offset::Any) where {T}
    needed = offset + shared_bytes(T, prod(dims))
    @boundscheck needed > dynamic_smem_size() && throw_shared_overflow(needed % Int)
    return shared_array(NVIDIA, reinterpret(LLVMPtr{T,AS.Shared}, dynamic_shared_pointer()) + offset, dims)
end
@propagate_inbounds CuDynamicSharedArray(::Type{T}, count::Integer, offset::Any) where {T} =
    CuDynamicSharedArray(T, (count,), offset)
@propagate_inbounds CuDynamicSharedArray(::Type{T}, dims::Any) where {T} =
    CuDynamicSharedArray(T, dims, 0)

"The older spelling of `CuStaticSharedArray`."
macro cuStaticSharedMem(T::Any, dims::Any)
    return :(CuStaticSharedArray($(esc(T)), $(esc(dims))))
end

"The older spelling of `CuDynamicSharedArray`."
macro cuDynamicSharedMem(T::Any, dims::Any, offset::Any=0)
    return :(CuDynamicSharedArray($(esc(T)), $(esc(dims)), $(esc(offset))))
end
