#include "Cascades.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace kernlens::explain {
namespace {

using Place = std::pair<std::string_view, int>;

/// How likely a reason is to start a cascade, among those of one line.
enum class Rank { Root, NamedCall, Operation, Store, Bookkeeping };

struct Step {
  Reason *reason;
  Fault fault;
  Rank rank;
  /// The user's frames, the outermost first.
  std::vector<Place> path;
  /// The trace stops at a function with several callers. That was compiled for concrete arguments,
  /// so what goes wrong in it starts there.
  bool detached;
};

Rank rankOf(const Reason &reason) {
  const Symptom &symptom = reason.symptom;
  if (isBookkeeping(symptom))
    return Rank::Bookkeeping;
  if (isOneOf(symptom.callee, "convert setindex!"))
    return Rank::Store;
  const bool untyped = symptom.kind == SymptomKind::DynamicCall && reason.methodFile.empty();
  // These also take apart what a dynamic call returned.
  const bool unpacks =
      callsRuntime(symptom, "get_nth_field_checked f_getfield") && libraryFrames(symptom).empty();
  if (symptom.callee.empty() || unpacks || (untyped && isBaseFunction(symptom.callee)))
    return Rank::Operation;
  return untyped ? Rank::NamedCall : Rank::Root;
}

Step stepOf(Reason &reason) {
  const std::vector<Frame> &trace = reason.symptom.trace;
  Step step{&reason, faultOf(reason), rankOf(reason), {}, false};
  if (isMisplaced(reason.symptom))
    return step;
  for (const Frame &frame : trace | std::views::reverse)
    if (frame.user)
      step.path.emplace_back(frame.file, frame.line);
  step.detached = !step.path.empty() && trace.back().function == "multiple call sites";
  return step;
}

/// Earlier lines come first, and a call comes before the rest of the line that makes it.
template <class Path, class Projection = std::identity>
std::strong_ordering compareRuns(const Path &a, const Path &b, Projection project = {}) {
  const auto [left, right] = std::ranges::mismatch(a, b, {}, project, project);
  if (left == a.end() || right == b.end())
    return b.size() <=> a.size();
  return project(*left) <=> project(*right);
}

bool runsBefore(const Step &a, const Step &b) {
  const auto standing = [](const Step &step) {
    return std::tuple(step.rank == Rank::Bookkeeping, step.path.empty(), !step.detached);
  };
  const auto identity = [](const Reason &reason) {
    const Symptom &symptom = reason.symptom;
    return std::tie(symptom.reason, symptom.callee, reason.methodModule, reason.methodFile);
  };
  const auto place = [](const Frame &frame) {
    return std::tie(frame.file, frame.line, frame.function, frame.user);
  };
  std::strong_ordering order = standing(a) <=> standing(b);
  if (order == 0)
    order = compareRuns(a.path, b.path);
  if (order == 0)
    order = std::tie(a.fault, a.rank) <=> std::tie(b.fault, b.rank);
  if (order == 0)
    order = compareRuns(a.reason->symptom.trace | std::views::reverse,
                        b.reason->symptom.trace | std::views::reverse, place);
  return order == 0 ? identity(*a.reason) < identity(*b.reason) : order < 0;
}

/// Clears the faults that another accounts for, so that those left are independent roots.
void keepIndependentFaults(std::vector<Step> &steps) {
  std::map<Place, Fault> lines;
  for (const Step &step : steps) {
    if (!step.path.empty() && step.fault != Fault::None) {
      Fault &fault = lines.try_emplace(step.path.back(), step.fault).first->second;
      fault = std::min(fault, step.fault);
    }
  }
  const auto shows = [&](Fault fault) {
    return std::ranges::count(lines | std::views::values, fault) > 0;
  };
  const bool bignum = shows(Fault::Bignum), allocation = shows(Fault::Allocation);
  for (Step &step : steps) {
    if (!step.path.empty() && step.fault != Fault::None && step.fault != lines[step.path.back()])
      step.fault = Fault::None;
    // Away from the user's lines, strings and arrays are most often a library's error path.
    const bool telling = step.fault == Fault::Bignum || step.fault == Fault::Global ||
                         step.fault == Fault::TryCatch || step.fault == Fault::StaticAssertion ||
                         step.fault == Fault::UnsupportedType;
    if ((step.path.empty() && (!lines.empty() || !telling)) ||
        (step.fault == Fault::Allocation && bignum) || (step.fault == Fault::Blas && allocation))
      step.fault = Fault::None;
  }
}

/// Whether code after a fault works on values whose types may be unknown because of it.
bool mayLoseTypes(Fault fault) {
  return fault != Fault::Text && fault != Fault::HostCall && fault != Fault::UnsupportedType &&
         fault != Fault::StaticAssertion;
}

/// A dynamic call on a line that runs before any fault cannot follow from one, unless a loop
/// carries a lost type back to it.
bool startsOwnCascade(const std::vector<Step> &steps) {
  const auto hasFault = [](const Step &step) { return step.fault != Fault::None; };
  const auto faulty = std::ranges::find_if(steps, hasFault);
  if (faulty == steps.end())
    return true;
  const Step &first = steps.front();
  const auto [mine, theirs] = std::ranges::mismatch(first.path, faulty->path);
  return first.reason->symptom.kind == SymptomKind::DynamicCall && first.rank != Rank::Root &&
         mine != first.path.end() && theirs != faulty->path.end() &&
         std::ranges::none_of(
             steps, [&](const Step &step) { return hasFault(step) && mayLoseTypes(step.fault); });
}

/// Decides which cascade each step belongs to.
class Folder {
public:
  explicit Folder(const std::vector<Step> &steps) : owners(steps.size(), unowned) {
    if (startsOwnCascade(steps))
      owners.front() = addRoot(Fault::None, 0);
    for (std::size_t index = 0; index < steps.size(); ++index)
      if (steps[index].fault != Fault::None)
        claim(steps[index], index);
    const auto losing = std::ranges::find_if(roots, mayLoseTypes, &Root::fault);
    std::size_t latest = losing == roots.end() ? 0 : losing - roots.begin();
    for (std::size_t index = 0; index < steps.size(); ++index) {
      if (owners[index] == unowned)
        owners[index] = ownerOf(steps[index], latest);
      else if (mayLoseTypes(steps[index].fault))
        latest = owners[index];
    }
  }

