#pragma once

#include "kernlens/Model/Report.h"

namespace kernlens {

/// Identifies a diagnostic within its file by its rule, its subject, its function and the text of
/// its line, so it survives moved lines, new indentation and a reworded message. Equal lines in one
/// function share it. Baselines store it: changing it needs a new version of their format.
std::string fingerprint(const Diagnostic &found, const Report &report);

} // namespace kernlens
