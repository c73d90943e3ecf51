// What the virtual driver adds to NVIDIA's Driver API. KernlensProject/src/driver.jl has these
// records in Julia.
#pragma once

#include <cstdint>

namespace kernlens::driver {

/// The only kind of image that loads. It has one kernel, and is followed by the size of each
/// parameter as a 64-bit integer.
struct Image {
  static constexpr std::uint64_t signature = 0x736e656c6e72656b;

  std::uint64_t start = signature;
  /// The host's number for the kernel.
  std::int64_t kernel = 0;
  std::int64_t mostThreads = 0, parameters = 0;
};

struct Buffer {
  std::uint64_t address = 0, bytes = 0;
  /// The address of a bit for each byte that was written; 0 if all count as written.
  std::uint64_t written = 0;
};

struct Launch {
  std::int64_t kernel = 0;
  std::int64_t blocks[3]{}, threads[3]{};
  std::int64_t sharedBytes = 0, mostThreads = 0, mostSharedBytes = 0;
  const void *const *arguments = nullptr;
  /// The allocations that the arguments point into.
  const Buffer *buffers = nullptr;
  std::int64_t bufferCount = 0;
  bool cooperative = false;
  /// Some of the buffers hold values that were not computed.
  bool stale = false;
  /// The stray address of the last attempt is in no allocation.
  bool complete = false;
};

enum class Outcome : std::uint8_t {
  Completed,
  /// The buffers lack its results.
  Unfinished,
  /// It used an address in none of its buffers, and has changed nothing.
  Stray,
  /// The call that launched it is to fail.
  Failed,
};

/// Whoever has loaded the driver, and runs its launches.
struct Host {
  /// As in sm_80.
  std::int64_t capability = 0;
  /// Memory that is older than this count's last change holds values that were not computed.
  const std::int64_t *epoch = nullptr;
  Outcome (*launch)(const Launch *launch, std::uint64_t *strayAddress) = nullptr;
  /// Such values are being copied to the host.
  void (*staleRead)() = nullptr;
  /// Whether to do a copy or a fill of this size.
  bool (*mayMove)(std::int64_t bytes) = nullptr;
};

} // namespace kernlens::driver

extern "C" {

/// Comes before any other call.
void kernlensAttach(const kernlens::driver::Host *host);
/// The host computes with the allocation at `address`, which from now on counts as written. Returns
/// whether it holds values that were not computed.
bool kernlensClaim(std::uint64_t address);
/// The allocation at `address` now holds such values.
void kernlensSpoil(std::uint64_t address);
}
