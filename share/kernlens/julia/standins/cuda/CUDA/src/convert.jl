# From host values to kernel arguments. The rules for arrays and pointers are beside their types.

export cudaconvert

"The adaptor for kernel arguments. Scripts and packages add methods for it."
struct KernelAdaptor end

"`x` as a kernel receives it."
cudaconvert(x::Any) = adapt(KernelAdaptor(), x)

"A `Ref` passed by value, and so read-only."
struct KernelRefValue{T} <: Ref{T}
    val::T
end

"A `Ref` to a type, which broadcasting makes of an argument such as `Float32`."
struct CuRefType{T} <: Ref{DataType} end

"The type `T` as the function of a broadcast."
struct Constructor{T} <: Function end

Base.getindex(ref::KernelRefValue) = ref.val
Base.getindex(::CuRefType{T}) where {T} = T
(::Constructor{T})(args::Vararg{Any,N}) where {T,N} = T(args...)

broadcast_function(f::Any) = cudaconvert(f)
broadcast_function(::Type{T}) where {T} = Constructor{T}()

Adapt.adapt_structure(to::KernelAdaptor, ref::Base.RefValue) = KernelRefValue(adapt(to, ref[]))
Adapt.adapt_structure(::KernelAdaptor, ref::Base.RefValue{<:Type}) = CuRefType{ref[]}()
Adapt.adapt_structure(to::KernelAdaptor, bc::Broadcasted{Style}) where {Style} =
    Broadcasted{Style}(broadcast_function(bc.f), adapt(to, bc.args), bc.axes)
