// Kernels that a macro makes. Julia gives their code the lines of the macro's definition, and the
// user knows them by the line that calls it.
#pragma once

#include "Findings.h"

namespace kernlens {

struct MacroUse {
  /// With its "@".
  std::string name;
  Location line;
};

/// The call of the macro that made this kernel, if one did. The probe is paused at its compilation.
std::optional<MacroUse> macroBehind(const KernelFacts &kernel, Findings &findings, Script &script);

/// Moves a fault from the macro's definition to its call, unless the definition has what it is
/// about.
void moveToUse(Fault &fault, const MacroUse &use, Findings &findings, Script &script);

} // namespace kernlens
