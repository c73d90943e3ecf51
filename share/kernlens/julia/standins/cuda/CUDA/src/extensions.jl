# Methods for packages that a script may load. Julia 1.10 finds no package extensions in a folder of
# packages such as ours, so they are evaluated when the package appears.

const STATISTICS = Base.PkgId(Base.UUID("10745b16-79ce-11e8-11f9-7d13ad32a3b2"), "Statistics")
const STATIC_ARRAYS = Base.PkgId(Base.UUID("90137ffa-7385-5640-81b9-e52037218182"), "StaticArrays")
const SPECIAL_FUNCTIONS =
    Base.PkgId(Base.UUID("276daf66-3868-5448-9aa4-cd146d93841b"), "SpecialFunctions")
const SPARSE_ARRAYS = Base.PkgId(Base.UUID("2f01184e-e22b-5df5-ae63-d93ebab69eaf"), "SparseArrays")
const BFLOAT16S = Base.PkgId(Base.UUID("ab4f0b2a-ad5b-11e8-123f-65d77653426b"), "BFloat16s")
const ABSTRACT_FFTS = Base.PkgId(Base.UUID("621f4979-c628-5d54-868e-fcf4e3e8185c"), "AbstractFFTs")
const UNSAFE_ATOMICS = Base.PkgId(Base.UUID("013be700-e6cd-48c3-b4a1-df204f14c38f"), "UnsafeAtomics")

"CUDA.jl makes a CUSPARSE array here. A dense one in its place would lead to false errors."
no_sparse_arrays() = throw(Unsupported("sparse device arrays"))

"The mean of `f` over `dims`, without the look at the first element that Statistics takes."
function device_mean(f::Any, a::CuArray, dims::Any)
    dims isa Colon && return sum(f, a) / length(a)
    totals = sum(f, a; dims)
    return on_host(/, totals, length(a) ÷ max(length(totals), 1))
end

"The statements of one of this package's files."
function parsed(name::String)
    path = joinpath(@__DIR__, name)
    include_dependency(path)
    return Meta.parseall(read(path, String); filename=path)
end

const EXTENSIONS = Dict{Base.PkgId,Expr}(
    STATISTICS => quote
        Package._mean(f::Any, a::CuArray, dims::Dims) where {Dims} = CUDA.device_mean(f, a, dims)
        CUDA.@on_host Package.varm(a::CuArray, means::CuArray; options...)
        CUDA.@on_host Package.sqrt!(a::CuArray)
        CUDA.@on_host Package.cov(a::CuMatrix; options...)
        CUDA.@on_host Package.cor(a::CuMatrix; options...)
    end,
    STATIC_ARRAYS => quote
        KernlensDevice.@device_override @noinline function Package.dimension_mismatch_fail(
                ::Type{S}, ::AbstractArray) where {S<:Package.StaticArray}
            KernlensDevice.@gputhrow "DimensionMismatch" "the length does not fit the static array"
        end
        KA.get_backend(::Package.MArray) = KA.CPU()
        @inline KA.Scratchpad(::KA.CompilerMetadata{CUDA.ThreadLane}, ::Type{T},
                              ::Val{dims}) where {T,dims} = Package.MArray{KA.__size(dims),T}(undef)
    end,
    SPARSE_ARRAYS => quote
        KA.get_backend(a::Package.AbstractSparseArray) = KA.get_backend(Package.rowvals(a))
        Package.sparse(::CuMatrix; options...) = CUDA.no_sparse_arrays()
        Package.sparse(::CuArray{<:Any,1}, ::CuArray{<:Any,1}, ::CuArray{<:Any,1}, ::Any...;
                       options...) = CUDA.no_sparse_arrays()
        CUDA.Adapt.adapt_structure(::Union{CUDA.SinglePrecision,CUDA.CUDABackend,Type{<:CuArray}},
                                   ::Package.AbstractSparseArray) = CUDA.no_sparse_arrays()
    end,
    BFLOAT16S => quote
        @inline function CUDA.atomic_cas!(pointer::Core.LLVMPtr{T,A}, expected::T,
                                          new::T) where {T<:Package.BFloat16,A}
            old = CUDA.atomic_cas!(reinterpret(Core.LLVMPtr{UInt16,A}, pointer),
                                   reinterpret(UInt16, expected), reinterpret(UInt16, new))
            return reinterpret(T, old)
        end
    end,
    UNSAFE_ATOMICS => parsed("libraries/unsafe_atomics.jl"),
    ABSTRACT_FFTS => parsed("libraries/abstract_ffts.jl"),
    SPECIAL_FUNCTIONS => KernlensDevice.special_function_overrides(:Package))

function load_extension(id::Base.PkgId)
    haskey(EXTENSIONS, id) || return nothing
    scope = Module(Symbol(:CUDA, id.name, :Ext))
    for (name, value) in (:Package => Base.root_module(id), :CUDA => CUDA, :KA => KA,
                          :KernlensDevice => KernlensDevice, :CuArray => CuArray,
                          :CuMatrix => CuMatrix)
        Core.eval(scope, :(const $name = $value))
    end
    Core.eval(scope, Expr(:toplevel, pop!(EXTENSIONS, id).args...))
    return nothing
end

function __init__()
    # The arrays of the precompilation are gone.
    USED_BYTES[] = 0
    # A package that is being precompiled could not keep methods from a module outside it.
    ccall(:jl_generating_output, Cint, ()) == 1 && return nothing
    for id in collect(keys(EXTENSIONS))
        Base.root_module_exists(id) && load_extension(id)
    end
    push!(Base.package_callbacks, load_extension)
    return nothing
end
