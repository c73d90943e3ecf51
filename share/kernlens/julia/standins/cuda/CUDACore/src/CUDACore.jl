"""
The built-in stand-in for CUDA.jl 5.9.6, and with the changes under `releases/` for CUDA.jl 6. The package
CUDA hands out its names.
"""
module CUDACore

using Base.Broadcast: Broadcasted
using GPUArraysCore
using KernlensDevice: KernlensDevice, NVIDIA
using KernlensHooks: KernlensHooks, Refusal, Unsupported, stand_in_for_names
using KernlensHost: @on_host, KernlensHost, Options, UsualGpuArray, on_host, option
using KernlensPortable: KernlensPortable
using LinearAlgebra
import Adapt: Adapt, adapt
import Core: LLVMPtr
import GPUArrays
import GPUArraysCore: @allowscalar, AbstractGPUArray, AbstractGPUMatrix, AbstractGPUVector, AnyGPUArray, GPUArraysCore,
                      allowscalar, assertscalar, unsafe_free!
import KernelAbstractions
import KernlensHost: @allocated, @elapsed, @sync, @time, @timed, cached_memory, free_memory, maybe_collect,
                     memory_info, pool_status, reclaim, seed!, total_memory, used_memory
import Random: Random, rand!, randn!

const KA = KernelAbstractions

# These shadow Base's, which the files below must therefore name in full.
function fill end
function ones end
function rand end
function randn end
function wait end
function zeros end

KernlensHooks.define_generation(CUDACore, dirname(@__DIR__))

include("device/api.jl")
include("device/assembly.jl")
include("device/clusters.jl")
include("device/integers.jl")
include("device/wmma.jl")

include("arrays.jl")
include("batches.jl")
include("pointers.jl")
include("random.jl")
include("kernels.jl")
include("kernel_calls.jl")
include("textures.jl")

include("host/devices.jl")
include("occupancy.jl")
include("host/allocations.jl")
include("host/streams.jl")
include("host/graphs.jl")
include("host/profiling.jl")
include("host/tuning.jl")
include("host/in_kernels.jl")
include("device/children.jl")

include("libraries/cublas.jl")
include("libraries/cusolver.jl")
include("libraries/solving.jl")
include("libraries/cufft.jl")
include("libraries/curand.jl")
include("libraries/nvtx.jl")

include("backend.jl")
include("cpu_backend.jl")
include("cpu_intrinsics.jl")
include("cpu_trials.jl")
include("libraries/absent.jl")
include("releases/arrays.jl")
behaves_as(v"6.5") && include("releases/linalg.jl")
include("releases/reversing.jl")
include("releases/sorting.jl")
include("releases/atomics.jl")
include("releases/functions.jl")
include("releases/math.jl")
include("releases/overrides.jl")
include("releases/refusals.jl")
include("missing_names.jl")
include("libraries/missing_names.jl")
include("releases/names.jl")

KernlensHooks.guard_fields(CUDACore)

const EXTENSIONS = Dict{Base.PkgId,Expr}(
    Base.PkgId(Base.UUID("621f4979-c628-5d54-868e-fcf4e3e8185c"), "AbstractFFTs") =>
        KernlensPortable.parsed(joinpath(@__DIR__, "libraries", "abstract_ffts.jl")),
    KernlensPortable.BFLOAT16S => :($BFLOAT16_ATOMICS; $WMMA.map_ptx_to_jl_array["bf16"] = Package.BFloat16),
    KernlensPortable.SPECIAL_FUNCTIONS => KernlensDevice.special_function_overrides(NVIDIA))

function __init__()
    KernlensHooks.COMPILER_CHANGES[:cuda] = COMPILER_CHANGES
    behaves_as(v"6.2") && (KernlensHooks.PTX_VERSION[] = v"9")
    return KernlensPortable.extend(CUDACore, EXTENSIONS)
end

precompile(__init__, ())

end
