// Diagnoses the GPU errors in a pasted log, with no Julia.
#pragma once

#include "kernlens/Model/Report.h"

namespace kernlens {

/// Larger logs are refused.
constexpr std::size_t maxLogBytes = std::size_t{256} << 20;

/// Explains a file, or standard input for "-". Sources are looked for where the log says, below the
/// working directory, and beside the log. An unreadable log, or one with no GPU error, is a stopped
/// input.
Report explainLog(const std::string &path);

/// Explains the bytes of a log, which the report calls `name`. Reads no file.
Report explainText(std::string_view log, const std::string &name);

} // namespace kernlens
