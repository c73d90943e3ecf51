# Operations that take no function of the user's are computed by Base, on `Array`s that mirror the
# device arrays. They launch no kernel.

host_pointer(a::GpuArray{T}) where {T} = Ptr{T}(pointer(live_memory(a)) + a.offset)

"Note that the host may write to `a`."
mark_written!(a::GpuArray) = (KernlensDevice.mark_written!(UInt(host_pointer(a)), sizeof(a)); a)

"The address of the first element's tag, in an array of a union type."
tag_pointer(a::GpuArray) = pointer(a.memory) + a.maxsize + a.offset ÷ max(Base.elsize(a), 1)

# Julia 1.11 moved an array's storage into a `Memory`.
@static if VERSION >= v"1.11"
    tag_pointer(a::Array) = ccall(:jl_genericmemory_typetagdata, Ptr{UInt8}, (Any,), a.ref.mem) +
                            Int(a.ref.ptr_or_offset)
else
    tag_pointer(a::Array) = ccall(:jl_array_typetagdata, Ptr{UInt8}, (Any,), a)
end
host_pointer(a::Array) = pointer(a)

"Copy `n` elements between arrays of one element type, given their unchecked, zero-based starts."
function move!(dest::DenseArray{T}, to::Int, source::DenseArray{T}, from::Int, n::Int) where {T}
    width = Base.aligned_sizeof(T)
    computed = KernlensHooks.may_compute(n * width)
    (!computed || is_stale(source)) && receive_stale!(dest)
    dest isa GpuArray && KernlensDevice.mark_copied!(UInt(host_pointer(dest)) + to * width,
                                                    UInt(host_pointer(source)) + from * width, n * width)
    computed && GC.@preserve dest source begin
        unsafe_copyto!(Ptr{UInt8}(host_pointer(dest)) + to * width,
                       Ptr{UInt8}(host_pointer(source)) + from * width, n * width)
        T isa Union && unsafe_copyto!(tag_pointer(dest) + to, tag_pointer(source) + from, n)
    end
    return dest
end

upload!(dest::GpuArray{T}, source::Array{T}) where {T} = move!(dest, 0, source, 0, length(dest))

function download(a::GpuArray{T,N}) where {T,N}
    sizeof(a) <= LARGEST_DOWNLOAD || throw(KernlensHooks.NotComputed())
    is_large = isbitstype(T) && sizeof(a) >= KernlensHooks.SMALL_BYTES
    copy = is_large ? KernlensHooks.untouched_array(T, size(a)) : Array{T,N}(undef, size(a))
    return move!(copy, 0, a, 0, length(a))
end

"An adaptor that replaces device arrays by their mirrors, and remembers the pairs."
struct Mirrors
    pairs::Vector{Pair{Any,Any}}
end

"An `Array` over the memory of `a`, valid while `a` lives; or a copy, where Julia allows no other."
mirror(a::GpuArray{T,N}) where {T,N} =
    isbitstype(T) ? unsafe_wrap(Array{T,N}, host_pointer(a), size(a)) : download(a)

function Adapt.adapt_storage(mirrors::Mirrors, a::GpuArray)
    twin = mirror(mark_written!(a))
    push!(mirrors.pairs, Pair{Any,Any}(a, twin))
    return twin
end

"`x` with its device arrays replaced by independent host copies."
struct Downloads end
Adapt.adapt_storage(::Downloads, a::GpuArray) = download(a)
downloaded(x::Any) = adapt(Downloads(), x)

"The adaptor for results, which unlike an array type leaves ranges and static arrays alone."
struct Uploads{A,M} end
Adapt.adapt_storage(::Uploads{A,M}, a::Union{Array,BitArray}) where {A,M} = A{eltype(a),ndims(a),M}(a)

"`x` with its host arrays moved to the kind of memory that `source`, an array or a broadcast, is in."
Base.@nospecializeinfer uploaded(@nospecialize(source::Any), @nospecialize(x::Any)) =
    adapt(Uploads{array_type(vendor_of(source)),memory_beneath(source)}(), x)

"""
    on_host(f, args...; options...)

Call `f` on mirrors of `args`, and move its result to the device. What `f` writes to its arguments is
written to the originals, and if it returns an argument the original is returned. Only a function
whose name ends in `!` is taken to write to them.
"""
Base.@nospecializeinfer function on_host(@nospecialize(f::Any), @nospecialize(args::Any...);
                                         options...)
    mirrors = Mirrors(Pair{Any,Any}[])
    twins = Any[]
    for position in 1:nfields(args)
        push!(twins, adapt(mirrors, getfield(args, position)))
    end
    for (original, _) in mirrors.pairs
        is_foreign(eltype(original)) || continue
        # Few scripts come here, so its code is not loaded with every one's.
        Base.invokelatest(judge_elements, vendor_of(original), f, Any[args...], eltype(original))
        break
    end
    if !KernlensHooks.may_compute(bytes_moved(f, twins), operations(f, twins))
        return pass_over(f, Any[args...], twins, mirrors)
    end
    stale = any(pair::Pair{Any,Any} -> is_stale(pair.first), mirrors.pairs)
    GC.@preserve mirrors begin
        result = f(twins...; options...)
        for (original, twin) in mirrors.pairs
            isbitstype(eltype(original)) || upload!(original, twin)
        end
        stale && writes_arguments(f) && spoil_arguments!(f, twins, mirrors)
        for position in eachindex(twins)
            twins[position] === result && return getfield(args, position)
        end
        isempty(mirrors.pairs) || (result = uploaded(mirrors.pairs[1].first, result))
        stale && spoil_result!(result)
        return result
    end
end

"""
    @on_host f(a::A, b::B...; options...) [where ...]

Define that method as a call of `on_host` with the same arguments. Every argument needs a name.
"""
macro on_host(signature::Expr)
    call = signature
    while call.head === :where
        call = call.args[1]
    end
    f, arguments = call.args[1], call.args[2:end]
    keywords = filter(argument -> argument.head === :parameters, arguments)
    values = map(argument_value, setdiff(arguments, keywords))
    forward = Expr(:call, on_host, keywords..., f, values...)
    definition = Expr(:function, signature, Expr(:block, __source__, :(@nospecialize), forward))
    # Julia 1.12's inference can fail an assertion where it propagates constants into such a method.
    return esc(:($Base.@constprop :none $definition))
end

argument_value(argument::Expr) =
    argument.head === :... ? :($(argument_value(argument.args[1]))...) : argument.args[1]
