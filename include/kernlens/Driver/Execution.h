// Memory and kernels on one GPU. A faulting kernel ruins the driver for its whole process, so this
// is meant for a child process that can be thrown away. Failures throw Error.
#pragma once

#include "kernlens/Support/Error.h"

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

struct CUmod_st;
struct CUfunc_st;

namespace kernlens {

using DeviceAddress = std::uint64_t;

/// The GPU stopped a kernel for something that the kernel did, such as an illegal access.
class KernelFault : public Error {
public:
  using Error::Error;
};

/// The driver's watchdog stopped it.
class KernelTimeout : public KernelFault {
public:
  using KernelFault::KernelFault;
};

/// Makes the device with this index the one that everything below uses.
void useDevice(int index);

void copyToDevice(DeviceAddress target, std::string_view bytes);
std::string copyFromDevice(DeviceAddress source, std::size_t count);

/// A plain allocation, never managed memory: overcommitting that can hang a GPU.
class DeviceMemory {
public:
  explicit DeviceMemory(std::size_t bytes);
  ~DeviceMemory();
  DeviceMemory(const DeviceMemory &) = delete;
  DeviceMemory &operator=(const DeviceMemory &) = delete;

  DeviceAddress address() const { return start; }

private:
  DeviceAddress start = 0;
};

/// What a launch takes of the GPU.
struct KernelUsage {
  /// For each thread.
  int registers = 0, localBytes = 0;
  /// For each block, static and dynamic together.
  int sharedBytes = 0;
  /// The share of a multiprocessor's warps that can be resident, from 0 to 1.
  double occupancy = 0;
};

/// A kernel that the driver has compiled and loaded.
class DeviceKernel {
public:
  using Extent = std::array<std::uint32_t, 3>;

  DeviceKernel(const std::string &ptx, const std::string &entry);
  ~DeviceKernel();
  DeviceKernel(const DeviceKernel &) = delete;
  DeviceKernel &operator=(const DeviceKernel &) = delete;

  /// Sets the launch's shape. Throws Error, naming the limit, if the device cannot run it.
  KernelUsage configure(const Extent &blocks, const Extent &threads, std::uint32_t sharedBytes);
  /// Has all the blocks of that shape run at once. Throws Error if they do not fit on the device.
  void makeCooperative();
  /// The address of one of the module's variables.
  DeviceAddress variable(const std::string &name) const;
  /// Runs to the end and returns the milliseconds taken. Each argument must have its parameter's
  /// size. What the kernel prints goes to this process's standard output. May throw KernelFault.
  double run(std::vector<std::string> arguments) const;

private:
  int attribute(int which) const;

  CUmod_st *module = nullptr;
  CUfunc_st *function = nullptr;
  Extent grid{}, block{};
  std::uint32_t dynamicShared = 0;
  std::uint64_t residentBlocks = 0;
  bool cooperative = false;
};

} // namespace kernlens
