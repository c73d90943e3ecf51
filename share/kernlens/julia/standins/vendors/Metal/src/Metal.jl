"The built-in stand-in for Metal.jl 1.10, on the newest macOS."
module Metal

using KernlensDevice: @intrinsic, APPLE, KernlensDevice, KernlensDevice as Device
using KernlensHooks: KernlensHooks
using KernlensHost: KernlensHost, Options
using KernlensPortable: Handle, KernlensPortable
import LinearAlgebra, Random

"The few of Apple's objects that scripts meet."
module MTL

using KernlensPortable: Handle

export MTLCommandQueue, MTLDevice

struct MTLDevice <: Handle end
struct MTLCommandQueue <: Handle end

MTLDevice(::Integer) = MTLDevice()
MTLCommandQueue(::MTLDevice) = MTLCommandQueue()

end

using .MTL

KernlensPortable.define_package(Metal, APPLE, MTLDevice)

const INTRINSICS = Pair{Module,Expr}[]

include("device/positions.jl")
include("device/barriers.jl")
include("device/atomics.jl")
include("device/shuffles.jl")
include("device/matrices.jl")
include("device/math.jl")
include("arrays.jl")
include("kernels.jl")
include("system.jl")
include("missing_names.jl")

KernlensHooks.guard_fields(Metal)

const EXTENSIONS = Dict{Base.PkgId,Expr}(KernlensPortable.SPECIAL_FUNCTIONS => quote
    $(KernlensDevice.special_function_overrides(APPLE, (:erf, :erfc, :erfinv)))
    $KernlensDevice.@device_override $APPLE Package.erf(x::Float16) = Float16(Package.erf(Float32(x)))
    $KernlensDevice.@device_override $APPLE Package.erfc(x::Float16) = Float16(Package.erfc(Float32(x)))
end)

__init__() = KernlensPortable.extend(Metal, EXTENSIONS)

end
