// Where this copy of kernlens keeps its things.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace kernlens {

std::string_view version();

/// The running program.
std::filesystem::path executablePath();

/// share/kernlens beside the program's folder. Throws Error if it is missing.
std::filesystem::path shareDirectory();

/// KERNLENS_CACHE_DIR, or else kernlens under the user's cache folder. It may not exist yet.
std::filesystem::path cacheDirectory();

/// The value of an environment variable, if it is set.
std::optional<std::string> environmentVariable(const char *name);

} // namespace kernlens
