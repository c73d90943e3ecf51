# The atomic operations that differ between releases, Atomix's included.

import KernlensDevice: @gpu, atomic_load, atomic_store!, atomic_update!, swap_value!
using KernlensPortable: Atomix

if behaves_as(v"6.5")
    KernlensPortable.define_all_atomics(CUDACore, (NVIDIA,))
else
    "An element of a view or another wrapper. The extension does not know it, so Atomix leaves it to UnsafeAtomics."
    struct ViewedElement{T,A}
        pointer::LLVMPtr{T,A}
    end

    @gpu NVIDIA @inline Atomix.element_at(array::Any, p::LLVMPtr) = array isa CuDeviceArray ? p : ViewedElement(p)

    @inline Atomix.load(element::ViewedElement) = atomic_load(element.pointer, Val(:seq_cst))
    @inline Atomix.store!(element::ViewedElement, value::Any) = atomic_store!(element.pointer, value, Val(:seq_cst))
    @inline Atomix.replace!(element::ViewedElement, expected::Any, desired::Any) =
        replace_value!(element.pointer, expected, desired)

    @inline function Atomix.modify!(element::ViewedElement, op::Op, value::Any) where {Op}
        old = atomic_update!(element.pointer, op, value)
        return old => op(old, value)
    end
end

# These releases work with Atomix 1.1, which has only the hardware's operators, and with later ones, which have all.
if behaves_as(v"6") && !behaves_as(v"6.5")
    @inline lack_newer_atomix() = KernlensHooks.lack(Val(Symbol("an operation that only some releases of Atomix have")))

    @gpu NVIDIA Atomix.load(::LLVMPtr) = lack_newer_atomix()
    @gpu NVIDIA Atomix.store!(::LLVMPtr, ::Any) = lack_newer_atomix()

    @gpu NVIDIA @inline function Atomix.modify!(pointer::LLVMPtr{T}, op::Op, value::T) where {T,Op}
        is_shared = T <: KernlensDevice.AtomicInteger ? op isa KernlensDevice.IntegerUpdate :
                    T <: Base.IEEEFloat && (op === (+) || op === (-))
        is_shared || lack_newer_atomix()
        old = atomic_update!(pointer, op, value)
        return old => op(old, value)
    end
end

@inline function replace_value!(pointer::LLVMPtr{T}, expected::T, desired::T) where {T}
    old = swap_value!(pointer, expected, desired)
    return (; old, success=old === expected)
end

if has_names_of(v"6.2")
    @inline atomic_sub!(pointer::KernlensDevice.AtomicPointer{Float16}, x::Float16) = atomic_add!(pointer, -x)
end

if behaves_as(v"6.2")
    @inline atomic_arrayset(array::AbstractArray{Float16}, index::Integer, ::typeof(+), x::Float16) =
        atomic_add!(pointer(array, index), x)
else
    # Whether the machine code can be made depends on the LLVM of the user's Julia, and on an ordering that Atomix's
    # stand-in does not pass on.
    const Ordered = Union{Val{:acquire},Val{:release},Val{:seq_cst}}

    @gpu NVIDIA atomic_load(::LLVMPtr, ::Ordered) = KernlensHooks.lack(Val(Symbol("an atomic load before CUDA.jl 6.2")))
    @gpu NVIDIA atomic_store!(::LLVMPtr, ::Any, ::Ordered) =
        KernlensHooks.lack(Val(Symbol("an atomic store before CUDA.jl 6.2")))
end

"What is defined once BFloat16s.jl is loaded."
const BFLOAT16_ATOMICS = !has_names_of(VERSION < v"1.11" ? v"6.4" : v"6.2") ? Expr(:block) : quote
    @inline KernlensDevice.atomic_add!(pointer::Core.LLVMPtr{T}, x::T) where {T<:Package.BFloat16} =
        KernlensDevice.atomic_update!(pointer, +, x)
    @inline KernlensDevice.atomic_sub!(pointer::Core.LLVMPtr{T}, x::T) where {T<:Package.BFloat16} =
        KernlensDevice.atomic_update!(pointer, -, x)
end

# The simulator takes every atomic operation to be atomic for the whole device.
if has_names_of(v"6.4")
    const Scope = Union{Val{:block},Val{:device},Val{:system}}

    for update in (:add, :sub, :and, :or, :xor, :min, :max, :inc, :dec, :xchg)
        local name = Symbol(:atomic_, update, :!)
        @eval @inline $name(pointer::LLVMPtr, operand::Any, ::Scope) = $name(pointer, operand)
    end
    @inline atomic_cas!(pointer::LLVMPtr, expected::Any, new::Any, ::Scope) = atomic_cas!(pointer, expected, new)
end

if behaves_as(v"6.5")
    KernlensDevice.takes_structs(::typeof(NVIDIA)) = true

    @gpu NVIDIA @inline Atomix.replace!(pointer::LLVMPtr{T}, expected::T, desired::T) where {T} =
        replace_value!(pointer, expected, desired)

    @gpu NVIDIA @inline function atomic_op!(pointer::LLVMPtr{T}, update::Function, operand::Any) where {T}
        change(old::Any) = convert(T, update(old, operand))
        return change(KernlensDevice.change_bits!(change, pointer))
    end
end
