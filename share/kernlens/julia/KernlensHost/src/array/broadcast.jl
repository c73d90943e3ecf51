# Broadcasting and `map`.

Broadcast.BroadcastStyle(A::Type{<:GpuArray{<:Any,N,M}}) where {N,M} = style_type(vendor_of(A)){N,M}()
Broadcast.BroadcastStyle(W::Type{<:WrappedGpuArray}) =
    style_type(vendor_of(Adapt.unwrap_type(W))){ndims(W),memory_type(Adapt.unwrap_type(W))}()

const GpuBroadcast = Broadcasted{<:GpuArrayStyle}

vendor_of(bc::GpuBroadcast) = vendor_of(bc.style)

Base.similar(bc::Broadcasted{<:GpuArrayStyle{N,M}}, ::Type{T}, dims::Any) where {N,M,T} =
    similar(array_type(vendor_of(bc)){T,length(dims),M}, dims)

# As GPUArrays does from 11.5.3, so either part may be a type.
Broadcast.broadcasted(style::GpuArrayStyle, f::ComposedFunction, args::Any...) =
    Broadcast.broadcasted(style, f.outer, Broadcast.broadcasted(style, f.inner, args...))

# `new` on a computed type, where the constructor would be compiled for each.
@eval Base.@nospecializeinfer function rebuilt(@nospecialize(bc::Broadcasted), @nospecialize(f::Any),
                                               @nospecialize(args::Tuple), @nospecialize(shape::Any))
    T = Broadcasted{typeof(bc.style),typeof(shape),Core.Typeof(f),typeof(args)}
    return $(Expr(:new, :T, :(bc.style), :f, :args, :shape))
end

"The axes of an array, a scalar or a lazy broadcast."
Base.@nospecializeinfer function shape_of(@nospecialize(x::Any))
    x isa Broadcasted || return axes(x)
    x.axes === nothing || return x.axes
    shape = ()
    for position in 1:nfields(x.args)
        shape = Broadcast.broadcast_shape(shape, shape_of(getfield(x.args, position)))
    end
    return shape
end

Base.@nospecializeinfer function with_shape(@nospecialize(bc::Broadcasted),
                                            @nospecialize(shape::Tuple))
    Broadcast.check_broadcast_shape(shape, shape_of(rebuilt(bc, bc.f, bc.args, nothing)))
    return rebuilt(bc, bc.f, bc.args, shape)
end

Base.@nospecializeinfer Broadcast.instantiate(@nospecialize(bc::GpuBroadcast)) =
    with_shape(bc, shape_of(bc))
Base.@nospecializeinfer Broadcast.materialize(@nospecialize(bc::GpuBroadcast)) =
    copy(Broadcast.instantiate(bc))

"""
`x` as a kernel receives it. With a `dest`, each array in a broadcast is first prepared as Base would for writing
there; `copies` then keeps those that had to be copied alive.
"""
Base.@nospecializeinfer function device_form(@nospecialize(vendor::Vendor), @nospecialize(x::Any),
                                             @nospecialize(dest::Any=nothing), copies::Vector{Any}=Any[])
    if !(x isa Broadcasted)
        dest === nothing && return converted(vendor, x)
        return converted(vendor, push!(copies, Broadcast.preprocess(dest, x))[end])
    end
    args = Any[]
    for position in 1:nfields(x.args)
        push!(args, device_form(vendor, getfield(x.args, position), dest, copies))
    end
    return rebuilt(x, broadcast_function(adaptor_of(vendor), x.f), (args...,), x.axes)
end

"""
The type of an element of `x`, as `Broadcast.combine_eltypes` finds it. Functions are inferred in their
device form, since the host methods of arrays here tell inference little.
"""
Base.@nospecializeinfer function element_type(@nospecialize(vendor::Vendor), @nospecialize(x::Any))
    if !(x isa Broadcasted)
        holds_value = x isa Ref && isconcretetype(eltype(x)) && !(eltype(x) <: Type)
        return eltype(holds_value || x isa Tuple ? converted(vendor, x) : x)
    end
    types = Any[]
    for position in 1:nfields(x.args)
        push!(types, element_type(vendor, getfield(x.args, position)))
    end
    return mapped_type(vendor, x.f, types)
end

Base.@nospecializeinfer mapped_type(@nospecialize(vendor::Vendor), @nospecialize(f::Any), types::Vector{Any}) =
    Base.promote_typejoin_union(result_type(converted(vendor, f), types))

"The index of the first element, of the type that the kernels use for `shape`."
first_index(@nospecialize(shape::Tuple)) = length(shape) == 1 ? 1 : first(CartesianIndices(shape))

function broadcast_kernel!(dest::Any, bc::Any)
    i = thread_number()
    i <= length(dest) || return nothing
    index = ndims(dest) == 1 ? i : @inbounds CartesianIndices(dest)[i]
    @inbounds dest[index] = bc[index]
    return nothing
end

fill_from!(dest::AbstractArray, bc::Broadcasted) =
    (foreach(index::CartesianIndex -> dest[index] = bc[index], CartesianIndices(dest)); dest)

