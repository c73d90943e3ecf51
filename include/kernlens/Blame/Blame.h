// Names the methods of other packages that break a script's kernels. docs/blame.md says which
// methods are suspected, and what a result proves.
#pragma once

#include "kernlens/Analysis/CheckOptions.h"
#include "kernlens/Model/Inference.h"
#include "kernlens/Model/Report.h"

namespace kernlens {

/// A method that extends another package's function, and applies to a call in a kernel.
struct ForeignMethod {
  JuliaMethod method;
  /// Its package; each top-level module of a script counts as one.
  std::string package;
  /// The types of that call's arguments.
  std::vector<std::string> arguments;
  /// The call has too many methods for inference to look at any.
  bool crowded = false;
  /// What would serve the call in its place.
  std::optional<JuliaMethod> displaced;
  /// The displaced method has the same signature.
  bool overwrites = false;
};

/// Methods that break kernels together.
struct Culprits {
  /// The kernels pass the IR check once these are hidden, with those of their other Culprits.
  std::vector<ForeignMethod> hidden;
  /// Methods without which the first of those does no harm.
  std::vector<ForeignMethod> accomplices;
  /// Into Report::kernels; empty for an array operation that was refused before it had a kernel.
  std::vector<int> kernels;
};

struct Blame {
  std::vector<Culprits> culprits;
  /// Has an error for each of `culprits`, and a note for each fault that no foreign method
  /// explains.
  Report report;
};

/// Checks a script as checkInput does, and looks for culprits wherever it finds a kernel invalid.
/// It never throws: what goes wrong is in Input::stopped.
Blame blame(const std::string &script, const CheckOptions &options);

} // namespace kernlens
