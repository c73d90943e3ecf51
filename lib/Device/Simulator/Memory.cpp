#include "Memory.h"

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/MemAlloc.h>

#include <algorithm>
#include <cstring>
#include <sys/mman.h>
#include <sys/uio.h>

namespace kernlens::sim {
namespace {

/// A GPU's heap, unless the program raises the limit. Nothing is ever freed here, so the sum of the
/// allocations may be larger.
constexpr Word mostAllocationBytes = 8 << 20, heapBytes = 256 << 20;
/// An address this far from a region is not taken for a wrong index into it.
constexpr Word farAway = Word{1} << 36;

constexpr std::size_t bitmapBytes(std::size_t bytes) { return (bytes + 7) / 8; }

} // namespace

Arena::Arena()
    : start(static_cast<char *>(mmap(nullptr, mostMemoryBytes, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
  if (start == MAP_FAILED)
    llvm::report_bad_alloc_error("there is no memory for the simulator");
  // Most launches are small, and clearing a huge page would be most of their time.
  constexpr std::size_t smallBytes = 1 << 18;
  madvise(start + smallBytes, mostMemoryBytes - smallBytes, MADV_HUGEPAGE);
}

Arena::~Arena() { munmap(start, mostMemoryBytes); }

void *Arena::take(std::size_t bytes) {
  constexpr std::size_t cacheLine = 64;
  const std::size_t end = llvm::alignTo(used + bytes, cacheLine);
  if (end > mostMemoryBytes)
    return nullptr;
  if (used < dirty)
    std::memset(start + used, 0, std::min(end, dirty) - used);
  dirty = std::max(dirty, end);
  return start + std::exchange(used, end);
}

Memory::Memory(const Program &program, const SimulatedLaunch &launch, std::span<char> own,
               Arena &arena, Abandon abandon)
    : regions(1), program(program), launch(launch), own(own), arena(arena),
      abandon(std::move(abandon)) {
  arena.reset();
  for (std::size_t index = 0; const SimulatedBuffer &buffer : launch.buffers) {
    regions.push_back({.start = buffer.address,
                       .size = buffer.bytes,
                       .space = Space::Buffer,
                       .recorded = program.updatedBuffers.contains(index),
                       .index = index});
    ++index;
  }
  for (std::size_t index = 0; const Variable &variable : program.variables)
    regions.push_back(
        {.start = variable.address,
         .size = variable.space == Space::DynamicShared ? launch.sharedBytes : variable.size,
         .space = variable.space,
         .constant = variable.constant,
         .recorded = !variable.constant,
         .index = index++});
  regions.push_back({.start = heapBase, .space = Space::Heap});
  std::ranges::stable_sort(regions, {}, &Region::start);
  for (Region &region : regions)
    if (region.isShared())
      shared.push_back(&region);
    else if (region.size > 0)
      // A table for a huge buffer costs only where it is used.
      region.pages = tables
                         .emplace_back(static_cast<Page **>(
                                           llvm::safe_calloc(region.pageCount(), sizeof(Page *))),
                                       std::free)
                         .get();
}

void *Memory::take(std::size_t bytes) {
  void *taken = arena.take(bytes);
  if (!taken)
    abandon(Simulation::Ending::OutOfMemory, outOfMemory);
  return taken;
}

Region *Memory::find(Word address, Word bytes) {
  Region &region = *std::prev(std::ranges::upper_bound(regions, address, {}, &Region::start));
  return region.holds(address, bytes) ? &region : nullptr;
}

bool Memory::transfer(Word source, std::uint8_t *copy, std::size_t bytes, bool back) const {
  if (launch.process == 0) {
    void *original = own.data() + source;
    std::memcpy(back ? original : copy, back ? copy : original, bytes);
    return true;
  }
  const iovec here{copy, bytes}, there{std::bit_cast<void *>(source), bytes};
  return (back ? process_vm_writev : process_vm_readv)(launch.process, &here, 1, &there, 1, 0) ==
         static_cast<ssize_t>(bytes);
}

Page *Memory::fetch(const Region &region, Word offset) {
  Page *page = new (allocate<Page>(1)) Page;
  page->size = region.space == Space::Heap ? pageBytes : std::min(pageBytes, region.size - offset);
  page->bytes = allocate<std::uint8_t>(page->size);
  const std::size_t bits = bitmapBytes(page->size);
  if (region.isShared()) {
    page->written = program.variables[region.index].zeroed ? nullptr : allocate<std::uint8_t>(bits);
  } else if (region.space == Space::Buffer) {
    const SimulatedBuffer &buffer = launch.buffers[region.index];
    page->written = buffer.written ? allocate<std::uint8_t>(bits) : nullptr;
    if (!transfer(buffer.source + offset, page->bytes, page->size, false) ||
        (page->written && !transfer(buffer.written + (offset / 8), page->written, bits, false)))
      abandon(Simulation::Ending::Skipped, "this system does not let kernlens read Julia's memory");
    fetched.push_back({region.index, offset, page});
  } else if (region.space != Space::Heap) {
    if (const std::string &initial = program.variables[region.index].bytes; offset < initial.size())
      std::memcpy(page->bytes, initial.data() + offset,
                  std::min<std::size_t>(page->size, initial.size() - offset));
  }
  return page;
}

bool Memory::writeBack() {
  return std::ranges::all_of(fetched, [&](const Fetched &copy) {
    const SimulatedBuffer &buffer = launch.buffers[copy.buffer];
    const Page &page = *copy.page;
    return !page.changed ||
           (transfer(buffer.source + copy.offset, page.bytes, page.size, true) &&
            (!page.written || transfer(buffer.written + (copy.offset / 8), page.written,
                                       bitmapBytes(page.size), true)));
  });
}

void Memory::clearShared(Block &block) {
  if (block.sharedPages.empty())
    for (const Region *region : shared)
      block.sharedPages.resize(block.sharedPages.size() + region->pageCount());
  if (!block.sharedTaints.empty())
    block.sharedTaints.clear();
  for (Page *page : block.sharedPages) {
    if (!page)
      continue;
    std::fill_n(page->bytes, page->size, 0);
    std::fill_n(page->written, page->written ? bitmapBytes(page->size) : 0, 0);
    std::fill_n(page->writes, page->writes ? page->cells() : 0, 0);
    std::fill_n(page->others, page->others ? 2 * page->cells() : 0, 0);
  }
}

void Memory::showShared(Block &block) {
  Page **pages = block.sharedPages.data();
  for (Region *region : shared)
    region->pages = std::exchange(pages, pages + region->pageCount());
}

Word Memory::allocateHeap(Word bytes) {
  constexpr Word alignment = 16;
  if (bytes > mostAllocationBytes)
    return 0;
  Region &heap = regions.back();
  if (!heap.pages)
    heap.pages = allocate<Page *>(heapBytes >> pageBits);
  const Word address = heap.start + heap.size;
  heap.size += llvm::alignTo(std::max(bytes, Word{1}), alignment);
  if (heap.size > heapBytes)
    abandon(Simulation::Ending::OutOfMemory, "it allocates more than a GPU's heap holds");
  return address;
}

void Memory::declare(const Site &site, Word address, Word elementBytes, std::array<Word, 3> dims) {
  const auto known = std::ranges::find(declared, &site, &Declared::site);
  (known == declared.end() ? declared.emplace_back() : *known) = {&site, address, elementBytes,
                                                                  dims};
}

/// Dynamic arrays may overlap. Then one whose elements have the size of the access is preferred.
void Memory::addDeclaration(MemoryPlace &place, Word address, Word accessBytes) const {
  const Declared *best = nullptr;
  const auto merit = [&](const Declared &array) {
    Word bytes = array.elementBytes;
    for (const Word extent : array.dims)
      bytes *= std::max(extent, Word{1});
    return std::tuple(address - array.address < bytes, array.elementBytes == accessBytes,
                      array.address <= address ? array.address : 0);
  };
  const Word regionStart = address - place.offset;
  for (const Declared &array : declared)
    if (array.address - regionStart <= place.bytes && (!best || merit(array) > merit(*best)))
      best = &array;
  if (!best)
    return;
  place.declaration = program.trace(*best->site);
  place.start = static_cast<std::int64_t>(best->address - regionStart);
  place.elementBytes = best->elementBytes;
  place.dims.assign(best->dims.begin(), std::ranges::find(best->dims, Word{0}));
}

MemoryPlace Memory::placeOf(Word address, Word accessBytes) const {
  const auto distance = [&](const Region &region) {
    if (region.space == Space::Unknown)
      return farAway;
    const Word end = region.start + region.size;
    return address < region.start ? region.start - address : address < end ? 0 : address - end + 1;
  };
  const Region &region = *std::ranges::min_element(regions, {}, distance);
  if (distance(region) >= farAway)
    return {.offset = static_cast<std::int64_t>(address)};
  MemoryPlace place{.space = region.space,
                    .index = region.index,
                    .offset = static_cast<std::int64_t>(address - region.start),
                    .bytes = region.size};
  if (region.space != Space::Buffer && region.space != Space::Heap) {
    const Variable &variable = program.variables[region.index];
    place.name = variable.name;
    place.elementBytes = variable.elementBytes;
    place.dims = variable.dims;
    addDeclaration(place, address, accessBytes);
  }
  return place;
}

} // namespace kernlens::sim
