#pragma once

#include "kernlens/Model/Report.h"

#include <nlohmann/json_fwd.hpp>

namespace kernlens {

/// Words for the probe's account of why a script stopped.
Stop describeStop(const nlohmann::json &stop);

/// The stop for a part of CUDA.jl that the built-in runtime lacks.
Stop unsupportedStop(const std::string &feature, std::optional<Location> location);

} // namespace kernlens
