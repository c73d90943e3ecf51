#include "Targets.h"

#include "Core/Support/Vendors.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/CallingConv.h>

#include <algorithm>

namespace kernlens {
namespace {

/// The limit rose with compute capability 7.0 and PTX 8.1.
std::uint64_t ptxParameterLimit(std::string_view arch) {
  unsigned capability = 0;
  const bool known =
      !llvm::StringRef(arch).drop_until(llvm::isDigit).consumeInteger(10, capability);
  return known && capability < 70 ? 4096 : 32764;
}

constexpr std::array<long, 3> anyGrid{UINT32_MAX, UINT32_MAX, UINT32_MAX};

constexpr TargetFacts targets[] = {
    {.target = Target::Ptx,
     .name = "ptx",
     .triple = "nvptx",
     .convention = llvm::CallingConv::PTX_Kernel,
     // The driver's system calls, and the device runtime for dynamic parallelism.
     .externals =
         "vprintf __assertfail malloc free __nvvm_reflect… __cuda… cudaCG… cudaDeviceGetAttribute "
         "cudaDeviceGetCacheConfig cudaDeviceGetLimit cudaDeviceGetSharedMemConfig "
         "cudaDeviceSynchronize cudaEventCreateWithFlags cudaEventDestroy cudaEventRecord… "
         "cudaFree cudaFuncGetAttributes cudaGetCurrentGraphExec cudaGetDevice cudaGetDeviceCount "
         "cudaGetErrorName cudaGetErrorString cudaGetLastError cudaGetParameterBuffer… "
         "cudaGraphKernelNodeSet… cudaGraphKernelNodeUpdatesApply cudaGraphLaunch… "
         "cudaGraphSetConditional cudaGridDependencySynchronize cudaLaunchDevice… cudaMalloc "
         "cudaMemcpyAsync… cudaMemcpy2DAsync… cudaMemcpy3DAsync… cudaMemsetAsync… "
         "cudaMemset2DAsync… cudaMemset3DAsync… cudaOccupancyMaxActiveBlocksPerMultiprocessor… "
         "cudaPeekAtLastError cudaRuntimeGetVersion cudaStreamCreateWithFlags cudaStreamDestroy "
         "cudaStreamWaitEvent… cudaTriggerProgrammaticLaunchCompletion",
     .parameterLimit = ptxParameterLimit,
     .largestBlock = {1024, 1024, 64},
     .largestGrid = {2147483647, 65535, 65535},
     .backend = "cuda",
     .staticSharedBytes = 48 << 10},
    {.target = Target::Gcn,
     .name = "gcn",
     .triple = "amdgcn",
     .convention = llvm::CallingConv::AMDGPU_KERNEL,
     .externals = "__ocml_… __ockl_… __oclc_… __printf_alloc",
     .largestBlock = {1024, 1024, 1024},
     .largestGrid = anyGrid,
     .backend = "amdgpu",
     .lanes = 64,
     .staticSharedBytes = 64 << 10},
    {.target = Target::Metal,
     .name = "metal",
     .triple = "air",
     .convention = llvm::CallingConv::C,
     .externals = "air.… metal_os_log… __tensorops_…",
     .lackingTypes = "double i128",
     .typeExemptions = "metal_os_log…",
     .entriesReturn = true,
     .largestBlock = {1024, 1024, 1024},
     .largestGrid = anyGrid,
     .backend = "metal",
     .staticSharedBytes = 32 << 10,
     .gridCountsThreads = true},
    // Devices differ in half and double, which GPUCompiler takes as present unless told otherwise.
    {.target = Target::Spirv,
     .name = "spirv",
     .triple = "spir",
     .convention = llvm::CallingConv::SPIR_KERNEL,
     .openCl = true,
     .lackingTypes = "bfloat",
     .largestBlock = {1024, 1024, 1024},
     .largestGrid = anyGrid,
     .backend = "oneapi",
     .staticSharedBytes = 64 << 10,
     .hasHeap = false},
};

} // namespace

std::span<const TargetFacts> allTargets() { return targets; }

const TargetFacts &factsOf(Target target) {
  return *std::ranges::find(targets, target, &TargetFacts::target);
}

const TargetFacts &factsOf(std::string_view backend) {
  return *std::ranges::find(targets, vendorNamed(backend).name, &TargetFacts::backend);
}

} // namespace kernlens
