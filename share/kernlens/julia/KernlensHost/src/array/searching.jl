# Searches. A kernel applies the user's function, and the host looks through its results.

Base.findall(f::Function, a::AnyGpuArray) = findall(map(f, a))
function Base.findall(mask::AnyGpuArray{Bool})
    @nospecialize
    # The vendors make this result in their default memory, whatever the mask's.
    found, vendor = on_host(findall, mask), vendor_of(mask)
    return is_private(found) ? found : copyto!(array_type(vendor){eltype(found)}(undef, size(found)), found)
end

Base.filter(f::Any, a::GpuArray) = a[map(f, a)::GpuArray{Bool}]

for find in (:findfirst, :findlast)
    @eval Base.$find(f::Function, a::AnyGpuArray) = $find(map(f, a))
    @eval @on_host Base.$find(mask::AnyGpuArray{Bool})
end

"GPUArrays 11 starts a search for an extreme from a value that it makes with `start`, from the element type."
function require_start(find::Function, start::Function, a::AnyGpuArray)
    @nospecialize
    T = eltype(a)
    follows_base(vendor_of(a)) || applicable(start, T) || hasmethod(start, Tuple{T}) ||
        throw(Refusal("`$find` of a device array needs `$start($T)`, which has no method"))
    return a
end

"It also calls `f` on a zero, on the host. A name or a method that `f` lacks is left for its kernel to show."
function require_value_at_zero(find::Function, f::Function, a::AnyGpuArray)
    @nospecialize
    follows_base(vendor_of(a)) && return nothing
    start = zero(eltype(require_start(find, zero, a)))
    try
        f(start)
    catch exception
        exception isa Union{Refusal,Unsupported,KernlensHooks.NotComputed,InterruptException} && rethrow()
        exception isa Union{MethodError,UndefVarError} || throw(Refusal(
            "GPUArrays 11 starts `$find(f, a)` by calling `f` on zero, which throws `$(nameof(typeof(exception)))`; " *
            "write `$find(f.(a))`"))
    end
    return nothing
end

function find_extreme(find::Function, bound::Function, f::Function, a::AnyGpuArray, dims::Any)
    @nospecialize
    f === identity || require_value_at_zero(find, f, a)
    values = require_start(find, bound, map(f, a))
    ndims(a) > 1 && IndexStyle(a) isa IndexCartesian && !isempty(a) && !follows_base(vendor_of(a)) &&
        throw(Refusal("GPUArrays 11 cannot run `$find` on this `$(nameof(typeof(a)))`, which has no linear indices; `copy` it first"))
    values isa AbstractVector && isempty(values) && dims isa Colon && !follows_base(vendor_of(a)) &&
        return bound(eltype(values)), 1
    return on_host(find, values; dims)
end

for (find, bound) in (:findmax => typemin, :findmin => typemax)
    @eval Base.$find(f::Function, a::AnyGpuArray; dims::Any=:) = find_extreme($find, $bound, f, a, dims)
    @eval Base.$find(a::AnyGpuArray; dims::Any=:) = find_extreme($find, $bound, identity, a, dims)
end
