// `check --watch`.
#pragma once

#include "kernlens/Lint/Lint.h"

namespace kernlens {

/// Lints, and lints again whenever an input, a file that it loaded, the settings or the baseline
/// change. Only the inputs that a change concerns are checked again, and a check that a change
/// overtakes is abandoned. Returns when `show` gives false. `loadSettings` may throw Error, which
/// ends the watch the first time and is shown later.
void watch(const std::function<Settings()> &loadSettings, const LintHooks &hooks,
           const std::function<bool(const Report &)> &show);

} // namespace kernlens
