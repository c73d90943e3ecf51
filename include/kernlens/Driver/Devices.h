// The GPUs that NVIDIA's driver offers. The driver is loaded on first use, so the program also
// starts on a machine without one.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kernlens {

struct Device {
  /// Counts the devices that CUDA_VISIBLE_DEVICES leaves visible, from 0.
  int index = 0;
  std::string name;
  /// As nvidia-smi prints it: "GPU-" and 36 characters.
  std::string uuid;
  /// The compute capability times ten: 90 for 9.0.
  int capability = 0;
  std::uint64_t memoryBytes = 0;
  int multiprocessors = 0;

  /// "sm_90".
  std::string arch() const { return "sm_" + std::to_string(capability); }
};

struct DriverInfo {
  /// The newest CUDA that the driver supports, as 1000 × major + 10 × minor.
  int version = 0;
  /// Never empty.
  std::vector<Device> devices;

  /// "13.0".
  std::string cudaVersion() const;
};

/// Throws Error if there is no driver, if it does not start, or if it shows no device.
DriverInfo queryDriver();

/// The device that an index, a UUID or the start of one names. Throws Error if there is not
/// exactly one.
const Device &chooseDevice(const DriverInfo &driver, std::string_view choice);

} // namespace kernlens
