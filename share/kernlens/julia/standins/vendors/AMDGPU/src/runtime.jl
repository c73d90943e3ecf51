# HIP's objects, and the kinds of memory.

export HIPContext, HIPDevice, HIPStream

module HIP

using KernlensPortable: Handle

struct HIPError <: Exception
    code::UInt32
end

struct HIPContext <: Handle end
struct HIPDevice <: Handle end
struct HIPEvent <: Handle end
struct HIPStream <: Handle end

HIPContext(::HIPDevice) = HIPContext()
HIPEvent(::HIPStream; options...) = HIPEvent()
HIPStream(::Symbol) = HIPStream()

wavefrontsize(::HIPDevice) = Cint(64)
name(::HIPDevice) = "kernlens built-in device"
gcn_arch(::HIPDevice) = "gfx90a"
ndevices() = 1
synchronize(::Handle...; options...) = nothing
device_synchronize() = nothing

end

module Runtime

module Mem
abstract type AbstractAMDBuffer end
struct HIPBuffer <: AbstractAMDBuffer end
struct HostBuffer <: AbstractAMDBuffer end
end

end

import .HIP: HIPContext, HIPDevice, HIPStream
import .Runtime: Mem
