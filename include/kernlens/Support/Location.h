#pragma once

#include <compare>
#include <string>

namespace kernlens {

/// A place in a source file. Lines and columns count from 1, columns in code points; 0 is unknown.
struct Location {
  std::string file;
  int line = 0;
  int column = 0;
  /// One past the last column, on the same line.
  int endColumn = 0;

  auto operator<=>(const Location &) const = default;
};

} // namespace kernlens
