#include "kernlens/Driver/Execution.h"

#include "Api.h"
#include "Core/Support/Format.h"
#include "kernlens/Support/Text.h"

#include <llvm/ADT/ScopeExit.h>

namespace kernlens {
namespace {

int limitOf(CUdevice_attribute attribute) {
  CUdevice device = 0;
  require(DRIVER(cuCtxGetDevice)(&device), "query the GPU");
  return deviceAttribute(device, attribute);
}

/// `first` is the attribute for x; those for y and z follow it.
void checkExtent(const DeviceKernel::Extent &extent, CUdevice_attribute first,
                 std::string_view what) {
  for (int axis = 0; axis < 3; ++axis) {
    const std::uint32_t limit = limitOf(static_cast<CUdevice_attribute>(first + axis));
    if (extent[axis] > limit)
      throw Error(formatted("too many {}: {} along {}, where this GPU allows {}", what,
                            extent[axis], "xyz"[axis], limit));
  }
}

bool isKernelFault(CUresult result) {
  return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_ASSERT ||
         (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED);
}

/// A fault surfaces in whichever call comes after it.
void requireRunning(CUresult result) {
  if (result == CUDA_ERROR_LAUNCH_TIMEOUT)
    throw KernelTimeout("the system's watchdog ended the kernel, because it ran too long");
  if (isKernelFault(result))
    throw KernelFault(describe(result));
  require(result, "run the kernel");
}

class Event {
public:
  Event() { require(DRIVER(cuEventCreate)(&handle, CU_EVENT_DEFAULT), "create an event"); }
  ~Event() { destroy(handle); }
  Event(const Event &) = delete;
  Event &operator=(const Event &) = delete;

