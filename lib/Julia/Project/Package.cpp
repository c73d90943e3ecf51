#include "kernlens/Project/Package.h"

#include "ProjectFiles.h"
#include "kernlens/Support/Files.h"
#include "kernlens/Support/ScriptOutline.h"

#include <algorithm>

namespace fs = std::filesystem;

namespace kernlens {
namespace {

/// For any Julia.
bool hasManifest(const fs::path &folder) {
  std::error_code unreadable;
  return manifestIn(folder, "") ||
         std::ranges::any_of(fs::directory_iterator(folder, unreadable), [](const fs::path &file) {
           return file.filename().string().starts_with("Manifest-v") && file.extension() == ".toml";
         });
}

/// Such a project only lists what `Pkg.test` adds to the package's own.
bool isUnresolvedTestProject(const fs::path &folder) {
  return folder.filename() == "test" && projectFileIn(folder.parent_path()) &&
         !hasManifest(folder) && !workspaceOf(folder);
}

void addDependencies(Package &package, const toml::table &project) {
  for (const char *section : {"deps", "weakdeps", "extras"})
    std::ranges::copy(namesIn(project[section]), std::back_inserter(package.dependencies));
}

} // namespace

std::string nearestProject(const std::string &path) {
  for (fs::path folder = fs::absolute(path).lexically_normal();; folder = folder.parent_path()) {
    if (projectFileIn(folder) && !isUnresolvedTestProject(folder))
      return folder;
    if (!folder.has_relative_path())
      return "";
  }
}

std::string projectFolder(const std::string &project) {
  const fs::path path = fs::absolute(project).lexically_normal();
  return project.ends_with(".toml") ? path.parent_path() : path;
}

std::optional<Package> readPackage(const fs::path &folder) {
  const std::optional<fs::path> projectFile = projectFileIn(folder);
  if (!projectFile)
    return std::nullopt;
  const toml::table project = readToml(*projectFile);
  Package package{.name = project["name"].value_or(std::string()),
                  .folder = (fs::absolute(folder) / "").lexically_normal().parent_path(),
                  .identified = project.contains("uuid")};
  std::error_code unreadable;
  if (!fs::is_regular_file(folder / "src" / (package.name + ".jl"), unreadable))
    return std::nullopt;
  for (const char *part : {"src", "ext"})
    for (const fs::directory_entry &entry : fs::recursive_directory_iterator(
             package.folder / part, fs::directory_options::skip_permission_denied, unreadable))
      if (isJuliaFile(entry.path()) && entry.is_regular_file(unreadable))
        package.files.push_back(displayPath(entry.path()));
  std::ranges::sort(package.files);
  if (const fs::path tests = package.folder / "test/runtests.jl"; fs::exists(tests, unreadable))
    package.tests = displayPath(tests);
  addDependencies(package, project);
  if (const std::optional<fs::path> testProject = projectFileIn(folder / "test"))
    addDependencies(package, readToml(*testProject));
  return package;
}

std::optional<Package> packageTestedBy(const fs::path &script) {
  for (fs::path folder = fs::absolute(script).lexically_normal().parent_path();
       folder.has_relative_path(); folder = folder.parent_path()) {
    if (folder.filename() == "test")
      if (std::optional<Package> package = readPackage(folder.parent_path()))
        return package;
    if (hasManifest(folder))
      break;
  }
  return std::nullopt;
}

std::vector<Declaration> declaredKernels(const std::vector<std::string> &files, Sources &sources) {
  std::vector<Declaration> declarations;
  for (const std::string &file : files)
    if (const SourceFile *source = sources.find(file))
      for (CheckComment &comment : outlineScript(file, source->bytes()).checkComments) {
        Location location = source->locationOf(comment.offset);
        location.file = file;
        declarations.push_back({std::move(comment.call), std::move(location)});
      }
  return declarations;
}

} // namespace kernlens
