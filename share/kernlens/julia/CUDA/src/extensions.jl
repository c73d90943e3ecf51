# Methods for packages that a script may load. Julia 1.10 finds no package extensions in a folder of
# packages such as ours, so they are evaluated when the package appears.

const STATISTICS = Base.PkgId(Base.UUID("10745b16-79ce-11e8-11f9-7d13ad32a3b2"), "Statistics")
const STATIC_ARRAYS = Base.PkgId(Base.UUID("90137ffa-7385-5640-81b9-e52037218182"), "StaticArrays")
const SPECIAL_FUNCTIONS =
    Base.PkgId(Base.UUID("276daf66-3868-5448-9aa4-cd146d93841b"), "SpecialFunctions")

"The mean of `f` over `dims`, without the look at the first element that Statistics takes."
function device_mean(f::Any, a::CuArray, dims::Any)
    dims isa Colon && return sum(f, a) / length(a)
    totals = sum(f, a; dims)
    return on_host(/, totals, length(a) ÷ max(length(totals), 1))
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
    end,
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
    # A package that is being precompiled could not keep methods from a module outside it.
    ccall(:jl_generating_output, Cint, ()) == 1 && return nothing
    for id in (STATISTICS, STATIC_ARRAYS, SPECIAL_FUNCTIONS)
        Base.root_module_exists(id) && load_extension(id)
    end
    push!(Base.package_callbacks, load_extension)
    return nothing
end
