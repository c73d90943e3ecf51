#include "Environments.h"

#include "Core/Support/Release.h"
#include "kernlens/Project/Package.h"
#include "kernlens/Support/Error.h"
#include "kernlens/Support/Installation.h"

#include <llvm/ADT/StringExtras.h>

namespace fs = std::filesystem;

namespace kernlens {
namespace {

/// The path in the first depot that has it; empty if none does.
std::string inDepots(const fs::path &relative) {
  const fs::path standard = fs::path(environmentVariable("HOME").value_or("")) / ".julia";
  const std::string depots = environmentVariable("JULIA_DEPOT_PATH").value_or("");
  for (const llvm::StringRef entry : llvm::split(depots, ':')) {
    const fs::path path = (entry.empty() ? standard : fs::path(entry.str())) / relative;
    if (std::error_code unreadable; fs::exists(path, unreadable))
      return fs::absolute(path);
  }
  return "";
}

std::string findProject(const std::string &name, const std::string &julia) {
  if (name == "@.")
    return nearestProject(".");
  if (name == "@v#.#")
    return findProject("@v" + releaseOf(julia).value_or(Release()).getAsString(), julia);
  if (name.starts_with('@'))
    return inDepots(fs::path("environments") / name.substr(1));
  return fs::exists(name) ? fs::absolute(name).string() : "";
}

} // namespace

bool isInDepot(const std::string &package) {
  return !inDepots(fs::path("packages") / package).empty();
}

std::string namedProject(const std::string &name, const std::string &julia) {
  std::string found = findProject(name, julia);
  if (found.empty())
    throw Error("there is no Julia project at " + name);
  return found;
}

std::string defaultProject(const std::string &julia) {
  const std::string chosen = findProject(environmentVariable("JULIA_PROJECT").value_or(""), julia);
  return chosen.empty() ? findProject("@v#.#", julia) : chosen;
}

} // namespace kernlens
