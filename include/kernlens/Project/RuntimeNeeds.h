// What `--runtime auto` goes by. docs/project-runtime.md states the rule.
#pragma once

#include "kernlens/Support/Source.h"

#include <set>

namespace kernlens {

/// The packages that a project has resolved, from its manifest.
class Manifest {
public:
  /// `project` is a folder or its project file, and `julia` a version such as "1.12.5". A project
  /// without a manifest has no packages. Throws Error if the manifest is not TOML.
  Manifest(const std::string &project, const std::string &julia);

  /// It lists CUDA.jl, and that has been downloaded.
  bool hasCuda() const { return cudaInstalled; }

  /// Whether loading these packages takes more of the GPU stack than the built-in runtime has: a
  /// part that it lacks, or a package that is built on CUDA.jl or extends it.
  bool needsRealCuda(const std::vector<std::string> &imports) const;

private:
  struct Entry {
    std::vector<std::string> dependencies, weakDependencies;
  };

  bool reachesCuda(const std::string &name, std::set<std::string> &seen) const;

  std::map<std::string, Entry> entries;
  bool cudaInstalled = false;
};

/// The packages that a script loads, itself or through its literal `include`s.
std::vector<std::string> importsOf(const std::string &script, Sources &sources);

} // namespace kernlens
