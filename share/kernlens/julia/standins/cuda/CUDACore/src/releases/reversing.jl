# Up to 6.3, CUDA.jl launches a kernel of no blocks to reverse no elements. What later releases do is not known.

function reverse_nothing(f::Function)
    behaves_as(v"6.4") && throw(Unsupported("`$f` of no elements, from CUDA.jl 6.4"))
    # No `Refusal`, since the size may follow from values that were not computed.
    return error("up to CUDA.jl 6.3, `$f` of no elements launches an empty grid, which fails; test `isempty` first")
end

# Neither launches a kernel for dimensions of size 1, and `reverse!` none for those of size 0 either.
for (f, launches) in ((reverse, !=(1)), (reverse!, >(1))),
    (A, General) in ((StridedCuArray, AbstractArray), (StridedCuVector, AbstractVector))

    @eval function Base.$(nameof(f))(a::$A; dims::Any=:)
        isempty(a) && any(d::Integer -> $launches(size(a, d)), dims isa Colon ? (1:ndims(a)) : dims) && reverse_nothing($f)
        return invoke($f, Tuple{$General}, a; dims)
    end
end

Base.reverse(a::StridedCuVector, first::Integer, last::Integer) =
    first > last ? reverse_nothing(reverse) : on_host(reverse, a, first, last)
