"The built-in stand-in for AMDGPU.jl 2.8, on a card whose wavefronts have 64 lanes."
module AMDGPU

using KernlensDevice: AMD, KernlensDevice
using KernlensHooks: KernlensHooks
using KernlensHost: KernlensHost, Options, option
using KernlensPortable: KernlensPortable
import KernlensPortable.Atomix: @atomic, @atomicreplace, @atomicswap, Atomix

const INTRINSICS = Pair{Module,Expr}[]

include("runtime.jl")

KernlensPortable.define_package(AMDGPU, AMD, HIPDevice)

module Device

using Core: LLVMPtr
using KernlensDevice: @intrinsic, AMD, KernlensDevice as Common
using KernlensPortable: local_array
import ..AMDGPU: @device_function, @device_override

include("device/positions.jl")
include("device/memory.jl")
include("device/wavefronts.jl")
include("device/output.jl")
include("device/hostcalls.jl")
include("device/math.jl")

end

for name in Symbol.(split("""
        @ROCDynamicLocalArray @ROCStaticLocalArray @rocprint @rocprintf @rocprintln ROCDeviceArray gridGroupDim
        gridItemDim sync_workgroup sync_workgroup_and sync_workgroup_count sync_workgroup_or workgroupDim
        workgroupIdx workitemIdx"""))
    @eval import .Device: $name
    @eval export $name
end

import .Device: AS, HostCall, HostCallHolder, blockDim, blockIdx, hostcall!, malloc, threadIdx

include("host.jl")
include("missing_names.jl")

KernlensHooks.guard_fields(AMDGPU)

const EXTENSIONS =
    Dict{Base.PkgId,Expr}(KernlensPortable.SPECIAL_FUNCTIONS => KernlensDevice.special_function_overrides(AMD))

__init__() = KernlensPortable.extend(AMDGPU, EXTENSIONS)

end
