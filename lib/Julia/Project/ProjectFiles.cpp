#include "ProjectFiles.h"

#include "Core/Support/Format.h"
#include "Core/Support/Release.h"
#include "kernlens/Support/Error.h"
#include "kernlens/Support/Files.h"

namespace fs = std::filesystem;

namespace kernlens {
namespace {

/// Julia prefers "JuliaNAME" to "NAME".
std::optional<fs::path> fileNamed(const fs::path &folder, const std::string &name) {
  for (const fs::path &file : {folder / ("Julia" + name), folder / name})
    if (std::error_code unreadable; fs::is_regular_file(file, unreadable))
      return file;
  return std::nullopt;
}

} // namespace

std::optional<fs::path> projectFileIn(const fs::path &folder) {
  return fileNamed(folder, "Project.toml");
}

std::optional<fs::path> workspaceOf(const fs::path &folder) {
  const fs::path member = fs::weakly_canonical(folder / "");
  for (fs::path above = fs::absolute(folder / "").lexically_normal().parent_path();
       above.has_relative_path();) {
    above = above.parent_path();
    const std::optional<fs::path> file = projectFileIn(above);
    const toml::table project = file ? readToml(*file) : toml::table();
    for (const std::string &listed : namesIn(project["workspace"]["projects"]))
      if (fs::weakly_canonical(above / listed / "") == member)
        return above;
  }
  return std::nullopt;
}

std::optional<fs::path> manifestIn(const fs::path &folder, const std::string &julia) {
  if (const std::optional<fs::path> file = projectFileIn(folder))
    if (const auto named = readToml(*file)["manifest"].value<std::string>();
        named && fs::exists(folder / *named))
      return (folder / *named).lexically_normal();
  const std::string minor = releaseOf(julia).value_or(Release()).getAsString();
  const auto versioned = fileNamed(folder, formatted("Manifest-v{}.toml", minor));
  return versioned ? versioned : fileNamed(folder, "Manifest.toml");
}

std::optional<fs::path> manifestOf(const fs::path &folder, const std::string &julia) {
  const std::optional<fs::path> root =
      releaseOf(julia) >= Release(1, 12) ? workspaceOf(folder) : std::nullopt;
  return root ? manifestOf(*root, julia) : manifestIn(folder, julia);
}

toml::table readToml(const fs::path &file) {
  try {
    return toml::parse(readFile(file));
  } catch (const toml::parse_error &error) {
    throw Error(formatted("Julia could not read this file: {}", error.description()),
                Location{displayPath(file), static_cast<int>(error.source().begin.line)});
  }
}

std::vector<std::string> namesIn(toml::node_view<const toml::node> list) {
  std::vector<std::string> names;
  if (const toml::array *array = list.as_array())
    for (const toml::node &name : *array)
      names.push_back(name.value_or(std::string()));
  if (const toml::table *table = list.as_table())
    for (const auto &[name, uuid] : *table)
      names.emplace_back(name.str());
  return names;
}

} // namespace kernlens
