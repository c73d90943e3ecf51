// Julia's project and manifest files. Only this library's sources see the TOML parser.
#pragma once

#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include <filesystem>
#include <optional>

namespace kernlens {

std::optional<std::filesystem::path> projectFileIn(const std::filesystem::path &folder);

/// The manifest that the Julia of this version, such as "1.12.5", would read.
std::optional<std::filesystem::path> manifestIn(const std::filesystem::path &folder,
                                                const std::string &julia);

/// That of a project's workspace, if this Julia knows workspaces, and otherwise its own.
std::optional<std::filesystem::path> manifestOf(const std::filesystem::path &folder,
                                                const std::string &julia);

/// The folder of the project that lists this one in its `[workspace]`.
std::optional<std::filesystem::path> workspaceOf(const std::filesystem::path &folder);

/// Throws Error, with a location, for a file that is not TOML.
toml::table readToml(const std::filesystem::path &file);

/// The packages of a list of names, or of a table that maps names to UUIDs.
std::vector<std::string> namesIn(toml::node_view<const toml::node> list);

} // namespace kernlens
