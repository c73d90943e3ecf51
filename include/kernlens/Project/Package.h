// The user's Julia projects and packages on disk.
#pragma once

#include "kernlens/Support/Source.h"

#include <filesystem>
#include <optional>

namespace kernlens {

/// The folder of the nearest Julia project at or above a script or folder; empty if there is none.
/// A package's `test` project has to have a manifest, or it could not load the package.
std::string nearestProject(const std::string &path);

/// The absolute folder of a project that is named by its folder or by its project file.
std::string projectFolder(const std::string &project);

struct Package {
  std::string name;
  /// The Julia files under `src` and `ext`, as displayPath spells them, in order.
  std::vector<std::string> files;
  /// Absolute.
  std::filesystem::path folder;
  /// Its `test/runtests.jl`; empty if it has none.
  std::string tests;
  /// It has a UUID, without which it can be no part of another environment.
  bool identified = false;
  /// The packages that its project, or that of its tests, names.
  std::vector<std::string> dependencies;
};

/// The package in `folder`, if it holds one. Throws Error if its project file is not TOML.
std::optional<Package> readPackage(const std::filesystem::path &folder);

/// The package under whose `test` folder a script lies, unless it has a manifest of its own there.
std::optional<Package> packageTestedBy(const std::filesystem::path &script);

/// A kernel to check although nothing launches it.
struct Declaration {
  /// "f(CuDeviceVector{Float32}, Int)".
  std::string call;
  /// Of its comment; none for `--kernel`.
  std::optional<Location> location;
};

/// What the `# kernlens: check` comments of these files declare, in order.
std::vector<Declaration> declaredKernels(const std::vector<std::string> &files, Sources &sources);

} // namespace kernlens
