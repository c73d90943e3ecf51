// How much of a script's work a check does. docs/real-scripts.md gives the limits.
#pragma once

#include <chrono>
#include <optional>
#include <set>
#include <vector>

namespace kernlens {

struct LaunchShape {
  /// The probe's id.
  int kernel = 0;
  /// The blocks, in as many dimensions as the kernel sees.
  std::vector<long> blocks;
  std::vector<long> threads;

  auto operator<=>(const LaunchShape &) const = default;
};

struct Work {
  double steps = 0, seconds = 0;
};

/// What the simulator may spend on a launch.
struct Allowance {
  Work limit;
  /// The blocks to run, counted from 0 through the grid; empty for all.
  std::vector<long> blocks;
};

/// The blocks where a missing guard shows: the first, the middle and the last two along each
/// dimension, in every combination. The very last comes first.
std::vector<long> edgeBlocks(const std::vector<long> &shape);

/// A loop on the host that has shown no new kernel for a while.
struct QuietLoop {
  double seconds = 0;
  long iterations = 1;
  /// None if the loop decides that as it goes.
  std::optional<long> remaining;
  /// It may lead to a kernel that has not been judged.
  bool hidesKernel = false;
  /// Every value so far was computed, so finishing the loop would keep the run whole.
  bool exact = true;
};

class WorkBudget {
public:
  /// `scale` multiplies every limit.
  explicit WorkBudget(double scale) : scale(scale) {}
  /// With the scale of KERNLENS_WORK_BUDGET. Throws Error if that is no such number.
  static WorkBudget fromEnvironment();

  /// The script is a package's tests, which repeat little and go on for long.
  void fitTests() { forTests = true; }
  /// Starts afresh, as the tests have come to something new.
  void renew();
  /// Takes time that went into loading packages off the script's clock.
  void discount(std::chrono::steady_clock::duration time) { start += time; }
  /// The tests have launched nothing new for so long that the statement may never end.
  bool abandons() const;

  /// Takes what the last allowance was used for.
  void charge(Work done);
  /// None to skip the launch. `stale`: it reads values that were not computed.
  std::optional<Allowance> plan(const LaunchShape &launch, bool stale);
  /// For a launch that is of no use in part.
  Allowance whole();
  /// What to try after a launch has used up its allowance.
  std::optional<Allowance> replan(const LaunchShape &launch);

  bool leaves(const QuietLoop &loop) const;
  /// A loop was left, so the launches that follow are not repeats, whatever their shapes.
  void forgetLaunches() { seen.clear(); }

  /// Whether to compute an operation on whole arrays.
  bool computes(double bytes, double operations);

private:
  Allowance sample(const LaunchShape &launch);

  double scriptSeconds() const;

  double scale;
  bool forTests = false;
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  Work wholeRuns, samples;
  bool sampling = false;
  double bytesMoved = 0, operationsDone = 0;
  std::set<LaunchShape> seen, tooLarge;
};

} // namespace kernlens
