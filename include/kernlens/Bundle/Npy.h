// NumPy's .npy files, versions 1 to 3.
#pragma once

#include "kernlens/Bundle/Elements.h"

namespace kernlens {

/// Reads little-endian booleans, integers, floats and complex numbers. Throws Error otherwise.
HostArray parseNpy(std::string_view bytes);

/// Elements that NumPy has no type for are written as raw bytes, its type `V`.
std::string serializeNpy(const HostArray &array);

} // namespace kernlens
