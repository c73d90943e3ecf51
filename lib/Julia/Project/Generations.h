// Which release of CUDA.jl the built-in runtime stands for. docs/builtin-runtime.md states the
// rule.
#pragma once

#include <string>

namespace kernlens {

/// The generation that is nearest to a version: "6.3" for "6.3.1", and "5.9" for "5.4". That of "6"
/// is the newest of 6.x. Throws Error if it is not a version.
std::string generationOf(std::string_view version);

/// The generation of a project's manifest, or else the newest that its `[compat]` bounds admit if
/// those leave one major version. Empty if neither decides. Throws Error for a file that is not
/// TOML.
std::string generationOfProject(const std::string &project, const std::string &julia);

/// Whether that generation makes machine code with a newer LLVM than Julia's.
bool hasSeparateBackEnd(std::string_view generation);

} // namespace kernlens
