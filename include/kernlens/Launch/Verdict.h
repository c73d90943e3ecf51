// Whether a launch came out right. The driver's success proves nothing: a Julia thread that throws
// just exits.
#pragma once

#include "kernlens/Bundle/Compare.h"
#include "kernlens/Launch/Launcher.h"

namespace kernlens {

enum class LaunchStatus {
  /// Every result agrees with the reference.
  Confirmed,
  /// Results differ, in a kernel whose results depend on random numbers or the order of threads.
  Varies,
  /// It ended without a fault, and no reference was asked for.
  Ran,
  /// It ended without a fault, but the CPU run that was to be the reference did not finish.
  Unconfirmed,
  Mismatch,
  Exception,
  /// The GPU stopped it, or it wrote outside its buffers, or it faulted on the CPU.
  Fault,
  Timeout,
  /// It could not be run.
  Error,
};

/// As in "confirmed".
std::string_view statusName(LaunchStatus status);

struct DeviceException {
  ThrowSite site;
  /// Indices from 1, as `threadIdx()` and `blockIdx()` give them; zeros if unknown.
  Bundle::Extent thread{}, block{};

  /// The innermost place in the user's code, or else in any.
  std::optional<Location> location() const;
};

struct LaunchResult {
  std::string kernel;
  /// An index into Report::inputs.
  std::size_t input = 0;
  std::optional<Location> launch;
  Bundle::Extent blocks{}, threads{};

  LaunchStatus status = LaunchStatus::Error;
  /// Why it has that status; empty for Confirmed and Ran.
  std::string message;
  std::vector<Comparison> comparisons;
  std::optional<DeviceException> exception;
  /// What the kernel printed.
  std::string output;
  std::optional<KernelUsage> usage;
  std::optional<double> milliseconds;
  /// For Mismatch, Exception and Fault.
  std::optional<Diagnostic> diagnostic;
};

LaunchResult judgeLaunch(const Bundle &bundle, const Execution &execution,
                         const Tolerance &tolerance);

} // namespace kernlens
