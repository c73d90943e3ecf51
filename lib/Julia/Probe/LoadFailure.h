// Why a package did not load. Julia precompiles in other processes, which only print the reason.
#pragma once

#include "kernlens/Support/Location.h"

#include <optional>
#include <string_view>

namespace kernlens {

struct LoadFailure {
  std::string message;
  std::optional<Location> location;
};

/// `output` is the end of what Julia has printed, and `thrown` the exception of the import, if any.
LoadFailure readLoadFailure(std::string_view output, std::string_view thrown);

/// The last top-level statement that `output` names as running, as Julia does when it fails.
std::optional<Location> interruptedStatement(std::string_view output);

} // namespace kernlens
