// What a run of `check` covers and how it is judged. docs/configuration.md describes the file.
#pragma once

#include "kernlens/Analysis/CheckOptions.h"

#include <filesystem>

namespace kernlens {

/// Paths to leave out of folders, as a line of .gitignore would name them.
struct Exclusion {
  /// The folder that a pattern with a slash starts from.
  std::filesystem::path base;
  std::string pattern;

  /// Whether it names `path` or a folder above it, below `base`.
  bool matches(const std::filesystem::path &path) const;
};

/// Which diagnostics count, and for how much.
struct Policy {
  /// Changed severities by rule; none turns a rule off.
  std::map<std::string, std::optional<Severity>> levels;
  bool warningsAsErrors = false;
  /// The file of known findings; empty for none.
  std::string baseline;
};

struct Settings {
  /// The file that they were read from, if any.
  std::string file;
  /// Files and folders.
  std::vector<std::string> inputs;
  std::vector<Exclusion> exclusions;
  Policy policy;
  CheckOptions check;
  /// Inputs to check at once; 0 for one per core, up to eight.
  unsigned jobs = 0;
};

/// The words for these choices, in the file and on the command line.
const std::map<std::string, RuntimeChoice> &runtimeNames();
const std::map<std::string, Target> &targetNames();

/// The nearest .kernlens.toml at or above the folder that holds all of `inputs`, or else at or
/// above the working directory. Empty if there is none.
std::string findSettingsFile(const std::vector<std::string> &inputs);

/// Throws Error, with a location, for bad TOML, an unknown key or a bad value.
Settings readSettings(const std::string &file);

} // namespace kernlens
