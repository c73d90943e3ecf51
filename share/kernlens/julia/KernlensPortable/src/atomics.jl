# Atomix's operations on device memory.

using KernlensDevice: AMD, APPLE, atomic_add!, atomic_and!, atomic_cas!, atomic_max!, atomic_min!, atomic_or!,
                      atomic_sub!, atomic_xor!, require_atomics

@inline Atomix.watch(array::DeviceArray, indices::Tuple) = KernlensDevice.check_atomic_index(array, indices)

# Atomix 1.1 has the operations below for CUDA and oneAPI, and throws for every other.
for (op, native!) in ((+, atomic_add!), (-, atomic_sub!), (&, atomic_and!), (|, atomic_or!),
                      (xor, atomic_xor!), (min, atomic_min!), (max, atomic_max!))
    @eval @inline function Atomix.modify!(p::LLVMPtr{T}, ::typeof($op), value::T) where {T}
        require_atomics(T) || return value => value
        old = $native!(p, value)
        return old => $op(old, value)
    end
end

@inline function Atomix.replace!(p::LLVMPtr{T}, expected::T, desired::T) where {T}
    require_atomics(T) || return (; old=expected, success=true)
    old = atomic_cas!(p, expected, desired)
    return (; old, success=old === expected)
end

Atomix.modify!(::LLVMPtr, ::Any, ::Any) = error("Atomix lacks this operator on this GPU")
Atomix.load(::LLVMPtr) = error("Atomix lacks atomic loads on this GPU")
Atomix.store!(::LLVMPtr, ::Any) = error("Atomix lacks atomic stores on this GPU")

"Give Atomix every operator, and loads and stores, on the GPUs of `vendors`. `mod` is the calling package."
function define_all_atomics(mod::Module, vendors::Tuple)
    return Core.eval(mod, quote
        KernlensDevice.@gpu $vendors @inline function $Atomix.modify!(p::Core.LLVMPtr{T}, op::Op, value::T) where {T,Op}
            $require_atomics(T) || return value => value
            old = KernlensDevice.atomic_update!(p, op, value)
            return old => op(old, value)
        end
        KernlensDevice.@gpu $vendors @inline $Atomix.load(p::Core.LLVMPtr{T}) where {T} =
            ($require_atomics(T); KernlensDevice.atomic_load(p, Val(:monotonic)))
        KernlensDevice.@gpu $vendors @inline $Atomix.store!(p::Core.LLVMPtr{T}, value::Any) where {T} =
            ($require_atomics(T); KernlensDevice.atomic_store!(p, value, Val(:monotonic)))
    end)
end

# On AMD's GPUs it has them all from UnsafeAtomics, and on Apple's it swaps until it succeeds.
define_all_atomics(KernlensPortable, (AMD, APPLE))
