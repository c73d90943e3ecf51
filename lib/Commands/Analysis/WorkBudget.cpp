#include "WorkBudget.h"

#include "Device/Simulator/Budget.h"
#include "kernlens/Support/Error.h"
#include "kernlens/Support/Installation.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <numeric>

namespace kernlens {
namespace {

constexpr Work oneLaunch{100e6, 2}, allLaunches{500e6, 10};
constexpr Work oneSample{25e6, 0.5}, allSamples{150e6, 3};
/// On values that were not computed, a larger launch shows no more than its edges do.
constexpr double mostStaleThreads = 1 << 16;

constexpr double gibibyte = 1 << 30;
constexpr double mostBytes = gibibyte / 2, allBytes = 6 * gibibyte;
constexpr double mostOperations = 4e10, allOperations = 2e11;

/// Seconds without a new kernel that a loop gets: at the least, while the run is exact, and while
/// it may hide a kernel.
constexpr double leastPatience = 0.2, exactPatience = 5, hidingPatience = 6;
/// Even a loop that cannot finish runs this long on exact values, in which a fault may show.
constexpr double exactTrial = 1;
/// After this long a script's loops get the least patience, unless they may hide a kernel.
constexpr double patientScriptSeconds = 25;

/// A test's loop gets this long, unless it ends soon. One with few iterations left may go through
/// sizes or dimensions.
constexpr double testPatience = 0.5;
constexpr long fewIterations = 12;
constexpr double quietTestSeconds = 60;
/// Enough for a few such loops, so that a test is left before it goes on with wrong values.
constexpr Work quietTestLaunches{2e9, 40};

double product(const std::vector<long> &extents) {
  return std::accumulate(extents.begin(), extents.end(), 1.0, std::multiplies());
}

} // namespace

std::vector<long> edgeBlocks(const std::vector<long> &shape) {
  constexpr std::size_t mostDimensionsInFull = 3;
  std::vector<long> ranks = {0};
  long stride = 1;
  for (std::size_t axis = 0; axis < shape.size(); stride *= shape[axis++]) {
    const long last = shape[axis] - 1;
    std::vector<long> places = {last, 0}, wider;
    if (axis < mostDimensionsInFull)
      places.insert(places.end(), {std::max(last - 1, 0L), last / 2});
    for (auto place = places.begin(); place != places.end(); ++place)
      if (std::find(places.begin(), place, *place) == place)
        for (const long rank : ranks)
          wider.push_back(rank + (*place * stride));
    ranks = std::move(wider);
  }
  // The two far corners come first, since the allowance may not reach the rest.
  if (const auto origin = std::ranges::find(ranks, 0); origin != ranks.begin())
    std::rotate(ranks.begin() + 1, origin, origin + 1);
  return ranks;
}

WorkBudget WorkBudget::fromEnvironment() {
  constexpr double largestScale = 1e6;
  double scale = 1;
  if (const auto text = environmentVariable("KERNLENS_WORK_BUDGET");
      text && !text->empty() &&
      !(llvm::to_float(*text, scale) && scale > 0 && scale <= largestScale))
    throw Error("KERNLENS_WORK_BUDGET is not a number above 0 and at most 1000000");
  return WorkBudget(scale);
}

void WorkBudget::renew() {
  wholeRuns = samples = {};
  bytesMoved = operationsDone = 0;
  start = std::chrono::steady_clock::now();
}

double WorkBudget::scriptSeconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / scale;
}

bool WorkBudget::abandons() const { return forTests && scriptSeconds() > quietTestSeconds; }

void WorkBudget::charge(Work done) {
  Work &account = sampling ? samples : wholeRuns;
  account.steps += done.steps / scale;
  account.seconds += done.seconds / scale;
}

Allowance WorkBudget::whole() {
  sampling = false;
  return {{scale * oneLaunch.steps, scale * oneLaunch.seconds}};
}

Allowance WorkBudget::sample(const LaunchShape &launch) {
  sampling = true;
  Allowance allowance{{scale * oneSample.steps, scale * oneSample.seconds},
                      edgeBlocks(launch.blocks)};
  if (static_cast<double>(allowance.blocks.size()) == product(launch.blocks))
    allowance.blocks.clear();
  return allowance;
}

std::optional<Allowance> WorkBudget::plan(const LaunchShape &launch, bool stale) {
  const bool isNew = seen.insert(launch).second;
  const double threads = product(launch.blocks) * product(launch.threads);
  const bool fits =
      threads * sim::threadSteps <= scale * oneLaunch.steps && !tooLarge.contains(launch);
  const Work &all = forTests ? quietTestLaunches : allLaunches;
  const bool affordable = wholeRuns.steps < all.steps && wholeRuns.seconds < all.seconds;
  if (fits && affordable && (!stale || threads <= scale * mostStaleThreads))
    return whole();
  if (isNew || (samples.steps < allSamples.steps && samples.seconds < allSamples.seconds))
    return sample(launch);
  return std::nullopt;
}

std::optional<Allowance> WorkBudget::replan(const LaunchShape &launch) {
  tooLarge.insert(launch);
  if (sampling || product(launch.blocks) == 1)
    return std::nullopt;
  Allowance allowance = sample(launch);
  allowance.blocks = edgeBlocks(launch.blocks);
  return allowance;
}

bool WorkBudget::leaves(const QuietLoop &loop) const {
  const double spent = loop.seconds / scale;
  const double needed = spent * static_cast<double>(loop.remaining.value_or(0)) /
                        static_cast<double>(loop.iterations);
  if (forTests && !loop.hidesKernel) {
    const bool isLong = loop.remaining > fewIterations && spent + needed > hidingPatience;
    return spent >= (isLong ? testPatience : hidingPatience);
  }
  const bool exact = loop.exact && scriptSeconds() < patientScriptSeconds;
  const double patience = loop.hidesKernel ? hidingPatience : exact ? exactPatience : leastPatience;
  if (!loop.remaining)
    return spent >= patience;
  if (*loop.remaining <= 1 || spent + needed <= patience)
    return false;
  return loop.hidesKernel ? spent >= patience : !exact || spent >= exactTrial;
}

bool WorkBudget::computes(double bytes, double operations) {
  bytes /= scale;
  operations /= scale;
  if (bytes > mostBytes || operations > mostOperations || bytesMoved + bytes > allBytes ||
      operationsDone + operations > allOperations)
    return false;
  bytesMoved += bytes;
  operationsDone += operations;
  return true;
}

} // namespace kernlens
