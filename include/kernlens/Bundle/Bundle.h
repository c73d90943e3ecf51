// One launch, complete enough to repeat on another machine. docs/bundles.md gives the format.
#pragma once

#include "kernlens/Bundle/Elements.h"
#include "kernlens/Bundle/KernelCode.h"

#include <array>
#include <memory>

namespace kernlens {

constexpr std::uint32_t bundleVersion = 1;
constexpr std::string_view bundleExtension = ".bundle";
/// For one bundle, and for all that a script records; see docs/bundles.md.
constexpr std::size_t maxBundleBytes = std::size_t{8} << 30;

/// The 8 bytes at `offset` are to hold the address of a buffer, plus `displacement`.
struct Relocation {
  std::size_t offset = 0;
  std::size_t buffer = 0;
  std::size_t displacement = 0;

  bool operator==(const Relocation &) const = default;
};

/// Bytes that can point into buffers.
struct Memory {
  std::string bytes;
  std::vector<Relocation> relocations;

  bool operator==(const Memory &) const = default;
};

/// One allocation on the device.
struct Buffer {
  Memory input;
  /// What it should hold after the launch.
  std::optional<std::string> expected;

  bool operator==(const Buffer &) const = default;
};

/// A part of a buffer that the kernel sees as a dense array. Arrays may overlap.
struct BufferArray {
  /// As in "out" or "plan.table.edges".
  std::string name;
  /// The position, from 1, of the argument that leads to it; 0 for what a closure captures.
  std::size_t argument = 0;
  std::size_t buffer = 0, offset = 0;
  std::vector<std::size_t> dims;
  /// C's order and indices from 0; otherwise Julia's order and indices from 1.
  bool rowMajor = false;
  /// The element type, or the members of a union, which then all have the union's size.
  std::vector<ElementType> types;
  /// For a union: the offset of one byte per element, which is its index into `types`.
  std::optional<std::size_t> tags;

  std::size_t count() const { return byteCount(dims, 1); }
  std::size_t bytes() const { return byteCount(dims, types.front().size); }
  bool operator==(const BufferArray &) const = default;
};

/// What went wrong when the launch ran on the CPU.
struct ReferenceFault {
  std::string rule, message;
  std::optional<Location> location;

  bool operator==(const ReferenceFault &) const = default;
};

struct Bundle {
  using Extent = std::array<std::uint32_t, 3>;

  /// Never null. Launches of one kernel share it.
  std::shared_ptr<const KernelCode> kernel;
  /// Where the script launched it.
  std::optional<Location> launch;
  Extent blocks{1, 1, 1}, threads{1, 1, 1};
  /// Dynamic shared memory.
  std::uint32_t sharedBytes = 0;
  /// One for each parameter.
  std::vector<Memory> arguments;
  std::vector<Buffer> buffers;
  std::vector<BufferArray> arrays;
  /// The buffer that is CUDA.jl's exception record, for a kernel that takes its state.
  std::optional<std::size_t> exceptionBuffer;
  /// The reference may be only one of several right results, depending on the order of threads.
  bool orderDependent = false;
  /// Why a script's launch has no reference; empty if it has one, or none was sought.
  std::string missingReference;
  std::optional<ReferenceFault> referenceFault;
  /// All of its blocks run at once, and may wait for each other.
  bool cooperative = false;
};

/// The size of CUDA.jl 5.4's exception record; earlier versions use its first word alone.
constexpr std::size_t exceptionBufferBytes = 48;

bool looksLikeBundle(std::string_view bytes);

std::string serializeBundle(const Bundle &bundle);

/// Throws Error for bytes that are truncated, damaged, of another version or inconsistent.
Bundle parseBundle(std::string_view bytes);

/// Reads the part of a manifest that describes a launch, whose byte ranges lie in `payload`. The
/// probe sends launches in this form. Throws Error as parseBundle does.
Bundle parseLaunch(std::string_view manifest, std::string_view payload,
                   std::shared_ptr<const KernelCode> kernel);

} // namespace kernlens
