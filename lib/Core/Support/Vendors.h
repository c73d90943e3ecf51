// The words of each vendor's Julia package.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace kernlens {

/// A word is empty where the package has no such thing.
struct Vendor {
  using Word = std::string_view Vendor::*;

  /// As `--backend` spells it.
  std::string_view name;
  std::string_view package;
  /// What the names of its arrays start with.
  std::string_view prefix;
  std::string_view launcher, compiler, portableBackEnd;
  /// The function that copies an array to the device in single precision.
  std::string_view narrowing;
  /// The macros that print values. They are qualified where the package does not export them.
  std::string_view print, println, printf, show;
  /// The functions for a thread's place in its block, the block's in the grid, and their sizes.
  std::string_view thread, block, blockSize, gridSize;
  std::string_view staticShared, dynamicShared;
  /// The block's barrier, and the flags that make it order shared memory and the device's.
  std::string_view barrier, sharedFlag, deviceFlag;
  std::string_view fence;

  std::string array() const { return std::string(prefix) + "Array"; }
  /// The arguments, in parentheses, with which its barrier orders all memory.
  std::string barrierArguments() const;
};

/// NVIDIA comes first.
std::span<const Vendor> allVendors();
const Vendor &nvidia();
/// NVIDIA for an empty name. Throws Error if there is none.
const Vendor &vendorNamed(std::string_view name);

/// The vendor whose `word` is `text`, or null.
const Vendor *vendorWith(Vendor::Word word, std::string_view text);
/// The vendor of a type such as `MtlArray` or `ROCVector`, or null.
const Vendor *vendorOfArray(std::string_view type);
/// The same for the arrays that kernels get, such as `oneDeviceArray`.
const Vendor *vendorOfDeviceArray(std::string_view type);

/// `text`, which speaks of CUDA.jl, with the vendor's word for each of CUDA.jl's but `kept`.
std::string inWordsOf(const Vendor &vendor, std::string_view text, std::string_view kept = "");

} // namespace kernlens
