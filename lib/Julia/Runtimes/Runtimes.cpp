#include "Runtimes.h"

#include "Core/Support/Format.h"
#include "Core/Support/Release.h"
#include "kernlens/Probe/Julia.h"
#include "kernlens/Support/Error.h"
#include "kernlens/Support/Installation.h"
#include "kernlens/Support/Text.h"

namespace kernlens {
namespace {

/// Each has a file in tools/environments.
constexpr Release julias[] = {Release(1, 10), Release(1, 12)};

constexpr std::string_view standInFolders[] = {"standins/cuda", "standins/vendors",
                                               "standins/common"};

} // namespace

constexpr Runtime builtinRuntime{"builtin", "the built-in runtime", "KernlensWarmup",
                                 standInFolders};
constexpr Runtime projectRuntime{"project", "the project's CUDA.jl", "KernlensProject"};

std::optional<std::filesystem::path> Runtime::sourceOf(std::string_view name) const {
  const std::filesystem::path root = shareDirectory() / "julia";
  for (const std::string_view folder : standIns)
    if (std::filesystem::exists(root / folder / name / "Project.toml"))
      return root / folder / name;
  return std::filesystem::exists(root / name / "Project.toml") ? std::optional(root / name)
                                                               : std::nullopt;
}

std::filesystem::path virtualDriverPath() {
  return executablePath().parent_path().parent_path() / "lib/kernlens/libvirtual-driver.so";
}

const Runtime &runtimeNamed(std::string_view name) {
  for (const Runtime *runtime : {&builtinRuntime, &projectRuntime})
    if (runtime->name == name)
      return *runtime;
  throw Error("there is no runtime " + ticked(name));
}

std::string testedJulias(std::string_view conjunction) {
  std::vector<std::string> names;
  for (const Release &release : std::span(julias).first(std::size(julias) - 1))
    names.push_back(release.getAsString());
  return formatted("{} {} {}", joined(names), conjunction, std::rbegin(julias)->getAsString());
}

bool Julia::tested() const {
  return std::ranges::count(julias, releaseOf(version).value_or(Release())) > 0;
}

} // namespace kernlens
