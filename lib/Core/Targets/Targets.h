// What differs between the GPU targets: one record for each.
#pragma once

#include "kernlens/Model/IrEvidence.h"

#include <array>
#include <span>

namespace kernlens {

/// Lists of names are as `isListed` reads them.
struct TargetFacts {
  Target target;
  /// As `--target` spells it.
  std::string_view name;
  /// How its triples start.
  std::string_view triple;
  /// LLVM's calling convention for its kernels.
  unsigned convention;
  /// The functions that its driver and device libraries supply.
  std::string_view externals;
  /// It also has OpenCL's built-in functions, and SPIR-V's.
  bool openCl = false;
  /// LLVM types that it lacks, and the functions that may take them all the same.
  std::string_view lackingTypes, typeExemptions;
  /// Entry points other than Julia's may return a value.
  bool entriesReturn = false;
  /// The most bytes that a kernel's parameters may take on an architecture; null for no limit.
  std::uint64_t (*parameterLimit)(std::string_view arch) = nullptr;
  /// The most threads of a block, and blocks of a grid, along each dimension; 0 if not known.
  std::array<long, 3> largestBlock{}, largestGrid{};
  /// The back end whose kernels are compiled for it, as `--backend` spells it.
  std::string_view backend;
  /// Of a warp, unless a launch chooses.
  std::uint32_t lanes = 32;
  std::uint64_t staticSharedBytes = 0;
  /// Its kernels can allocate.
  bool hasHeap = true;
  /// `largestGrid` also bounds the threads of the whole grid.
  bool gridCountsThreads = false;
};

std::span<const TargetFacts> allTargets();
const TargetFacts &factsOf(Target target);
const TargetFacts &factsOf(std::string_view backend);

} // namespace kernlens
