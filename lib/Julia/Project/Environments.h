// Julia's depots, and the projects that are known by a name.
#pragma once

#include <string>

namespace kernlens {

/// Whether a depot holds any version of a package.
bool isInDepot(const std::string &package);

/// The absolute path of what `--project` names: a folder, a project file, "@." or a shared
/// environment such as "@gpu". Throws Error if there is none.
std::string namedProject(const std::string &name, const std::string &julia);

/// The project that Julia takes if it is given none; empty if that does not exist.
std::string defaultProject(const std::string &julia);

} // namespace kernlens