  CUevent handle = nullptr;

private:
  decltype(&cuEventDestroy_v2) destroy = DRIVER(cuEventDestroy_v2);
};

} // namespace

void useDevice(int index) {
  startDriver();
  CUdevice device = 0;
  CUcontext context = nullptr;
  require(DRIVER(cuDeviceGet)(&device, index), "open the GPU");
  require(DRIVER(cuDevicePrimaryCtxRetain)(&context, device), "open the GPU");
  require(DRIVER(cuCtxSetCurrent)(context), "open the GPU");
}

void copyToDevice(DeviceAddress target, std::string_view bytes) {
  if (!bytes.empty())
    require(DRIVER(cuMemcpyHtoD_v2)(target, bytes.data(), bytes.size()), "copy to the GPU");
}

std::string copyFromDevice(DeviceAddress source, std::size_t count) {
  std::string bytes(count, '\0');
  if (count != 0)
    require(DRIVER(cuMemcpyDtoH_v2)(bytes.data(), source, count), "copy from the GPU");
  return bytes;
}

DeviceMemory::DeviceMemory(std::size_t bytes) {
  CUdeviceptr pointer = 0;
  const CUresult result = DRIVER(cuMemAlloc_v2)(&pointer, bytes);
  if (result == CUDA_ERROR_OUT_OF_MEMORY) {
    std::size_t available = 0, total = 0;
    require(DRIVER(cuMemGetInfo_v2)(&available, &total), "allocate memory on the GPU");
    throw Error(formatted("the GPU is out of memory: {} bytes are needed, and {} of {} are free",
                          bytes, available, total));
  }
  require(result, "allocate memory on the GPU");
  start = pointer;
}

DeviceMemory::~DeviceMemory() { DRIVER(cuMemFree_v2)(start); }

DeviceKernel::DeviceKernel(const std::string &ptx, const std::string &entry) {
  std::array<char, 4096> log{};
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes numbers in place of pointers.
  std::array<void *, 2> values{log.data(), reinterpret_cast<void *>(log.size() - 1)};
  const CUresult result = DRIVER(cuModuleLoadDataEx)(&module, ptx.c_str(), options.size(),
                                                     options.data(), values.data());
  if (result != CUDA_SUCCESS)
    throw Error(formatted("the driver cannot compile the kernel: {}{}{}", describe(result),
                          log[0] != '\0' ? ": " : "", trimmed(log.data())));
  llvm::scope_exit unload([&] { DRIVER(cuModuleUnload)(module); });
  require(DRIVER(cuModuleGetFunction)(&function, module, entry.c_str()),
          "load the kernel " + ticked(entry));
  unload.release();
}

DeviceKernel::~DeviceKernel() { DRIVER(cuModuleUnload)(module); }

int DeviceKernel::attribute(int which) const {
  int value = 0;
  require(DRIVER(cuFuncGetAttribute)(&value, static_cast<CUfunction_attribute>(which), function),
          "query the kernel");
  return value;
}

KernelUsage DeviceKernel::configure(const Extent &blocks, const Extent &threads,
                                    std::uint32_t sharedBytes) {
  checkExtent(blocks, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, "blocks");
  checkExtent(threads, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, "threads");
  KernelUsage usage{.registers = attribute(CU_FUNC_ATTRIBUTE_NUM_REGS),
                    .localBytes = attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)};
  const int count = static_cast<int>(threads[0] * threads[1] * threads[2]);
  if (const int limit = attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK); count > limit)
    throw Error(formatted("too many threads: {} in a block, where this GPU allows {} for this "
                          "kernel, which uses {}",
                          count, limit, counted(usage.registers, "register")));

  const std::int64_t shared =
      std::int64_t{sharedBytes} + attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  if (const int limit = limitOf(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
      shared > limit)
    throw Error(formatted("too much shared memory: {} bytes in a block, where this GPU allows {}",
                          shared, limit));
  usage.sharedBytes = static_cast<int>(shared);
  if (shared > limitOf(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK))
    require(DRIVER(cuFuncSetAttribute)(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                       static_cast<int>(sharedBytes)),
            "reserve shared memory");

  int resident = 0;
  require(
      DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor)(&resident, function, count, sharedBytes),
      "compute the occupancy");
  constexpr int warpSize = 32;
  const int warps = (count + warpSize - 1) / warpSize;
  usage.occupancy = static_cast<double>(resident * warps * warpSize) /
                    limitOf(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
  grid = blocks;
  block = threads;
  dynamicShared = sharedBytes;
  residentBlocks =
      static_cast<std::uint64_t>(resident) * limitOf(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  return usage;
}

void DeviceKernel::makeCooperative() {
  if (const std::uint64_t count = std::uint64_t{grid[0]} * grid[1] * grid[2];
      count > residentBlocks)
    throw Error(formatted("too many blocks: {} in a cooperative launch, where this GPU runs {} of "
                          "this kernel's at once",
                          count, residentBlocks));
  cooperative = true;
}

DeviceAddress DeviceKernel::variable(const std::string &name) const {
  CUdeviceptr address = 0;
  std::size_t size = 0;
  require(DRIVER(cuModuleGetGlobal_v2)(&address, &size, module, name.c_str()),
          "find the variable " + ticked(name));
  return address;
}

double DeviceKernel::run(std::vector<std::string> arguments) const {
  std::vector<void *> parameters;
  parameters.reserve(arguments.size());
  for (std::string &argument : arguments)
    parameters.push_back(argument.data());
  const Event start, stop;
  requireRunning(DRIVER(cuEventRecord)(start.handle, nullptr));
  if (cooperative)
    requireRunning(DRIVER(cuLaunchCooperativeKernel)(function, grid[0], grid[1], grid[2], block[0],
                                                     block[1], block[2], dynamicShared, nullptr,
                                                     parameters.data()));
  else
    requireRunning(DRIVER(cuLaunchKernel)(function, grid[0], grid[1], grid[2], block[0], block[1],
                                          block[2], dynamicShared, nullptr, parameters.data(),
                                          nullptr));
  requireRunning(DRIVER(cuEventRecord)(stop.handle, nullptr));
  // Synchronising the context, unlike an event, also flushes what the kernel printed.
  requireRunning(DRIVER(cuCtxSynchronize)());
  float milliseconds = 0;
  require(DRIVER(cuEventElapsedTime)(&milliseconds, start.handle, stop.handle), "time the kernel");
  return milliseconds;
}

} // namespace kernlens
