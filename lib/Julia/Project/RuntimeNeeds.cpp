#include "kernlens/Project/RuntimeNeeds.h"

#include "Dependencies.h"
#include "Environments.h"
#include "Julia/Runtimes/Runtimes.h"
#include "ProjectFiles.h"
#include "kernlens/Project/Package.h"
#include "kernlens/Support/Paths.h"
#include "kernlens/Support/ScriptOutline.h"

#include <llvm/ADT/STLExtras.h>

namespace fs = std::filesystem;

namespace kernlens {
namespace {

/// A package that depends on one of these may use any of its internals.
constexpr std::string_view withoutStandIn[] = {"CUDACore", "GPUCompiler", "LLVM"};

bool hasStandIn(const std::string &name) { return builtinRuntime.sourceOf(name).has_value(); }

} // namespace

std::vector<std::string> dependenciesOf(const fs::path &folder) {
  const toml::table project = readToml(folder / "Project.toml");
  return namesIn(project["deps"]);
}

Manifest::Manifest(const std::string &project, const std::string &julia) {
  if (project.empty())
    return;
  const fs::path folder = projectFolder(project);
  const std::optional<fs::path> file = manifestOf(folder, julia);
  if (!file)
    return;
  // The project may itself be a package, which a manifest need not list.
  if (const std::optional<fs::path> projectFile = projectFileIn(folder)) {
    const toml::table own = readToml(*projectFile);
    entries[own["name"].value_or(std::string())] = {namesIn(own["deps"])};
  }
  const toml::table manifest = readToml(*file);
  // Before Julia 1.7 the packages were the top-level keys.
  const toml::table *packages = manifest.contains("deps") ? manifest["deps"].as_table() : &manifest;
  if (!packages)
    return;
  for (const auto &item : *packages) {
    const std::string name(item.first.str());
    const toml::node_view<const toml::node> entry = (*packages)[name][0];
    entries[name] = {namesIn(entry["deps"])};
    if (name == "CUDA" || name == "CUDACore")
      cudaInstalled |= entry["path"].is_string() || isInDepot(name);
  }
}

std::set<std::string> Manifest::closureOf(std::vector<std::string> names) const {
  std::set<std::string> seen;
  while (!names.empty()) {
    const std::string name = std::move(names.back());
    names.pop_back();
    if (const auto entry = entries.find(name);
        seen.insert(name).second && entry != entries.end() && !hasStandIn(name))
      llvm::append_range(names, entry->second.dependencies);
  }
  return seen;
}

bool Manifest::needsRealCuda(const std::vector<std::string> &imports) const {
  return llvm::any_of(closureOf(imports), [](const std::string &name) {
    return llvm::is_contained(withoutStandIn, name);
  });
}

bool Manifest::buildsOnStandIn(const std::string &package) const {
  return llvm::any_of(closureOf({package}), hasStandIn);
}

std::vector<std::string> importsOf(const std::string &script, Sources &sources) {
  std::vector<std::string> imports;
  std::set<fs::path> seen;
  for (std::vector<fs::path> work{script}; !work.empty();) {
    const fs::path file = std::move(work.back());
    work.pop_back();
    const SourceFile *source = seen.insert(realPath(file)).second ? sources.find(file) : nullptr;
    if (!source)
      continue;
    const ScriptOutline outline = outlineScript(file, source->bytes());
    llvm::append_range(imports, outline.imports);
    llvm::append_range(work, outline.includes);
  }
  return imports;
}

} // namespace kernlens
