# From host values to kernel arguments. The rules for arrays and pointers are beside their types.

"The adaptor for a vendor's kernel arguments. Scripts and packages add methods for the vendor's own type."
abstract type ArgumentAdaptor end

"The vendor's adaptor."
function adaptor_of end

"`x` as a kernel receives it."
converted(vendor::Vendor, x::Any) = adapt(adaptor_of(vendor), x)

"A `Ref` passed by value, and so read-only."
struct KernelRefValue{T} <: Ref{T}
    val::T
end

"A `Ref` to a type, which broadcasting makes of an argument such as `Float32`."
struct KernelRefType{T} <: Ref{DataType} end

"The type `T` as the function of a broadcast."
struct Constructor{T} <: Function end

Base.getindex(ref::KernelRefValue) = ref.val
Base.getindex(::KernelRefType{T}) where {T} = T
(::Constructor{T})(args::Vararg{Any,N}) where {T,N} = T(args...)

broadcast_function(to::ArgumentAdaptor, f::Any) = adapt(to, f)
broadcast_function(::ArgumentAdaptor, ::Type{T}) where {T} = Constructor{T}()

Adapt.adapt_structure(to::ArgumentAdaptor, ref::Base.RefValue) = KernelRefValue(adapt(to, ref[]))
Adapt.adapt_structure(::ArgumentAdaptor, ref::Base.RefValue{<:Type}) = KernelRefType{ref[]}()
Adapt.adapt_structure(to::ArgumentAdaptor, bc::Broadcasted{Style}) where {Style} =
    Broadcasted{Style}(broadcast_function(to, bc.f), adapt(to, bc.args), bc.axes)
