// Which runtime judges a script. docs/project-runtime.md states the rule.
#pragma once

#include "ScriptCheck.h"
#include "kernlens/Project/Package.h"

namespace kernlens {

/// The script at `path`, with the package whose tests it is or belongs to. For a package's folder
/// it is the script that runs its tests, or else one that loads it. Its text is left to the caller,
/// unless it has no file.
ScriptInput scriptAt(const std::string &path, const CheckOptions &options);

/// Checks a script on the runtime that the options choose. With `auto`, a script that one runtime
/// cannot finish is given to the other, if the observer can start again.
Report checkWithRuntime(const ScriptInput &script, const CheckOptions &options,
                        ScriptObserver *observer, std::unique_ptr<Probe> standby);

} // namespace kernlens
