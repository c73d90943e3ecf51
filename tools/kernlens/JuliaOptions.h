// The options of every command that runs a script. `options` must outlive the parser.
#pragma once

#include "Commands.h"
#include "kernlens/Analysis/CheckOptions.h"

namespace kernlens::cli {

/// Adds --julia, --julia-flag, --project, --runtime, --cuda, --timeout, --no-cpu-kernels,
/// --show-output and
/// --quiet, and sends progress to standard error.
void addJuliaOptions(CLI::App &parser, CheckOptions &options);

/// Adds those, and --kernel, --no-run, --arch and --target.
void addCheckOptions(CLI::App &parser, CheckOptions &options);

} // namespace kernlens::cli
