#pragma once

#include <cuda.h>

#include <functional>

namespace kernlens::driver {

using Work = std::function<CUresult()>;

/// Does `work` at once, or adds it to the graph that `stream` is capturing.
CUresult submit(CUstream stream, Work work);

} // namespace kernlens::driver