  struct Root {
    Fault fault;
    std::size_t step;
  };
  std::vector<Root> roots;
  /// For each step, an index into `roots`.
  std::vector<std::size_t> owners;

private:
  static constexpr std::size_t unowned = -1;

  std::size_t addRoot(Fault fault, std::size_t step) {
    roots.push_back({fault, step});
    return roots.size() - 1;
  }

  /// Each global is a fault of its own, but one import brings in all of the device API.
  void claim(const Step &step, std::size_t index) {
    const StringRef callee = step.reason->symptom.callee;
    const bool named = step.fault == Fault::Global && !isDeviceApi(plainName(callee));
    const auto [entry, added] = byFault.try_emplace({step.fault, named ? callee : ""});
    if (added)
      entry->second = addRoot(step.fault, index);
    owners[index] = entry->second;
    if (!step.path.empty())
      byLine.try_emplace(step.path.back(), entry->second);
  }

  std::size_t ownerOf(const Step &step, std::size_t latest) const {
    if (!step.path.empty())
      if (const auto line = byLine.find(step.path.back()); line != byLine.end())
        return line->second;
    const Symptom &symptom = step.reason->symptom;
    if (symptom.kind == SymptomKind::DynamicCall && !buildsString(symptom))
      return latest;
    // What is left is the inside of the runtime, which printing and bignums drag in.
    for (const Fault fault : {Fault::Text, Fault::Bignum, Fault::Allocation, Fault::HostCall})
      if (const auto root = byFault.find({fault, ""}); root != byFault.end() && step.path.empty())
        return root->second;
    return latest;
  }

  std::map<std::pair<Fault, std::string_view>, std::size_t> byFault;
  std::map<Place, std::size_t> byLine;
};

} // namespace

std::vector<Cascade> foldReasons(std::vector<Reason> reasons) {
  if (reasons.empty())
    return {};
  std::vector<Step> steps;
  steps.reserve(reasons.size());
  std::ranges::transform(reasons, std::back_inserter(steps), stepOf);
  std::ranges::sort(steps, runsBefore);
  keepIndependentFaults(steps);
  const Folder folder(steps);

  std::vector<Cascade> cascades;
  for (const Folder::Root &root : folder.roots)
    cascades.emplace_back(Cascade{root.fault})
        .reasons.push_back(std::move(*steps[root.step].reason));
  for (std::size_t index = 0; index < steps.size(); ++index)
    if (const std::size_t owner = folder.owners[index]; folder.roots[owner].step != index)
      cascades[owner].reasons.push_back(std::move(*steps[index].reason));
  return cascades;
}

bool isDeviceApi(StringRef name) {
  return isOneOf(name, "CUDA threadIdx blockIdx blockDim gridDim warpsize laneid sync_threads "
                       "sync_warp CuStaticSharedArray CuDynamicSharedArray shfl_sync "
                       "shfl_up_sync shfl_down_sync shfl_xor_sync threadfence i32");
}

} // namespace kernlens::explain
