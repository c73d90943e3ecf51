# The functions behind the macros, which packages call and extend on a reference to an element.

struct Ordering{name} end

for name in (:monotonic, :acquire, :release, :acq_rel, :seq_cst)
    @eval const $name = Ordering{$(QuoteNode(name))}()
end
const acquire_release = acq_rel
const sequentially_consistent = seq_cst

abstract type IndexableRef{Indexable} end

module Internal

import ..Atomix

struct IndexableRef{Indexable,Indices} <: Atomix.IndexableRef{Indexable}
    data::Indexable
    indices::Indices
end

end

IndexableRef(data::Any, indices::Tuple) = Internal.IndexableRef(data, indices)
Base.eltype(::Type{<:IndexableRef{Indexable}}) where {Indexable} = eltype(Indexable)

"Indexed like `array`, `begin` and `end` included, it gives references to the elements."
struct References{A<:AbstractArray}
    array::A
end

Base.firstindex(a::References, dim::Integer...) = firstindex(a.array, dim...)
Base.lastindex(a::References, dim::Integer...) = lastindex(a.array, dim...)

@inline function Base.getindex(a::References, indices::Vararg{Any,N}) where {N}
    @boundscheck checkbounds(a.array, indices...)
    return IndexableRef(a.array, to_indices(a.array, indices))
end

@inline pointer(ref::IndexableRef) = Base.pointer(ref.data, Base._to_linear_index(ref.data, ref.indices...))
gcroot(ref::Any) = ref
@inline asstorable(ref::Any, value::Any) = convert(eltype(ref), value)

"Lets a GPU runtime see the `indices` at which `array` is accessed."
@inline watch(array::Any, indices::Tuple) = nothing

"What the operations dispatch on for the element of `array` at `p`."
@inline element_at(array::Any, p::Any) = p

@inline address(ref::Any) = pointer(ref)
@inline address(ref::IndexableRef) = (watch(ref.data, ref.indices); element_at(ref.data, pointer(ref)))

# These take any `ref`, so that no method of a script's is ambiguous with them.
@inline get(ref::Any, order::Any) = load(address(ref))
@inline set!(ref::Any, value::Any, order::Any) = store!(address(ref), asstorable(ref, value))
@inline modify!(ref::Any, op::Op, value::Any, order::Any) where {Op} = modify!(address(ref), op, asstorable(ref, value))
@inline replace!(ref::Any, expected::Any, desired::Any, success::Any, failure::Any) =
    replace!(address(ref), asstorable(ref, expected), asstorable(ref, desired))

@inline get(ref::Any) = get(ref, seq_cst)
@inline set!(ref::Any, value::Any) = set!(ref, value, seq_cst)
@inline modify!(ref::IndexableRef, op::Op, value::Any) where {Op} = modify!(ref, op, value, seq_cst)
@inline swap!(ref::Any, value::Any, order::Any=seq_cst) = modify!(ref, right, value, order)[1]
@inline replace!(ref::IndexableRef, expected::Any, desired::Any, order::Any=seq_cst) =
    replace!(ref, expected, desired, order, order)
@inline replace_pair!(ref::IndexableRef, change::Pair, success::Ordering, failure::Ordering) =
    replace!(ref, change.first, change.second, success, failure)
