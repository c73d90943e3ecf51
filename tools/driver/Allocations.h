// Device memory is host memory. An allocation knows which of its bytes were written, and whether
// its values were computed.
#pragma once

#include "Device.h"

#include <memory>

namespace kernlens::driver {

/// Zeros whose pages cost nothing until they are written to.
class Pages {
public:
  /// Throws std::bad_alloc.
  explicit Pages(std::size_t bytes);
  Pages(const Pages &) = delete;
  Pages &operator=(const Pages &) = delete;
  ~Pages();

  std::uint8_t *data() const { return start; }

private:
  std::uint8_t *start;
  std::size_t bytes;
};

struct Allocation {
  enum class Kind : std::uint8_t { Device, Managed, Pinned };

  bool holds(CUdeviceptr from, std::size_t count) const {
    return from - address <= bytes && count <= bytes - (from - address);
  }
  bool stale() const { return epoch != *host().epoch; }
  void spoil() { epoch = -1; }
  /// Notes a write. What it copies from unwritten bytes of `source` stays so, if both are aligned.
  void noteWrite(CUdeviceptr to, std::size_t count, const Allocation *source = nullptr,
                 CUdeviceptr from = 0) const;

  Kind kind = Kind::Device;
  CUdeviceptr address = 0;
  std::size_t bytes = 0;
  std::int64_t epoch = *host().epoch;
  /// Null for memory that the host has lent.
  std::unique_ptr<Pages> contents;
  /// A bit for each byte; null if all count as written, as they do where the host has access.
  std::unique_ptr<Pages> written;
};

/// `lent` is memory of the host's to use. Null if there is no room.
std::shared_ptr<Allocation> allocate(Allocation::Kind kind, std::size_t bytes,
                                     void *lent = nullptr);
/// False if no allocation starts there.
bool release(CUdeviceptr address);
/// The allocation that `address` points into, or else just past; null if there is none.
std::shared_ptr<Allocation> allocationAt(CUdeviceptr address);
std::size_t freeBytes();

inline std::uint8_t *pointerTo(CUdeviceptr address) {
  return reinterpret_cast<std::uint8_t *>(address); // NOLINT(performance-no-int-to-ptr)
}

inline CUdeviceptr addressOf(const void *pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

} // namespace kernlens::driver
