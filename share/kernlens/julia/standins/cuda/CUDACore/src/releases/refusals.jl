# The launches that CUDA.jl 6 refuses on the host.

"Whether a `T` holds, or points at, a struct with a 128-bit integer where the GPU would not put it."
function has_misplaced_integer(@nospecialize(T::Any))
    T isa DataType && isconcretetype(T) && !ismutabletype(T) || return false
    T <: Union{Ptr,LLVMPtr} && return has_misplaced_integer(T.parameters[1])
    return any(1:fieldcount(T)) do index::Int
        Field = fieldtype(T, index)
        has_misplaced_integer(Field) || holds_wide_integer(Field) && (fieldoffset(T, index) | sizeof(T)) % 16 != 0
    end
end

holds_wide_integer(@nospecialize(T::Type)) =
    T === Int128 || T === UInt128 || isbitstype(T) && any(holds_wide_integer, Type[fieldtypes(T)...])

if behaves_as(v"6.2") && Base.datatype_alignment(Int128) < 16
    function KernlensHost.check_signature(::typeof(NVIDIA), @nospecialize(signature::Type))
        for T in signature.parameters
            has_misplaced_integer(T) && throw(Refusal(
                "an argument of type `$(nameof(T))` has a 128-bit field, which Julia before 1.12 lays out unlike the GPU"))
        end
        return nothing
    end
end

if behaves_as(v"6.5")
    function Adapt.adapt_structure(to::KernelAdaptor, a::CuArray{T}) where {T}
        UInt(KernlensHost.host_pointer(a)) % KernlensDevice.element_alignment(T) == 0 ||
            throw(Refusal("an array of `$T` that is passed to a kernel does not start at a multiple of its alignment"))
        return Adapt.adapt_storage(to, a)
    end
end
