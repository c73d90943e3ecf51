#include "Allocations.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <sys/mman.h>

namespace kernlens::driver {
namespace {

/// The system allows a process only so many mappings, so what is smaller comes from the heap.
constexpr std::size_t leastMapped = 1 << 20;
constexpr std::size_t alignment = 256;

struct Table {
  std::mutex lock;
  std::map<CUdeviceptr, std::shared_ptr<Allocation>> allocations;
  std::size_t usedBytes = 0;
};

/// Never destroyed, since finalizers free memory while the process exits.
Table &table() {
  static Table &only = *new Table;
  return only;
}

std::size_t deviceBytesOf(const Allocation &allocation) {
  return allocation.kind == Allocation::Kind::Pinned ? 0 : allocation.bytes;
}

} // namespace

// One more byte keeps the address just past an allocation out of the next.
Pages::Pages(std::size_t size) : bytes((size / alignment + 1) * alignment) {
  void *made = bytes < leastMapped ? std::aligned_alloc(alignment, bytes)
                                   : mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (!made || made == MAP_FAILED)
    throw std::bad_alloc();
  start = static_cast<std::uint8_t *>(bytes < leastMapped ? std::memset(made, 0, bytes) : made);
}

Pages::~Pages() {
  if (bytes < leastMapped)
    std::free(start);
  else
    munmap(start, bytes);
}

void Allocation::noteWrite(CUdeviceptr to, std::size_t count, const Allocation *source,
                           CUdeviceptr from) const {
  if (!written)
    return;
  std::uint8_t *bits = written->data();
  std::size_t byte = to - address;
  const std::size_t end = byte + count;
  const auto markUpTo = [&](std::size_t stop) {
    for (; byte < stop; ++byte)
      bits[byte / 8] |= 1U << (byte % 8);
  };
  const bool keeps =
      source && source->written && byte % 8 == 0 && (from - source->address) % 8 == 0;
  markUpTo(std::min(end, (byte + 7) / 8 * 8));
  const std::size_t whole = (end - byte) / 8;
  if (keeps)
    std::memmove(bits + (byte / 8), source->written->data() + ((from - source->address) / 8),
                 whole);
  else
    std::memset(bits + (byte / 8), UINT8_MAX, whole);
  byte += 8 * whole;
  markUpTo(end);
}

std::shared_ptr<Allocation> allocate(Allocation::Kind kind, std::size_t bytes, void *lent) try {
  if (bytes > (kind == Allocation::Kind::Pinned ? deviceBytes : freeBytes()))
    return nullptr;
  auto made = std::make_shared<Allocation>(kind, addressOf(lent), bytes);
  if (!lent) {
    made->contents = std::make_unique<Pages>(bytes);
    made->address = addressOf(made->contents->data());
  }
  if (kind == Allocation::Kind::Device)
    made->written = std::make_unique<Pages>(bytes / 8);
  const std::scoped_lock held(table().lock);
  table().usedBytes += deviceBytesOf(*made);
  return table().allocations[made->address] = made;
} catch (const std::bad_alloc &) {
  return nullptr;
}

bool release(CUdeviceptr address) {
  const std::scoped_lock held(table().lock);
  const auto entry = table().allocations.extract(address);
  if (entry)
    table().usedBytes -= deviceBytesOf(*entry.mapped());
  return !entry.empty();
}

std::shared_ptr<Allocation> allocationAt(CUdeviceptr address) {
  const std::scoped_lock held(table().lock);
  const auto after = table().allocations.upper_bound(address);
  if (after == table().allocations.begin())
    return nullptr;
  const std::shared_ptr<Allocation> &found = std::prev(after)->second;
  return found->holds(address, 0) ? found : nullptr;
}

std::size_t freeBytes() {
  const std::scoped_lock held(table().lock);
  return deviceBytes - std::min(deviceBytes, table().usedBytes);
}

} // namespace kernlens::driver
