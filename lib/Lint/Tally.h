// Joins the reports of several inputs into one, under a policy.
#pragma once

#include "IgnoreComments.h"
#include "kernlens/Lint/Baseline.h"
#include "kernlens/Lint/Settings.h"

namespace kernlens {

class Tally {
public:
  /// Throws Error if the baseline cannot be read.
  explicit Tally(const Policy &policy);

  /// Adds an input's report, and gives the part of it that is neither suppressed nor a fault that
  /// an earlier input showed.
  Report add(Report report);
  /// Adds and gives the warnings about unused ignore comments, which only all inputs together tell.
  Report addUnusedIgnores();

  const Report &total() const { return sum; }

private:
  /// Sets the severity; false if the diagnostic is suppressed.
  bool admit(Diagnostic &found, const Report &report);

  using Identity = std::tuple<std::string, Location, std::string>;

  const Policy &policy;
  Baseline baseline;
  IgnoreComments comments;
  Report sum;
  /// The faults of earlier inputs, with their index in `sum` unless they were suppressed.
  std::map<Identity, std::optional<std::size_t>> seen;
};

} // namespace kernlens
