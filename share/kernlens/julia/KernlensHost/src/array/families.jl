# The types and constructors that each vendor has of its own.

"""
Give `mod` the vendor's `PREFIXArray` with its aliases, its broadcast style, its `adaptor` for kernel
arguments, and `zeros`, `ones`, `fill`, `rand` and `randn`. `private` and `shared` are its kinds of memory.
"""
function define_arrays(mod::Module, vendor::Vendor, prefix::Symbol; adaptor::Symbol, private::Type, shared::Type)
    A, Style, V = Symbol(prefix, :Array), Symbol(prefix, :ArrayStyle), typeof(vendor)
    Core.eval(mod, quote
        mutable struct $A{T,N,M} <: $GpuArray{T,N,M}
            memory::Vector{UInt8}
            "The bytes of `memory` that hold elements. For a union type, one tag per element follows."
            maxsize::Int
            "The bytes before the first element."
            offset::Int
            dims::Dims{N}
            data::Base.RefValue{$Managed}
            lifetime::$Lifetime

            $A{T,N,M}(memory::Vector{UInt8}, maxsize::Int, offset::Int, dims::Dims{N},
                      data::Base.RefValue{$Managed}=Ref($Managed(true))) where {T,N,M} =
                new{T,N,M}(memory, maxsize, offset, dims, data, $OWNED)
        end

        struct $Style{N,M} <: $GpuArrayStyle{N,M} end
        $Style{K,M}(::Val{N}) where {K,N,M} = $Style{N,M}()
        Broadcast.BroadcastStyle(::$Style{N1,M1}, ::$Style{N2,M2}) where {N1,M1,N2,M2} =
            $Style{max(N1, N2),M1 === M2 ? M1 : $shared}()

        struct $adaptor <: $ArgumentAdaptor end
        $Adapt.adapt_storage(::$adaptor, a::$A) = $device_view(a)

        $KernlensHost.vendor_of(::Type{<:Union{$A,$Style}}) = $vendor
        $KernlensHost.array_type(::$V) = $A
        $KernlensHost.style_type(::$V) = $Style
        $KernlensHost.adaptor_of(::$V) = $adaptor()
        $KernlensHost.private_memory(::$V) = $private
        $KernlensHost.shared_memory(::$V) = $shared

        $A{T,N,M}(::UndefInitializer, dims::$Extents{N}) where {T,N,M} = $new_array($A{T,N,M}, Dims(dims))
        $A{T,N}(::UndefInitializer, dims::$Extents{N}) where {T,N} = $A{T,N,$private}(undef, dims)
        $A{T}(::UndefInitializer, dims::$Extents{N}) where {T,N} = $A{T,N}(undef, dims)
        $A{T,1,M}() where {T,M} = $A{T,1,M}(undef, 0)
        $A{T,1}() where {T} = $A{T,1}(undef, 0)

        $A{T,N,M}(source::AbstractArray{<:Any,N}) where {T,N,M} =
            $upload!($A{T,N,M}(undef, size(source)), convert(Array{T,N}, $host_source(source)))
        $A{T,N}(source::AbstractArray{<:Any,N}) where {T,N} =
            $A{T,N,source isa $A ? $memory_type(source) : $private}(source)
        $A{T}(source::AbstractArray{<:Any,N}) where {T,N} = $A{T,N}(source)
        (::Type{$A{T,N} where T})(source::AbstractArray{S,N}) where {S,N} = $A{S,N}(source)
        $A(source::AbstractArray{T,N}) where {T,N} = $A{T,N}(source)

        fill(value::Any, dims::Any...; options...) = fill!($allocated($vendor, typeof(value), dims; options...), value)
        zeros(T::Type, dims::Any...; options...) = $zeroed!($allocated($vendor, T, dims; options...))
        ones(T::Type, dims::Any...; options...) = fill(one(T), dims...; options...)
        zeros(dims::Any...; options...) = zeros(Float32, dims...; options...)
        ones(dims::Any...; options...) = ones(Float32, dims...; options...)
    end)
    define_drawing(mod, vendor, :rand, Random.rand!, Float32)
    define_drawing(mod, vendor, :randn, Random.randn!, Float32)
    return define_aliases(mod, prefix)
end

"What a constructor reads in place of `source`. A structured device matrix is not read element by element."
host_source(source::AbstractArray) = source isa Union{GpuDiagonal,GpuHalf} ? downloaded(source) : source

"A new array. `dims` are sizes, or one tuple of them. Only Metal.jl's functions take `storage`."
function allocated(vendor::Vendor, ::Type{T}, dims::Tuple; storage::Type=private_memory(vendor)) where {T}
    extents = dims isa Tuple{Tuple} ? dims[1] : dims
    return array_type(vendor){T,length(extents),storage}(undef, extents)
end
