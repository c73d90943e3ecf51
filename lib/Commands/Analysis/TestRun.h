// A package's tests: their environment, their progress and their failures.
#pragma once

#include "Gaps.h"
#include "ScriptCheck.h"

namespace kernlens {

class TestRun {
public:
  TestRun(const CheckOptions &options, Findings &findings, Gaps &gaps, WorkBudget &budget)
      : options(options), findings(findings), gaps(gaps), budget(budget) {}

  /// Sets up the environment, and the tests if `script` is those. Throws Error if the package
  /// cannot be loaded; stops instead if the other runtime might do it. True if the script can run.
  bool prepare(const ScriptInput &script);

  Reply handle(const event::TestSet &set, Script &script);
  Reply handle(const event::FailedTest &failed, Script &script);
  Reply handle(const event::OtherJulia &child, Script &script);
  /// A new kernel or test set: the time limit and the work budget start again.
  void noteProgress();
  /// After the script's end, and before what its gaps mean is settled.
  void conclude();
  /// Adds to a stop the command that installs the packages which the tests lacked.
  void adviseOnMissing();

private:
  void showProgress();

  const CheckOptions &options;
  Findings &findings;
  Gaps &gaps;
  WorkBudget &budget;
  std::string package, folder, file;
  std::vector<std::string> missing;
  /// The tests that failed after something was left out.
  std::vector<Location> unreliable;
  Deadline::Clock::time_point shown = Deadline::Clock::now();
};

} // namespace kernlens
