// What a script's check has found so far, shared by the parts that handle its events.
#pragma once

#include "Core/Support/Vendors.h"
#include "HostCode.h"
#include "Julia/Runtimes/Runtimes.h"
#include "kernlens/Diagnose/Diagnose.h"
#include "kernlens/Model/Report.h"
#include "kernlens/Probe/Probe.h"
#include "kernlens/Project/Package.h"

namespace kernlens {

using Reply = std::vector<std::string>;

class Findings {
public:
  explicit Findings(Probe &probe) : probe(probe), runtime(runtimeNamed(probe.options().runtime)) {}

  /// `kernel` is an index into the report's kernels.
  void add(Fault fault, std::optional<int> kernel);
  /// Adds a finding about the check itself, once for each `key`.
  void remark(Diagnostic found, const std::string &key = "", std::string advice = "");
  /// The first reason to stop is the one that is reported.
  void stop(Stop reason);
  /// Stops because what was left out could hide or decide a kernel.
  void undecided(std::string message, std::optional<Location> location);

  /// Launches run on the simulator, and not on a GPU.
  bool simulates() const { return runtime.standsIn() || input.virtualDriver; }

  /// Brings the input's files up to date.
  void noteFiles();
  /// The script's files that were loaded so far. The probe must be paused.
  const HostCode &hostCode();
  /// Adds the package in `folder`, if there is one, to `packages`.
  void notePackage(const std::string &folder);
  /// The package whose `src` or `ext` has this file, or null.
  const Package *packageOf(const std::string &file) const;
  /// The script's code, or for a file of one of `packages` that package's.
  const HostCode &codeOf(const std::string &file);
  /// The probe's syntax tree of `text`.
  const std::string &parse(const std::string &text);

  Probe &probe;
  const Runtime &runtime;
  Report report;
  Input input;
  FaultList faults;
  /// The user's own packages, by their folders.
  std::map<std::string, Package> packages;
  /// The script is a package's tests.
  bool runsTests = false;
  /// The one whose package the script has last used, and in whose words faults are reported.
  const Vendor *vendor = &nvidia();

private:
  void addFile(HostCode &to, const std::string &path);

  std::map<std::string, std::string> trees;
  HostCode code;
  std::map<const Package *, HostCode> packageCode;
};

} // namespace kernlens
