// What `code_llvm`, `code_ptx` and their kin print under the built-in runtime.
#pragma once

#include "Julia/Probe/Events.h"
#include "kernlens/Analysis/CheckOptions.h"

namespace kernlens {

/// The code as kernlens compiles it, or a comment that says why there is none.
std::string reflectedText(event::Reflect request, const CheckOptions &options);

} // namespace kernlens
