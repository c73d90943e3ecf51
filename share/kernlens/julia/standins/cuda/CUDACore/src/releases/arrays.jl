# The array operations that CUDA.jl 6 has from GPUArrays 11.5, and 6.5 from GPUArrays 12.

KernlensHost.joins_ranges(::typeof(NVIDIA)) = behaves_as(v"6")
KernlensHost.follows_base(::typeof(NVIDIA)) = behaves_as(v"6.5")
KernlensHost.starts_wrapped_scans(::typeof(NVIDIA)) = behaves_as(v"6.5")

# The newest source checks the size of a mask that is the only index.
function KernlensHost.takes_any_mask(::typeof(NVIDIA), alone::Bool)
    alone && behaves_as(v"6.4") || return true
    return behaves_as(v"6.5") ? false : throw(Unsupported("a mask of another size than its array, in CUDA.jl 6.4"))
end

if behaves_as(v"6.5")
    "The positions at which the values of `keys` first occur."
    first_occurrences(keys::AbstractVector) = unique(i::Int -> keys[i], eachindex(keys))

    @on_host Base.unique(a::AnyCuArray; options...)
    Base.unique(f::Any, a::AnyCuArray) = vec(a)[on_host(first_occurrences, map(f, vec(a)))]

    function Base.unique!(f::Any, a::CuVector)
        kept = unique(f, a)
        return copyto!(resize!(a, length(kept)), kept)
    end
    Base.unique!(a::CuVector) = unique!(identity, a)

    Base.any(a::CuArray{Union{Bool,Missing}}) = any(identity, a)
    Base.all(a::CuArray{Union{Bool,Missing}}) = all(identity, a)

    Base.argmax(f::Function, a::AnyCuArray) = @allowscalar a[findmax(f, a)[2]]
    Base.argmin(f::Function, a::AnyCuArray) = @allowscalar a[findmin(f, a)[2]]
    Base.findall(f::Base.Fix2{typeof(in)}, a::AnyCuArray) = findall(map(f, a))
    Base.partialsort!(a::AnyCuVector, k::Union{Integer,OrdinalRange}, order::Base.Order.Ordering) =
        partialsort!(a, k; order)

    @on_host Base.allunique(a::AnyCuArray)
    VERSION >= v"1.11" && (Base.allunique(f::Any, a::AnyCuArray) = allunique(map(f, a)))

    for operation in (:union, :intersect, :setdiff, :symdiff)
        @eval @on_host Base.$operation(a::AnyCuArray, others::AnyCuArray...)
    end
    for relation in (:issubset, :issetequal, :isdisjoint)
        @eval @on_host Base.$relation(a::AnyCuArray, b::AnyCuArray)
    end
end
