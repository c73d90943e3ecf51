# Rules for Base's tuples, closures, lazy broadcasts and ranges.

adapt_structure(to::Any, x::Tuple) = adapted_fields(to, x)
adapt_structure(to::Any, x::NamedTuple{names}) where {names} =
    NamedTuple{names}(adapted_fields(to, x))

adapt_structure(to::Any, f::F) where {F<:Function} =
    fieldcount(F) == 0 ? f : adapted_captures(to, f)
adapt_structure(::Any, f::Core.OpaqueClosure) = f

# A box that is empty, or that leads back to itself, stays. Adapt.jl fails for those, but kernlens also adapts where
# upstream does not, as for a launch on `CPU()`.
function adapt_structure(to::Any, box::Core.Box)
    isdefined(box, :contents) && !haskey(task_local_storage(), box) || return box
    return Core.Box(task_local_storage(() -> adapt(to, box.contents), box, true))
end

@noinline refuse_callable(@nospecialize(T::Type)) = throw(Refusal(
    "Adapt.jl takes the `Function` `$(nameof(T))` for a closure, whose last type parameters are the types of its " *
    "fields, and cannot rebuild it; drop `<: Function`, or give it a rule with `Adapt.@adapt_structure`"))

"""
A copy of `f` that captures adapted values. As Adapt.jl does, this takes any function with type parameters for a
closure: the last of them are the types of the fields that are not boxes, in order.
"""
@generated function adapted_captures(to::Any, f::Any)
    isempty(f.parameters) && return :f
    fields = 1:fieldcount(f)
    typed = filter(i::Int -> fieldtype(f, i) !== Core.Box, fields)
    static = length(f.parameters) - length(typed)
    static < 0 && return :(refuse_callable($f))
    captures = Symbol[Symbol(:capture, i) for i in fields]
    return quote
        $((:($(captures[i]) = adapt(to, getfield(f, $i))) for i in fields)...)
        T = $(f.name.wrapper){$((QuoteNode(f.parameters[i]) for i in 1:static)...),
                              $((:(Core.Typeof($(captures[i]))) for i in typed)...)}
        $((:($(captures[i]) isa fieldtype(T, $i) || refuse_callable($f)) for i in typed)...)
        return $(Expr(:new, :T, captures...))
    end
end

adapt_structure(to::Any, bc::Broadcasted{Style}) where {Style} =
    Broadcasted{Style}(adapt(to, bc.f), adapt(to, bc.args), bc.axes)
adapt_structure(to::Any, x::Extruded) = Extruded(adapt(to, x.x), x.keeps, x.defaults)

# A range has no storage, so it stays a range where any other array would be converted.
for Range in (UnitRange, StepRange, Base.OneTo, Base.Slice)
    @eval adapt_structure(to::Any, r::$Range) = $Range(adapted_fields(to, r)...)
end
adapt_structure(to::Any, r::StepRangeLen{T}) where {T} =
    StepRangeLen{T}(adapt(to, r.ref), adapt(to, r.step), length(r), r.offset)
adapt_structure(to::Any, r::LinRange) = LinRange(adapt(to, r.start), adapt(to, r.stop), length(r))
adapt_structure(::Any, indices::CartesianIndices) = indices
