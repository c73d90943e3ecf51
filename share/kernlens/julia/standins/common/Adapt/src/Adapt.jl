"""
The built-in stand-in for Adapt.jl 4: rebuilds a value around converted storage.

Everything here can be inferred, because KernelAbstractions' `@Const` adapts inside the kernel.
"""
module Adapt

using Base.Broadcast: Broadcasted, Extruded
using KernlensHooks: Refusal
using LinearAlgebra

export adapt, WrappedArray, parent_type, unwrap_type

"""
    adapt(to, x)
    adapt(to)

Convert the storage inside `x` for the adaptor `to`, keeping the structure around it.
"""
adapt(to::Any, x::Any) = adapt_structure(to, x)
adapt(to::Any) = Base.Fix1(adapt, to)

"Extended by containers, to adapt their parts. A value with no such method is a leaf."
adapt_structure(to::Any, x::Any) = adapt_storage(to, x)

"Extended by adaptors, to convert the leaves that they care about."
adapt_storage(::Any, x::Any) = x
adapt_storage(::Type{Array}, x::AbstractArray) = convert(Array, x)
adapt_storage(::Type{<:Array{T}}, x::AbstractArray) where {T} = convert(Array{T}, x)

"Every field of `x`, adapted, as a tuple."
@generated function adapted_fields(to::Any, x::Any)
    return Expr(:tuple, Any[:(adapt(to, getfield(x, $i))) for i in 1:fieldcount(x)]...)
end

"The same, but read by `getproperty`, which the type of `x` may have changed."
@generated function adapted_properties(to::Any, x::Any)
    return Expr(:tuple, Any[:(adapt(to, getproperty(x, $(QuoteNode(name))))) for name in fieldnames(x)]...)
end

"""
    Adapt.@adapt_structure T

Give `T` a rule that passes its adapted fields, in order, to the constructor `T`.
"""
macro adapt_structure(T::Any)
    return :(Adapt.adapt_structure(to, x::$(esc(T))) = $(esc(T))(adapted_properties(to, x)...))
end

include("containers.jl")
include("wrappers.jl")

end