Base.@nospecializeinfer function broadcast_into!(origin::Symbol, @nospecialize(dest::AbstractArray),
                                                 @nospecialize(bc::Broadcasted), @nospecialize(vendor::Vendor))
    axes(dest) == shape_of(bc) || Broadcast.throwdm(axes(dest), shape_of(bc))
    count = length(dest)::Int
    count == 0 && return dest
    # GPUArrays takes the back end from `dest`, so it fills a host array element by element.
    if GPUArraysCore.scalar_allowed() && Adapt.unwrap_type(typeof(dest)) <: Array
        return Base.invokelatest(fill_from!, dest, bc)
    end
    owners = Any[dest, bc]
    arguments = Any[converted(vendor, dest), device_form(vendor, bc, dest, owners)]
    run_kernel(vendor, origin, broadcast_kernel!, count, arguments, owners)
    return dest
end

"A new array with the elements of `bc`, which has its axes."
Base.@nospecializeinfer function evaluate(origin::Symbol, @nospecialize(bc::Broadcasted))
    vendor = vendor_of(bc)
    T = element_type(vendor, bc)::Type
    can_hold(vendor, T) && Base.allocatedinline(T) ||
        return refuse(vendor, origin, T, Any[getindex, device_form(vendor, bc), first_index(bc.axes)], identity, bc)
    dest = array_type(vendor){T,length(bc.axes),memory_beneath(bc)}(undef, map(length, bc.axes))
    return broadcast_into!(origin, dest, bc, vendor)
end

Base.@nospecializeinfer function Base.copy(@nospecialize(bc::GpuBroadcast))
    result = evaluate(:broadcast, Broadcast.instantiate(bc))
    return ndims(result) == 0 ? only_element(result) : result
end

Base.@nospecializeinfer function Broadcast.materialize!(
        @nospecialize(style::GpuArrayStyle), @nospecialize(dest::Any), @nospecialize(bc::Broadcasted))
    bc.args === () && ndims(dest)::Int > 0 && !follows_base(vendor_of(style))::Bool &&
        throw(Refusal("GPUArrays 11 cannot assign a broadcast with no arguments; give it one, as in `rand.(Float32)`"))
    return broadcast_into!(:broadcast, dest, with_shape(bc, axes(dest)), vendor_of(style))
end

for (Dest, Source) in ((AbstractArray, GpuBroadcast), (AnyGpuArray, Broadcasted{Nothing}))
    @eval Base.@nospecializeinfer Base.copyto!(@nospecialize(dest::$Dest),
                                               @nospecialize(bc::$Source)) =
        broadcast_into!(:broadcast, dest, bc, vendor_of(bc isa GpuBroadcast ? bc : dest))
end

"The lazy broadcast of `f` over `arrays`, with its axes."
Base.@nospecializeinfer function lazy_map(@nospecialize(f::Any), @nospecialize(arrays::Tuple))
    f isa ComposedFunction && return lazy_map(f.outer, (lazy_map(f.inner, arrays),))
    plain = Broadcasted(Broadcast.combine_styles(arrays...), identity, ())
    bc = rebuilt(plain, f, arrays, nothing)
    return rebuilt(bc, f, arrays, shape_of(bc))
end

Base.@nospecializeinfer sizes_agree(@nospecialize(arrays::Tuple)) =
    all(p -> shape_of(getfield(arrays, p)) == shape_of(arrays[1]), 2:nfields(arrays))

"`arrays` as they are if their sizes agree, and otherwise as vectors as long as the shortest."
Base.@nospecializeinfer function common_part(@nospecialize(arrays::Tuple))
    sizes_agree(arrays) && return arrays
    count = minimum(length, arrays)
    return map(a -> view(vec(a), 1:count), arrays)
end

Base.@nospecializeinfer function Base.map(@nospecialize(f::Any), @nospecialize(a::AnyGpuArray),
                                          @nospecialize(others::AnyGpuArray...))
    arrays, vendor = (a, others...), vendor_of(a)
    bc = lazy_map(f, common_part(arrays))
    (sizes_agree(arrays) || follows_base(vendor)::Bool) && return evaluate(:map, bc)
    # GPUArrays 11 takes the shortest length, but broadcasts the whole arrays together.
    T = element_type(vendor, bc)::Type
    return can_hold(vendor, T) ? map!(f, similar(a, T, length(bc.axes[1])), arrays...) : evaluate(:map, bc)
end

function map_kernel!(dest::Any, bc::Any, count::Int)
    i = thread_number()
    i <= count || return nothing
    index = CartesianIndices(axes(bc))[i]
    @inbounds dest[i] = bc[index]
    return nothing
end

Base.@nospecializeinfer function Base.map!(@nospecialize(f::Any), @nospecialize(dest::AnyGpuArray),
                                           @nospecialize(sources::AbstractArray...))
    isempty(sources) && !applicable(f) && !isempty(dest) &&
        throw(Refusal("`map!(f, a)` has no source, so GPUArrays calls `f` with no arguments; write `map!(f, a, a)`"))
    count = length(dest)::Int
    for position in 1:nfields(sources)
        count = min(count, length(getfield(sources, position))::Int)
    end
    count == 0 && return dest
    vendor, owners = vendor_of(dest), Any[f, dest, sources]
    arguments = Any[converted(vendor, dest), device_form(vendor, lazy_map(f, sources), dest, owners), count]
    run_kernel(vendor, :map, map_kernel!, count, arguments, owners)
    return dest
end
