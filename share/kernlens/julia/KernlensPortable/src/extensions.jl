# Methods for packages that a script may load. Julia 1.10 finds no package extensions in a folder of
# packages such as ours, so they are evaluated when the package appears.

const STATISTICS = Base.PkgId(Base.UUID("10745b16-79ce-11e8-11f9-7d13ad32a3b2"), "Statistics")
const STATIC_ARRAYS = Base.PkgId(Base.UUID("90137ffa-7385-5640-81b9-e52037218182"), "StaticArrays")
const SPECIAL_FUNCTIONS =
    Base.PkgId(Base.UUID("276daf66-3868-5448-9aa4-cd146d93841b"), "SpecialFunctions")
const SPARSE_ARRAYS = Base.PkgId(Base.UUID("2f01184e-e22b-5df5-ae63-d93ebab69eaf"), "SparseArrays")
const BFLOAT16S = Base.PkgId(Base.UUID("ab4f0b2a-ad5b-11e8-123f-65d77653426b"), "BFloat16s")
const UNSAFE_ATOMICS = Base.PkgId(Base.UUID("013be700-e6cd-48c3-b4a1-df204f14c38f"), "UnsafeAtomics")

"Upstream makes a sparse device array here. A dense one in its place would lead to false errors."
no_sparse_arrays() = throw(Unsupported("sparse device arrays"))

"The mean of `f` over `dims`, without the look at the first element that Statistics takes."
function device_mean(f::Any, a::GpuArray, dims::Any)
    dims isa Colon && return sum(f, a) / length(a)
    # GPUArrays 11 scales by a number of the elements' floating-point type, whatever `f` makes of them.
    unit = try
        convert(float(eltype(a)), 1.0)
    catch exception
        exception isa Union{MethodError,DimensionMismatch} || rethrow()
        KernlensHost.refuse_call(a, "`mean` with `dims` of an array of `$(eltype(a))`", "divide the `sum` instead")
    end
    totals = sum(f, a; dims)
    return on_host(/, totals, unit * (length(a) ÷ max(length(totals), 1)))
end

"The statements of a file."
function parsed(path::String)
    include_dependency(path)
    return Meta.parseall(read(path, String); filename=path)
end

const EXTENSIONS = Dict{Base.PkgId,Expr}(
    STATISTICS => quote
        Package._mean(f::Any, a::GpuArray, dims::Dims) where {Dims} = Owner.device_mean(f, a, dims)
        function Package.varm(a::GpuArray, means::GpuArray; options...)
            eltype(a) <: Real || KernlensHost.index_elements(a, "`var` with `dims` of an array of `$(eltype(a))`")
            return KernlensHost.on_host(Package.varm, a, means; options...)
        end
        KernlensHost.@on_host Package.sqrt!(a::GpuArray)
        KernlensHost.@on_host Package.cov(a::GpuMatrix; options...)
        KernlensHost.@on_host Package.cor(a::GpuMatrix; options...)
    end,
    STATIC_ARRAYS => quote
        KernlensDevice.@device_override KernlensDevice.NVIDIA @noinline function Package.dimension_mismatch_fail(
                ::Type{S}, ::AbstractArray) where {S<:Package.StaticArray}
            KernlensDevice.@gputhrow "DimensionMismatch" "the length does not fit the static array"
        end
        Owner.Adapt.adapt_structure(to::Any, a::Package.SArray{S,T}) where {S,T} =
            T <: Number ? a : Package.SArray{S}(Owner.Adapt.adapt(to, Tuple(a)))
        Owner.Adapt.adapt_storage(::Type{<:Package.SArray{S}}, a::Array) where {S} = Package.SArray{S}(a)
        Owner.Adapt.adapt_storage(::Type{Package.SArray}, a::Array) = Package.SArray{Tuple{size(a)...}}(a)
        KA.get_backend(::Package.MArray) = KA.CPU()
        @inline KA.Scratchpad(::KA.CompilerMetadata{Owner.ThreadLane}, ::Type{T},
                              ::Val{dims}) where {T,dims} = Package.MArray{KA.__size(dims),T}(undef)
    end,
    SPARSE_ARRAYS => quote
        KA.get_backend(a::Package.AbstractSparseArray) = KA.get_backend(Package.rowvals(a))
        Owner.Adapt.adapt_storage(::Type{Array}, a::Union{Package.SparseVector,Package.SparseMatrixCSC}) = a
        Package.sparse(::GpuMatrix; options...) = Owner.no_sparse_arrays()
        Package.sparse(::GpuArray{<:Any,1}, ::GpuArray{<:Any,1}, ::GpuArray{<:Any,1}, ::Any...;
                       options...) = Owner.no_sparse_arrays()
        Owner.Adapt.adapt_structure(::Union{KernlensHost.SinglePrecision,Owner.VendorBackend,Type{<:GpuArray}},
                                    ::Package.AbstractSparseArray) = Owner.no_sparse_arrays()
    end,
    BFLOAT16S => quote
        @inline KernlensDevice.atomic_cas!(pointer::Core.LLVMPtr{T}, expected::T, new::T) where {T<:Package.BFloat16} =
            KernlensDevice.swap_bits!(pointer, expected, new)
    end,
    UNSAFE_ATOMICS => parsed(joinpath(@__DIR__, "unsafe_atomics.jl")))

"The extensions of the package `owner`. Their code knows it as `Owner`, and the other one as `Package`."
struct Extensions
    owner::Module
    pending::Dict{Base.PkgId,Expr}
end

function (extensions::Extensions)(id::Base.PkgId)
    haskey(extensions.pending, id) || return nothing
    scope = Module(Symbol(nameof(extensions.owner), id.name, :Ext))
    for (name, value) in (:Package => Base.root_module(id), :Owner => extensions.owner, :KA => KA,
                          :KernlensDevice => KernlensDevice, :KernlensHost => KernlensHost, :GpuArray => GpuArray,
                          :GpuMatrix => GpuMatrix)
        Core.eval(scope, :(const $name = $value))
    end
    Core.eval(scope, Expr(:toplevel, pop!(extensions.pending, id).args...))
    return nothing
end

"Evaluate each of `pending` once its package is loaded. A package calls this from its `__init__`."
function extend(owner::Module, pending::Dict{Base.PkgId,Expr})
    # A package that is being precompiled could not keep methods from a module outside it.
    ccall(:jl_generating_output, Cint, ()) == 1 && return nothing
    extensions = Extensions(owner, pending)
    for id in collect(keys(pending))
        Base.root_module_exists(id) && extensions(id)
    end
    push!(Base.package_callbacks, extensions)
    return nothing
end

__init__() = extend(KernlensPortable, EXTENSIONS)

precompile(Tuple{Extensions,Base.PkgId})
precompile(__init__, ())
