"The built-in stand-in for oneAPI.jl 2.9, on a card that has `Float64` and sub-groups of 32."
module oneAPI

using KernlensDevice: @intrinsic, INTEL, KernlensDevice, KernlensDevice as Device
using KernlensHooks: KernlensHooks
using KernlensHost: KernlensHost, Options
using KernlensPortable: KernlensPortable

"The few of Level Zero's objects that scripts meet."
module oneL0

using KernlensPortable: Handle

export ZeCommandQueue, ZeContext, ZeDevice, ZeDriver

struct ZeCommandQueue <: Handle end
struct ZeContext <: Handle end
struct ZeDevice <: Handle end
struct ZeDriver <: Handle end

struct DeviceBuffer end
struct HostBuffer end
struct SharedBuffer end

end

using .oneL0

KernlensPortable.define_package(oneAPI, INTEL, ZeDevice)

const INTRINSICS = Pair{Module,Expr}[]

include("device/work_items.jl")
include("device/atomics.jl")
include("device/math.jl")
include("host.jl")
include("missing_names.jl")

KernlensHooks.guard_fields(oneAPI)

const EXTENSIONS = Dict{Base.PkgId,Expr}(
    KernlensPortable.SPECIAL_FUNCTIONS => Device.special_function_overrides(INTEL, (:erf, :erfc, :gamma, :loggamma)))

__init__() = KernlensPortable.extend(oneAPI, EXTENSIONS)

end
