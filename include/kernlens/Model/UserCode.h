// Tells the user's code from Julia's and the libraries', where a path is all there is to go by.
#pragma once

#include <string_view>

namespace kernlens {

/// Where the code in a file comes from.
enum class Origin {
  /// Scripts, REPL input, notebook cells and packages under development.
  User,
  /// Base, Core and the standard libraries.
  Julia,
  /// CUDA.jl, its siblings and what they are built on, wherever they are checked out.
  GpuStack,
  /// Any other package that is installed in a depot.
  Package,
  /// No file: generated code, or a frame that the compiler made up.
  Nowhere,
};

/// `file` is spelt as in a stack trace or in debug information, with either kind of slash. A user's
/// file is taken for Base's if its path is relative and Base has one of that name.
Origin originOf(std::string_view file);

inline bool isUserFile(std::string_view file) { return originOf(file) == Origin::User; }

/// The installed or GPU package that `file` belongs to, as part of `file`; empty if there is none.
std::string_view packageOf(std::string_view file);

/// Whether the package of that name is one that Origin::GpuStack covers.
bool isGpuPackage(std::string_view name);

} // namespace kernlens
