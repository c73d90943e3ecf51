#pragma once

#include "Julia/Probe/Events.h"
#include "kernlens/Model/Report.h"

namespace kernlens {

/// Words for the probe's account of why a script stopped.
Stop describeStop(const event::Interruption &stop);

/// The note on an exception after which the script went on.
Diagnostic hostException(const Stop &thrown, std::string_view circumstance);

/// The stop for a part of CUDA.jl that the built-in runtime lacks.
Stop unsupportedStop(const std::string &feature, std::optional<Location> location);

} // namespace kernlens
