"""
The built-in stand-in for Atomix.jl 1.1: Base's atomic macros, extended to array elements.

The macros call the functions of a reference, which a script may extend. Those dispatch on the element's
pointer, so that a GPU runtime can add its own. They ignore orderings, as Atomix does on CUDA; the host
always uses the strongest.
"""
module Atomix

using Base.Meta: isexpr
using Core.Intrinsics: atomic_pointermodify, atomic_pointerref, atomic_pointerreplace,
    atomic_pointerset

const ORDER = :sequentially_consistent

load(p::Ptr) = atomic_pointerref(p, ORDER)
store!(p::Ptr{T}, value::T) where {T} = (atomic_pointerset(p, value, ORDER); nothing)
"Store `op(old, value)` and return `old => new`."
modify!(p::Ptr{T}, op::Op, value::T) where {T,Op} = atomic_pointermodify(p, op, value, ORDER)
"Store `desired` if the old value is `expected`, and return `(; old, success)`."
replace!(p::Ptr{T}, expected::T, desired::T) where {T} =
    atomic_pointerreplace(p, expected, desired, ORDER, ORDER)

"The operator of a swap."
right(::Any, new::Any) = new

include("references.jl")

"""
Code that calls `operation` on a reference to `element`, on `operands` and on an ordering for each of `orders`;
or `nothing` if `element` is not an indexing expression.
"""
function on_element(operation::Function, element::Any, operands::Tuple, orders::Tuple...)
    isexpr(element, :ref) || return nothing
    place = Expr(:ref, :($References($(element.args[1]))), element.args[2:end]...)
    return Expr(:call, operation, place, operands..., map(ordering, orders)...)
end

const ORDERINGS = (; unordered=Ordering{:unordered}(), monotonic, acquire, release, acquire_release,
                   sequentially_consistent)

"The ordering that the last of a macro's `orders` names. One that is no literal counts as the strongest."
function ordering(orders::Tuple)
    !isempty(orders) && orders[end] isa QuoteNode || return seq_cst
    haskey(ORDERINGS, orders[end].value) || error("unknown ordering: ", orders[end].value)
    return ORDERINGS[orders[end].value]
end

function atomic_access(ex::Any, orders::Tuple)
    isexpr(ex, :ref) && return on_element(get, ex, (), orders)
    isexpr(ex, :call, 3) && return on_element(modify!, ex.args[2], (ex.args[1], ex.args[3]), orders)
    isexpr(ex, :(=), 2) && return on_element(set!, ex.args[1], (ex.args[2],), orders)
    (ex isa Expr && length(ex.args) == 2 && endswith(String(ex.head), '=')) || return nothing
    update = on_element(modify!, ex.args[1], (Symbol(chop(String(ex.head))), ex.args[2]), orders)
    return update === nothing ? nothing : :($update[2])
end

"`code`, or where that is `nothing` the call of Base's macro `name`, which handles fields."
or_base(code::Union{Expr,Nothing}, name::String, source::LineNumberNode, args::Tuple) =
    esc(something(code, Expr(:macrocall, GlobalRef(Base, Symbol(name)), source, args...)))

"`@atomic [order] a[i] += x`, `a[i] max x`, `a[i] = x` or `a[i]`."
macro atomic(args::Any...)
    code = length(args) < 3 ? atomic_access(args[end], args[1:end-1]) :
           on_element(modify!, args[end-2], args[end-1:end], args[1:end-3])
    return or_base(code, "@atomic", __source__, args)
end

"`@atomicswap [order] a[i] = x`, which returns the old value."
macro atomicswap(args::Any...)
    ex = args[end]
    swap = isexpr(ex, :(=), 2) ? on_element(swap!, ex.args[1], (ex.args[2],), args[1:end-1]) : nothing
    return or_base(swap, "@atomicswap", __source__, args)
end

"`@atomicreplace [orders...] a[i] expected => desired`, which returns `(; old, success)`."
macro atomicreplace(args::Any...)
    orders = args[1:end-2]
    code = on_element(replace_pair!, args[end-1], (args[end],), orders[1:min(1, end)], orders)
    return or_base(code, "@atomicreplace", __source__, args)
end

end
