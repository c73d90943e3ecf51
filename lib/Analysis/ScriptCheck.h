#pragma once

#include "kernlens/Analysis/Check.h"

namespace kernlens {

/// Runs `text` as the script at `path` in a probe that has run nothing yet. Findings made before a
/// stop are kept.
Report checkScript(const std::string &path, const std::string &text, const CheckOptions &options,
                   Probe &probe, ScriptObserver *observer);

} // namespace kernlens
