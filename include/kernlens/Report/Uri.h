// Paths as SARIF and the language server protocol spell them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kernlens {

/// A file: URI for an absolute path, and a relative reference for any other.
std::string uriOf(std::string_view path);

/// The path that a file: URI on this machine names.
std::optional<std::string> pathOfUri(std::string_view uri);

} // namespace kernlens
