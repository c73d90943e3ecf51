#pragma once

#include <filesystem>

namespace kernlens {

/// NVIDIA's library of mathematical functions, as bitcode: the file that KERNLENS_LIBDEVICE names,
/// or else the installed copy under lib/kernlens. Throws Error if it is missing.
std::filesystem::path libdevicePath();

} // namespace kernlens
