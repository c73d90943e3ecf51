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

  /// Whether loading these packages takes a part of the GPU stack that has no stand-in.
  bool needsRealCuda(const std::vector<std::string> &imports) const;
  /// Whether a package depends on one that has a stand-in, directly or not.
  bool buildsOnStandIn(const std::string &package) const;

private:
  struct Entry {
    std::vector<std::string> dependencies;
  };

  /// `names`, and what they depend on other than through a stand-in.
  std::set<std::string> closureOf(std::vector<std::string> names) const;

  std::map<std::string, Entry> entries;
  bool cudaInstalled = false;
};

/// The packages that a script loads, itself or through its literal `include`s.
std::vector<std::string> importsOf(const std::string &script, Sources &sources);

} // namespace kernlens
