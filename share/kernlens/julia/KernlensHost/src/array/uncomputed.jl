# Operations on the host that are too large to compute, and values that follow from such ones.

"A larger array is not brought to the host, where the script would go through all of it."
const LARGEST_DOWNLOAD = 2 << 30

is_stale(a::GpuArray) = KernlensDevice.is_stale(a.memory)
is_stale(::Array) = false

"Note that `dest` gets values which were not computed."
receive_stale!(dest::GpuArray) = KernlensDevice.mark_stale!(dest.memory)
receive_stale!(::Array) = KernlensHooks.stale_read()

writes_arguments(@nospecialize(f::Any)) = f isa Function && endswith(String(nameof(f)), '!')

function spoil_arguments!(@nospecialize(f::Any), twins::Vector{Any}, mirrors::Mirrors)
    for (original, _) in mirrors.pairs
        receive_stale!(original)
    end
    dest = twins[1]
    to_host = dest isa Array && !any(pair::Pair{Any,Any} -> pair.second === dest, mirrors.pairs)
    to_host && KernlensHooks.stale_read()
    return nothing
end

"Even an array's size may follow from the values, as after `findall`, and the host sees that."
function spoil_result!(@nospecialize(result::Any))
    mirrors = Mirrors(Pair{Any,Any}[])
    adapt(mirrors, result)
    for (array, _) in mirrors.pairs
        receive_stale!(array)
    end
    return KernlensHooks.stale_read()
end

"The size of `a[indices...]`, where that does not depend on a mask's values."
function indexed_size(@nospecialize(a::AbstractArray), indices::Vector{Any})
    any(index::Any -> index isa AbstractArray{Bool}, indices) && return nothing
    return map(length, Base.index_shape(to_indices(a, (indices...,))...))
end

Base.@nospecializeinfer function bytes_moved(@nospecialize(f::Any), arguments::Vector{Any})
    bytes = 0
    for argument in arguments
        argument isa AbstractArray && !isbits(argument) && isbitstype(eltype(argument)) || continue
        bytes = max(bytes, length(argument)::Int * Base.aligned_sizeof(eltype(argument))::Int)
    end
    (f === getindex && bytes >= KernlensHooks.SMALL_BYTES) || return bytes
    dims = indexed_size(arguments[1], arguments[2:end])
    return dims === nothing ? bytes : prod(dims)::Int * Base.aligned_sizeof(eltype(arguments[1]))::Int
end

"Whether `f` returns a factorisation or a solution, whose work grows with the cube of a side."
factorises(@nospecialize(::Any)) = false
factorises(::Union{map(typeof, (\, /, inv, lu, lu!, cholesky, cholesky!, qr, qr!, svd, svd!, svdvals, eigen, eigvals,
                                eigvecs, LAPACK.geqrf!))...}) = true

"Roughly the arithmetic of a factorisation, or of a product of two matrices into a third."
Base.@nospecializeinfer function operations(@nospecialize(f::Any), arguments::Vector{Any})
    sizes = Float64[]
    for argument in arguments
        argument isa AbstractMatrix && push!(sizes, length(argument)::Int)
    end
    isempty(sizes) && return 0
    work = factorises(f)::Bool ? 4 * sizes[1]^1.5 : length(sizes) == 3 ? 2 * sqrt(prod(sizes)) : 0.0
    return round(Int, min(work, 2.0^62))
end

"What stands in for `f(arguments...)`, which is not computed. `twins` are their mirrors."
Base.@nospecializeinfer function pass_over(@nospecialize(f::Any), arguments::Vector{Any},
                                           twins::Vector{Any}, mirrors::Mirrors)
    if writes_arguments(f) && !(factorises(f) && parentmodule(f) === LinearAlgebra)
        spoil_arguments!(f, twins, mirrors)
        return arguments[something(findfirst(twin::Any -> twin isa AbstractArray, twins), 1)]
    end
    dims = f === getindex ? indexed_size(twins[1], twins[2:end]) : nothing
    result = if dims !== nothing
        similar(arguments[1], dims)
    elseif f === norm || f === dot
        f(zero(eltype(twins[1])), f === dot ? zero(eltype(twins[2])) : 2)
    else
        throw(KernlensHooks.NotComputed())
    end
    spoil_result!(result)
    return result
end
