// Finds what goes wrong when a Python program starts Julia, without running the program.
#pragma once

#include "kernlens/Model/Diagnostic.h"
#include "kernlens/Support/Source.h"

#include <functional>

namespace kernlens {

/// What a host can see beyond its own text.
struct HostSurroundings {
  /// The value of a variable in the environment that it starts in.
  std::function<std::optional<std::string>(const std::string &name)> variable;
  /// A Python module that it imports or a Julia file that it includes; null if there is none.
  std::function<const SourceFile *(const std::string &path)> file;
};

/// Throws Error if `host` is not Python text.
std::vector<Diagnostic> checkPythonHost(const SourceFile &host, const HostSurroundings &around);

} // namespace kernlens
