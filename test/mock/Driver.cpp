// A stand-in for libcuda.so.1 with two devices. Device memory is host memory. It cannot run PTX:
// a kernel's name, or else MOCK_CUDA_KERNEL, chooses what a launch does (see `behaviours`).
// MOCK_CUDA_INIT is a result for cuInit to fail with, and MOCK_CUDA_PTX a file for the last PTX.
#include <cuda.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

namespace {

struct Card {
  const char *name;
  int major;
  char uuidByte;
};
constexpr std::array<Card, 2> cards{{{"Mock A100", 8, '\xaa'}, {"Mock H100", 9, '\xbb'}}};
constexpr std::size_t memoryBytes = std::size_t{16} << 20;

std::vector<Card> visible;
CUdevice current = 0;
/// As in the real driver, a fault fails every later call of the process.
CUresult sticky = CUDA_SUCCESS;
std::string entry;
std::array<std::uint32_t, 7> thrown;

std::string setting(const char *name, const std::string &otherwise = "") {
  const char *value = std::getenv(name);
  return value ? value : otherwise;
}

template <class T>
T *hostPointer(CUdeviceptr address) {
  return reinterpret_cast<T *>(address); // NOLINT(performance-no-int-to-ptr)
}

/// The pointer that an argument is, or starts with.
template <class T>
T *pointerIn(void *argument) {
  return *static_cast<T **>(argument);
}

using Behaviour = void (*)(void **arguments, unsigned threads);
const std::map<std::string, Behaviour> behaviours{
    {"twice",
     [](void **arguments, unsigned threads) {
       for (unsigned index = 0; index < threads; ++index)
         pointerIn<float>(arguments[0])[index] = 2 * pointerIn<float>(arguments[1])[index];
     }},
    {"greet", [](void **, unsigned threads) { std::printf("hello from %u threads\n", threads); }},
    {"illegal", [](void **, unsigned) { sticky = CUDA_ERROR_ILLEGAL_ADDRESS; }},
    {"watched", [](void **, unsigned) { sticky = CUDA_ERROR_LAUNCH_TIMEOUT; }},
    {"slow", [](void **, unsigned) { std::this_thread::sleep_for(std::chrono::seconds(60)); }},
    {"crash", [](void **, unsigned) { std::abort(); }},
    {"throws", [](void **, unsigned threads) { thrown = {1, threads - 1}; }},
    {"state",
     [](void **arguments, unsigned) {
       std::ranges::copy(std::array{1, 2, 3, 1, 1, 2, 1, 1}, pointerIn<int>(arguments[0]));
       std::puts("ERROR: a DomainError was thrown during kernel execution on thread (3, 1, 1) in "
                 "block (2, 1, 1).\nnegative root\nStacktrace:\n [1] root at roots.jl:7");
     }},
};

} // namespace

// The unversioned symbol is the one that kernlens uses.
#undef cuEventElapsedTime

extern "C" {

CUresult cuInit(unsigned) {
  if (const std::string failure = setting("MOCK_CUDA_INIT"); !failure.empty())
    return static_cast<CUresult>(std::stoi(failure));
  visible.clear();
  std::istringstream list(setting("CUDA_VISIBLE_DEVICES", "0,1"));
  for (std::string index; std::getline(list, index, ',') && (index == "0" || index == "1");)
    visible.push_back(cards.at(std::stoi(index)));
  return visible.empty() ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult result, const char **name) {
  *name = result == CUDA_ERROR_ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS" : "CUDA_ERROR_MOCK";
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult result, const char **text) {
  *text = result == CUDA_ERROR_ILLEGAL_ADDRESS ? "illegal memory access" : "mock failure";
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version) { return *version = 12040, CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int *count) { return *count = std::ssize(visible), CUDA_SUCCESS; }
CUresult cuDeviceGet(CUdevice *device, int index) { return *device = index, CUDA_SUCCESS; }
CUresult cuDeviceTotalMem(size_t *bytes, CUdevice) { return *bytes = memoryBytes, CUDA_SUCCESS; }

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
  std::snprintf(name, size, "%s", visible.at(device).name);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device) {
  std::ranges::fill(uuid->bytes, visible.at(device).uuidByte);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  const std::map<CUdevice_attribute, int> values{
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, visible.at(device).major},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 4},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 64},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 2147483647},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 65535},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 65535},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 48 << 10},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 96 << 10},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 2048}};
  if (!values.contains(attribute))
    return CUDA_ERROR_INVALID_VALUE;
  return *value = values.at(attribute), CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *, CUdevice device) { return current = device, sticky; }
