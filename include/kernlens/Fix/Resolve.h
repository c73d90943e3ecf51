#pragma once

#include "kernlens/Fix/Workspace.h"
#include "kernlens/Model/Finding.h"

namespace kernlens {

/// The finding's diagnostic, with columns for its anchor and a fix for each remedy that fits the
/// source. If none fits, or the source cannot be parsed, the advice is the fix. Remedies that
/// follow a value from the launch use the diagnostic's `trace` and `launch`.
Diagnostic resolve(Finding finding, Workspace &workspace);

} // namespace kernlens
