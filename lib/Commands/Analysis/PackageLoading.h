// The imports of installed packages: the time that they take, and why one failed.
#pragma once

#include "Gaps.h"
#include "kernlens/Analysis/CheckOptions.h"

namespace kernlens {

class PackageLoading {
public:
  PackageLoading(const CheckOptions &options, Findings &findings, WorkBudget &budget)
      : options(options), findings(findings), budget(budget) {}

  Reply handle(const event::Loading &loading, Script &script);
  Reply handle(const event::Loaded &loaded, Script &script);
  Reply handle(const event::FailedExtension &failed, Script &script);

  /// What the script would do next could be blamed for the want of something that did not load.
  bool halted() const { return isHalted; }

private:
  /// `what` did not load. `thrown` is the exception, as Julia prints it.
  Stop failure(const std::string &what, const std::string &thrown, std::optional<Location> import);

  const CheckOptions &options;
  Findings &findings;
  WorkBudget &budget;
  Deadline::Clock::time_point start;
  bool isHalted = false;
};

} // namespace kernlens
