#pragma once

#include "kernlens/Analysis/Check.h"

#include <mutex>

namespace kernlens {

/// Checks on a probe that was started ahead of time and has loaded its packages. Each probe serves
/// one check, so a warm verdict cannot differ from a cold one. Any thread may use it.
class WarmChecker {
public:
  /// As checkInput. It leaves a probe standing by for the next check like this one.
  Report check(const std::string &path, const CheckOptions &options,
               ScriptObserver *observer = nullptr);

private:
  std::unique_ptr<Probe> take(const ProbeOptions &wanted);
  void startStandby(ProbeOptions options);

  std::mutex mutex;
  std::unique_ptr<Probe> standby;
  /// The state of the project whose packages it loaded.
  std::string standbyProject;
};

} // namespace kernlens
