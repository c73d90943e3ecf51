// The runtimes that a script can be checked on, and the Julias that kernlens is tested with.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>

namespace kernlens {

struct Runtime {
  /// As ProbeOptions and reports spell it.
  std::string_view name;
  /// What it is, in a sentence.
  std::string_view description;
  /// Our package that the probe loads for it.
  std::string_view package;
  /// The folders under share/kernlens/julia whose packages take the place of the user's.
  std::span<const std::string_view> standIns;

  /// It stands in for CUDA.jl: it may lack a name, it knows which values were not computed, and the
  /// times that a script measures on it mean nothing. Otherwise it loads the user's own.
  bool standsIn() const { return !standIns.empty(); }
  /// The source of a package of ours or of its stand-ins; none for any other package.
  std::optional<std::filesystem::path> sourceOf(std::string_view name) const;
};

extern const Runtime builtinRuntime, projectRuntime;

/// The library that takes the place of NVIDIA's driver where a project's CUDA.jl finds no GPU.
std::filesystem::path virtualDriverPath();

/// Throws Error if there is none.
const Runtime &runtimeNamed(std::string_view name);

/// "1.10 or 1.12", with that word between the last two.
std::string testedJulias(std::string_view conjunction);

} // namespace kernlens
