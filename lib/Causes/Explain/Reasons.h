// Reads the parts of an InvalidIRError, in the wording of GPUCompiler 0.13 to 2.x.
#pragma once

#include "LoggedError.h"
#include "Printed.h"

namespace kernlens::explain {

/// The "f(T, U)" in what follows "compiling" or "GPU compilation of".
std::string parseSignature(StringRef text);

/// Reads what follows "Reason:".
Reason parseReason(StringRef text);

/// Gives each call of a summary a reason of its own.
std::vector<Reason> withoutSummaries(std::vector<Reason> reasons);

/// Reads an InvalidIRError that was shown field by field, as happens where `showerror` is out of
/// reach. Such frames name their files without folders.
void parseRawError(StringRef text, LoggedError &error);

} // namespace kernlens::explain