CUresult cuCtxSetCurrent(CUcontext) { return sticky; }
CUresult cuCtxGetDevice(CUdevice *device) { return *device = current, sticky; }
CUresult cuCtxSynchronize() { return sticky; }

CUresult cuMemGetInfo(size_t *free, size_t *total) { return *free = *total = memoryBytes, sticky; }
CUresult cuMemFree(CUdeviceptr address) { return std::free(hostPointer<void>(address)), sticky; }

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
  if (bytes > memoryBytes)
    return CUDA_ERROR_OUT_OF_MEMORY;
  return *address = reinterpret_cast<CUdeviceptr>(std::malloc(bytes)), sticky;
}

CUresult cuMemcpyHtoD(CUdeviceptr target, const void *source, size_t bytes) {
  return std::memcpy(hostPointer<void>(target), source, bytes), sticky;
}

CUresult cuMemcpyDtoH(void *target, CUdeviceptr source, size_t bytes) {
  return std::memcpy(target, hostPointer<void>(source), bytes), sticky;
}

CUresult cuModuleLoadDataEx(CUmodule *, const void *image, unsigned, CUjit_option *,
                            void **values) {
  const std::string ptx = static_cast<const char *>(image);
  std::ofstream(setting("MOCK_CUDA_PTX")) << ptx;
  thrown = {};
  if (ptx.find(".target") != std::string::npos)
    return sticky;
  std::strcpy(static_cast<char *>(values[0]), "ptxas fatal: missing .target");
  return CUDA_ERROR_INVALID_PTX;
}

CUresult cuModuleUnload(CUmodule) { return sticky; }
CUresult cuModuleGetFunction(CUfunction *, CUmodule, const char *name) {
  return entry = name, sticky;
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *bytes, CUmodule, const char *) {
  *address = reinterpret_cast<CUdeviceptr>(thrown.data());
  return *bytes = sizeof thrown, sticky;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction) {
  *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024
           : attribute == CU_FUNC_ATTRIBUTE_NUM_REGS            ? 16
                                                                : 0;
  return sticky;
}

CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int) { return sticky; }

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction, int threads, size_t) {
  return *blocks = std::min(32, 2048 / threads), sticky;
}

CUresult cuEventCreate(CUevent *, unsigned) { return sticky; }
CUresult cuEventDestroy(CUevent) { return sticky; }
CUresult cuEventRecord(CUevent, CUstream) { return sticky; }
CUresult cuEventElapsedTime(float *time, CUevent, CUevent) { return *time = 0.25F, sticky; }

CUresult cuLaunchKernel(CUfunction, unsigned blocks, unsigned, unsigned, unsigned threads, unsigned,
                        unsigned, unsigned, CUstream, void **arguments, void **) {
  const std::string chosen = setting("MOCK_CUDA_KERNEL", entry);
  for (const auto &[name, behave] : behaviours)
    if (chosen.find(name) != std::string::npos)
      behave(arguments, blocks * threads);
  return CUDA_SUCCESS;
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned blocks, unsigned, unsigned,
                                   unsigned threads, unsigned, unsigned, unsigned, CUstream stream,
                                   void **arguments) {
  return cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, stream, arguments, nullptr);
}

} // extern "C"
