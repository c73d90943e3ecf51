# The frequencies of a spectrum's elements, and the shifts that put frequency zero in the middle.

"Multiples of `spacing`: `rising` of them from zero up, and then the negative ones. It is isbits."
struct Frequencies{T<:Number} <: AbstractVector{T}
    rising::Int
    count::Int
    spacing::T
end

Base.size(f::Frequencies) = (f.count,)
Base.step(f::Frequencies) = f.spacing

Base.@propagate_inbounds function Base.getindex(f::Frequencies, i::Int)
    @boundscheck checkbounds(f, i)
    return (i > f.rising ? i - 1 - f.count : i - 1) * f.spacing
end

# Scaled frequencies stay isbits, so that they can still be broadcast with a device array.
Broadcast.broadcasted(::typeof(*), factor::Number, f::Frequencies) = f .* factor
Broadcast.broadcasted(op::Union{typeof(*),typeof(/)}, f::Frequencies, factor::Number) =
    Frequencies(f.rising, f.count, op(f.spacing, factor))

fftfreq(n::Integer, rate::Number=1) = Frequencies(cld(Int(n), 2), Int(n), rate / n)
rfftfreq(n::Integer, rate::Number=1) = Frequencies(Int(n) ÷ 2 + 1, Int(n) ÷ 2 + 1, rate / n)

for (name, direction) in (:fftshift => 1, :ifftshift => -1)
    name! = Symbol(name, :!)
    @eval begin
        function $name!(dest::AbstractArray, x::AbstractArray, region::Any=1:ndims(x))
            shifts = ntuple(dim -> (dim in region) * $direction * (size(x, dim) ÷ 2), ndims(x))
            is_on_device(x) ? on_host(circshift!, dest, x, shifts) : circshift!(dest, x, shifts)
            return dest
        end
        $name(x::AbstractArray, region::Any=1:ndims(x)) = $name!(similar(x), x, region)
    end
end

fftshift(f::Frequencies) = (f.rising-f.count:f.rising-1) * f.spacing
