#pragma once

#include <filesystem>

namespace kernlens {

/// The one spelling of a place: absolute, with symbolic links resolved as far as it exists.
inline std::filesystem::path realPath(const std::filesystem::path &path) {
  const std::filesystem::path absolute = std::filesystem::current_path() / path;
  std::error_code failure;
  std::filesystem::path real = std::filesystem::weakly_canonical(absolute, failure);
  if (failure)
    real = absolute.lexically_normal();
  return real.has_filename() ? real : real.parent_path();
}

} // namespace kernlens
