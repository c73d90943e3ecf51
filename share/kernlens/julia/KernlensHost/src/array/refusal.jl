# Array operations whose elements have no type that a device array can hold.

"The largest refused operation that is computed anyway, with a dynamic call for each element."
const RECOVERY_LIMIT = 1 << 20

report_refusal(@nospecialize(vendor::Vendor), origin::Symbol, @nospecialize(signature::Type),
               @nospecialize(result::Type)) =
    KernlensHooks.refused(origin, signature, result, KernlensDevice.table_of(vendor), nameof(vendor))

"Throw for a call on `a` that fails in GPUArrays 11 for want of a method. Whether 12 has one is not known."
refuse_call(@nospecialize(a::AbstractArray), call::String, advice::String) =
    throw(follows_base(vendor_of(a))::Bool ? Unsupported(call) : Refusal("$call fails in GPUArrays 11; $advice"))

"Report the scalar indexing of a call on `a` that GPUArrays 11 leaves to a loop on the host. What 12 does is not known."
index_elements(@nospecialize(a::AbstractArray), call::String) =
    follows_base(vendor_of(a))::Bool ? throw(Unsupported(call)) : GPUArraysCore.assertscalar("getindex")

"""
Report that the operation `origin` would give elements of type `result`. `call` is the function and the
device values that compute one element.

So that one run finds the script's other faults too, return what the operation was meant to give:
`finish` of the elements of `bc`, computed as the host would. Throw the `Refusal` if that fails as well.
"""
Base.@nospecializeinfer function refuse(@nospecialize(vendor::Vendor), origin::Symbol, @nospecialize(result::Type),
                                        call::Vector{Any}, @nospecialize(finish::Function),
                                        @nospecialize(bc::Broadcasted))
    try
        report_refusal(vendor, origin, KernlensDevice.signature_of(call), result)
    catch refusal
        refusal isa Refusal && 0 < prod(extents_of(bc)) <= RECOVERY_LIMIT || rethrow()
        meant = try
            finish(host_elements(bc))
        catch
            throw(refusal)
        end
        can_hold(vendor, meant isa Array ? eltype(meant) : typeof(meant)) || rethrow()
        return uploaded(bc, meant)
    end
end

Base.@nospecializeinfer function host_elements(@nospecialize(bc::Broadcasted))
    host = downloaded(bc)
    indices = CartesianIndices(bc.axes)
    values = Array{Any}(undef, size(indices))
    @allowscalar for position in 1:length(values)::Int
        values[position] = host[indices[position]]
    end
    return narrowed(values)
end

"`values` in the one type that they all promote to."
Base.@nospecializeinfer function narrowed(@nospecialize(values::Array))
    T = Union{}
    for position in 1:length(values)::Int
        T = promote_type(T, typeof(values[position]))
    end
    return convert(Array{T}, values)
end
