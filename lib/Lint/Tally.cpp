#include "Tally.h"

#include "kernlens/Support/Paths.h"

#include <algorithm>
#include <utility>

namespace kernlens {

Tally::Tally(const Policy &policy)
    : policy(policy), baseline(policy.baseline.empty() ? Baseline() : Baseline(policy.baseline)) {}

bool Tally::admit(Diagnostic &found, const Report &report) {
  if (comments.silence(found, report.sources))
    return false;
  if (const auto level = policy.levels.find(found.rule); level != policy.levels.end()) {
    if (!level->second)
      return false;
    found.severity = *level->second;
  }
  if (policy.warningsAsErrors && found.severity == Severity::Warning)
    found.severity = Severity::Error;
  return found.severity == Severity::Note || !baseline.claim(found, report);
}

Report Tally::add(Report report) {
  decltype(seen) fresh;
  for (Diagnostic &found : std::exchange(report.diagnostics, {})) {
    // With no place in a source, only the input tells one kernel's fault from another's.
    const Location fallback{found.kernels.empty() ? "" : report.inputs.at(0).path};
    Location place = found.location.value_or(found.launch.value_or(fallback));
    place.file = realPath(place.file);
    const Identity identity{found.rule, place, found.message};

    if (const auto earlier = seen.find(identity); earlier != seen.end()) {
      if (earlier->second)
        for (const int kernel : found.kernels)
          sum.diagnostics[*earlier->second].kernels.push_back(kernel +
                                                              static_cast<int>(sum.kernels.size()));
    } else if (admit(found, report)) {
      fresh.emplace(identity, sum.diagnostics.size() + report.diagnostics.size());
      report.diagnostics.push_back(std::move(found));
    } else {
      fresh.emplace(identity, std::nullopt);
      ++report.suppressed;
    }
  }
  seen.merge(fresh);
  sum.append(report);
  return report;
}

Report Tally::addUnusedIgnores() {
  // An input that stopped may not have reached the fault that a comment is there for.
  std::set<std::string> skipped;
  for (const Input &input : sum.inputs)
    if (input.stopped)
      for (const std::string &file : input.files)
        skipped.insert(realPath(file));

  Report warnings{.sources = sum.sources};
  for (const Input &input : sum.inputs)
    for (const std::string &file : input.files)
      if (skipped.insert(realPath(file)).second)
        std::ranges::move(comments.unused(file, warnings.sources),
                          std::back_inserter(warnings.diagnostics));
  return add(std::move(warnings));
}

} // namespace kernlens
