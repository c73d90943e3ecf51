// Chooses what to check in a folder. Checking runs a script, so only those that use the GPU
// qualify.
#pragma once

#include "kernlens/Lint/Settings.h"

namespace kernlens {

/// Whether a folder is checked as a whole, as a dump or a package is.
using WholeFolderTest = std::function<bool(const std::string &folder)>;

/// Each list is in the order of its paths.
struct Discovery {
  /// IR files, whole folders, and the scripts and notebooks that use the GPU themselves or through
  /// their `include`s, and that no other includes or that have an entry point of their own.
  std::vector<std::string> inputs;
  /// The scripts that use the GPU themselves and that another script includes.
  std::vector<std::string> included;
  /// Every folder, Julia file and notebook that was looked at.
  std::vector<std::string> visited;
  /// The scripts that would be inputs if a computed `include` could not mean them. Each list is to
  /// be run after the one before, but for what has been loaded by then.
  std::vector<std::vector<std::string>> deferred;
  /// The scripts of the packages among the inputs, to be run unless their tests have loaded them.
  std::vector<std::string> besideTests;
};

/// Skips hidden and excluded entries, and links to folders. Throws Error if one cannot be listed.
Discovery discover(const std::string &folder, const std::vector<Exclusion> &exclusions,
                   const WholeFolderTest &isWhole);

/// The scripts to run in order to check the Julia file `file`: the outermost ones that include it
/// from its own folder or one above it, up to `top`; or else itself; or none if they do not use the
/// GPU. `buffers` stand in for files on disk, by real path.
std::vector<std::string> scriptsReaching(const std::string &file, const std::filesystem::path &top,
                                         const std::vector<Exclusion> &exclusions,
                                         const std::map<std::string, std::string> &buffers);

} // namespace kernlens
