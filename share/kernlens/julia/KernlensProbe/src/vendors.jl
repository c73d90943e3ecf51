# The names by which the vendors' packages are known in source and in types.

struct Vendor
    "As `--backend` spells it."
    backend::Symbol
    package::Symbol
    "What the names of its arrays start with."
    prefix::String
    launcher::Symbol
    compiler::Symbol
    "Its back end for KernelAbstractions."
    portable::Symbol
end

const VENDORS = [Vendor(:cuda, :CUDA, "Cu", Symbol("@cuda"), :cufunction, :CUDABackend),
                 Vendor(:metal, :Metal, "Mtl", Symbol("@metal"), :mtlfunction, :MetalBackend),
                 Vendor(:amdgpu, :AMDGPU, "ROC", Symbol("@roc"), :hipfunction, :ROCBackend),
                 Vendor(:oneapi, :oneAPI, "one", Symbol("@oneapi"), :zefunction, :oneAPIBackend)]

"The vendors, by the name of their type `PREFIXsuffix`."
by_type_name(suffix::String) = Dict{Symbol,Vendor}(Symbol(vendor.prefix, suffix) => vendor for vendor in VENDORS)

"The arrays that the host holds, and those that kernels get."
const GPU_ARRAYS, DEVICE_ARRAYS = by_type_name("Array"), by_type_name("DeviceArray")

const VENDOR_PACKAGES = Set{Symbol}(vendor.package for vendor in VENDORS)
const LAUNCH_MACROS = Set{Symbol}(vendor.launcher for vendor in VENDORS)
const KERNEL_COMPILERS = Set{Symbol}(vendor.compiler for vendor in VENDORS)
const PORTABLE_BACKENDS = Set{Symbol}(vendor.portable for vendor in VENDORS)

"Have portable kernels judged for `backends`. Each one's package holds its overrides."
function choose_backends(backends::Vector{Symbol})
    append!(Hooks.BACKENDS, backends)
    for vendor in VENDORS
        vendor.backend in backends && Base.invokelatest(Base.require, Main, vendor.package)
    end
    return nothing
end
