# The macros that are used inside kernels. They find the context by its fixed name.

const CONTEXT = :__ctx__

"Marks an argument of a `@kernel` function as read-only. It means nothing anywhere else."
macro Const end

struct ConstAdaptor end

# From 0.10 the host adapts, where no rule has to compile. So the device only asks what type that gives.
if behaves_as(v"0.10")
    @inline constify(argument::T) where {T} = retyped(Base.promote_op(adapt, ConstAdaptor, T), argument)
    @inline constify(argument::Type{T}) where {T} = argument
else
    constify(argument::Any) = adapt(ConstAdaptor(), argument)
end

"Code that makes a `To` of `value`, a `From`, by wrapping some of its parts; `nothing` if there is none."
function rewrapping(@nospecialize(To::Type), @nospecialize(From::Type), @nospecialize(value::Any))
    To === From && return value
    To isa DataType && isbitstype(To) && From isa DataType || return nothing
    To.name === From.name && fieldcount(To) == fieldcount(From) ||
        return fieldtypes(To) === (From,) ? Expr(:new, To, value) : nothing
    parts = Any[rewrapping(fieldtype(To, i), fieldtype(From, i), :(getfield($value, $i))) for i in 1:fieldcount(To)]
    return nothing in parts ? nothing : Expr(:new, To, parts...)
end

@generated retyped(::Type{To}, value::Any) where {To} = something(rewrapping(To, value, :value), :value)

"The last argument that `@kernel` gives to each `@index` in its own text."
struct InKernel end

"`@index(Global | Group | Local, Linear | Cartesian | NTuple)`; the default is `Linear`."
macro index(args::Any...)
    in_kernel = !isempty(args) && args[end] isa InKernel
    return index_call(in_kernel || behaves_as(v"0.10"), args[1:end-in_kernel]...)
end

function index_call(is_portable::Bool, scope::Any, kind::Any=:Linear)
    scope in (:Global, :Group, :Local) || error("@index takes Global, Group or Local first")
    kind in (:Linear, :Cartesian, :NTuple) || error("@index takes Linear, Cartesian or NTuple second")
    context = is_portable ? esc(CONTEXT) : :(GpuOnly.helper_context($(esc(CONTEXT))))
    return Expr(:call, GlobalRef(@__MODULE__, Symbol(:__index_, scope, :_, kind)), context)
end

macro context()
    return esc(CONTEXT)
end

macro groupsize()
    return :(groupsize($(esc(CONTEXT))))
end

macro ndrange()
    return :(size(ndrange($(esc(CONTEXT)))))
end

"Evaluate `ex` in every item of the workgroup, also those outside the range."
macro uniform(ex::Any)
    return esc(ex)
end

"`@private T dims` is an array, and `@private x = value` a variable, that lasts across barriers."
macro private(T::Any, dims::Any)
    return :(Scratchpad($(esc(CONTEXT)), $(esc(T)), Val($(esc(dims)))))
end

macro private(assignment::Any)
    return esc(assignment)
end

# `@kernel` passes the lane to the next two. A helper function has none, and then they work on a
# GPU only, as upstream.

"`SharedMemory(lane, T, Val(dims), Val(id))`: the workgroup's array for the call site `id`."
function SharedMemory end

"`__synchronize(lane)`: wait for the whole workgroup."
function __synchronize end

localmem_call(lane::Any, T::Any, dims::Any) =
    :($SharedMemory($lane, $T, $Val($dims), $Val($(QuoteNode(gensym(:localmem))))))

"`@localmem T dims` is an array that the items of a workgroup share."
macro localmem(T::Any, dims::Any)
    return esc(localmem_call(nothing, T, dims))
end

"A barrier for the workgroup. A condition is accepted and ignored, as upstream."
macro synchronize(::Any...)
    return behaves_as(v"0.10") ? :(__synchronize(nothing)) : :(GpuOnly.helper_barrier())
end

"Print literals and values from a kernel."
macro print(items::Any...)
    parts = Any[]
    foreach(item -> add_print_parts!(parts, item), items)
    return :(__print($(parts...)))
end

# Literals travel as types, since a kernel cannot hold a string.
function add_print_parts!(parts::Vector{Any}, item::Any)
    if isexpr(item, :string)
        foreach(piece -> add_print_parts!(parts, piece), item.args)
    elseif item isa Union{Expr,Symbol}
        push!(parts, esc(item))
    else
        push!(parts, Val(item isa QuoteNode ? item.value : item isa String ? Symbol(item) : item))
    end
    return nothing
end

printable(::Val{literal}) where {literal} = literal
printable(value::Any) = value

__print(parts::Any...) = print(map(printable, parts)...)
