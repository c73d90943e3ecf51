# The vendors, each with its own table of GPU forms.

"`name` is as `--backend` spells it."
struct Vendor{name} end

const NVIDIA, APPLE, AMD, INTEL = Vendor{:cuda}(), Vendor{:metal}(), Vendor{:amdgpu}(), Vendor{:oneapi}()
const VENDORS = (NVIDIA, APPLE, AMD, INTEL)

Base.nameof(::Vendor{name}) where {name} = name

for vendor in VENDORS
    table = Symbol(nameof(vendor), :_table)
    @eval Base.Experimental.@MethodTable($table)
    @eval table_of(::$(typeof(vendor))) = $table
end

"Whether inference may fold a call with constant arguments by running the method that an override replaces."
folds_overrides(vendor::Vendor) = VERSION >= v"1.11" && (vendor === NVIDIA || vendor === AMD)
