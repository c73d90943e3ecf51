// The settings of one Julia process, as share/kernlens/snapshot.jl records them. docs/doctor.md
// gives the format.
#pragma once

#include "kernlens/Model/Diagnostic.h"

#include <map>

namespace kernlens {

constexpr int snapshotVersion = 1;
constexpr std::size_t maxSnapshotBytes = std::size_t{16} << 20;

struct Snapshot {
  using Section = std::map<std::string, std::string>;
  /// "julia", "flags", "project", "packages", "loaded" and "environment".
  std::map<std::string, Section> sections;

  std::optional<std::string> find(const std::string &section, const std::string &name) const;
};

/// Throws Error, which speaks of `name`, if `bytes` are not a snapshot of this version.
Snapshot parseSnapshot(std::string_view bytes, const std::string &name);

/// A setting that two snapshots disagree on.
struct Difference {
  std::string section, name;
  /// None where a snapshot lacks it.
  std::optional<std::string> first, second;
  /// How it could make a kernel compile in one process only; empty if no way is known.
  std::string suspicion;
};

/// The likeliest suspects come first.
std::vector<Difference> compareSnapshots(const Snapshot &first, const Snapshot &second);

/// What is wrong with the flags, threads and versions of that process.
std::vector<Diagnostic> checkSnapshot(const Snapshot &snapshot);

} // namespace kernlens
