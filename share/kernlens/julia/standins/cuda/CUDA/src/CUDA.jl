"""
The built-in stand-in for CUDA.jl 5.9.6 and GPUArrays.jl 11.3.4, and with the changes under `releases/`
for CUDA.jl 6. It needs no GPU: kernels are handed to kernlens to be judged, and to be run on its simulator.
"""
module CUDA

using Adapt: Adapt, adapt
using Base.Broadcast: Broadcasted
using Core: LLVMPtr
using GPUArraysCore
using GPUArraysCore: neutral_element, unsafe_free!
using KernlensDevice: KernlensDevice, device_pointer
using KernlensHooks: KernlensHooks, Refusal, Unsupported
using LinearAlgebra
using Random: rand!, randn!
import Atomix
import GPUArrays
import KernelAbstractions
import Random

const KA = KernelAbstractions

# These shadow Base's, which the files below must therefore name in full.
function fill end
function ones end
function rand end
function randn end
function wait end
function zeros end

include("releases/generation.jl")
include("device_api.jl")
include("convert.jl")
include("kernels.jl")

include("array/memory.jl")
include("array/cuarray.jl")
include("array/mirror.jl")
include("array/uncomputed.jl")
include("array/derived.jl")
include("array/indexing.jl")
include("array/copying.jl")
include("array/linalg.jl")
include("array/random.jl")

include("array/launching.jl")
include("array/refusal.jl")
include("array/broadcast.jl")
include("array/mapreduce.jl")
include("array/searching.jl")
include("array/accumulate.jl")
include("array/sorting.jl")

include("host/devices.jl")
include("host/memory_use.jl")
include("host/allocations.jl")
include("host/streams.jl")
include("host/graphs.jl")
include("host/timing.jl")
include("host/profiling.jl")
include("host/tuning.jl")
include("host/in_kernels.jl")

include("libraries/cublas.jl")
include("libraries/cusolver.jl")
include("libraries/cufft.jl")
include("libraries/curand.jl")
include("libraries/nvtx.jl")

include("backend.jl")
include("cpu_backend.jl")
include("extensions.jl")
include("libraries/absent.jl")
include("releases/functions.jl")
include("releases/overrides.jl")
include("missing_names.jl")
include("libraries/missing_names.jl")
include("releases/names.jl")
include("workload.jl")

end
