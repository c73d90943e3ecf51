"""
The host half of kernlens's built-in runtime, which all vendors share: their arrays, as GPUArrays.jl 11 has
them, and their launch macros. It needs no GPU: kernels are handed to kernlens to be judged, and to be run on
its simulator.
"""
module KernlensHost

using Adapt: Adapt, adapt
using Base.Broadcast: Broadcasted
using Core: LLVMPtr
using GPUArraysCore
using GPUArraysCore: neutral_element
using KernlensDevice: AS, KernlensDevice, Vendor, device_pointer
using KernlensHooks: KernlensHooks, Refusal, Unsupported
using LinearAlgebra
import Random

include("convert.jl")
include("kernels.jl")
include("memory_use.jl")
include("timing.jl")

include("array/gpuarray.jl")
include("array/freeing.jl")
include("array/families.jl")
include("array/mirror.jl")
include("array/uncomputed.jl")
include("array/derived.jl")
include("array/masks.jl")
include("array/indexing.jl")
include("array/copying.jl")
include("array/linalg.jl")
include("array/structured.jl")
include("array/random.jl")

include("array/launching.jl")
include("array/refusal.jl")
include("array/elements.jl")
include("array/broadcast.jl")
include("array/mapreduce.jl")
include("array/searching.jl")
include("array/accumulate.jl")
include("array/sorting.jl")

end
