#include "Trials.h"

#include "Core/Model/RuleId.h"
#include "kernlens/Support/Text.h"

#include <algorithm>
#include <array>
#include <functional>

namespace kernlens {
namespace {

std::string_view functionOf(const Diagnostic &found) {
  const auto frame = std::ranges::find_if(found.trace, &Frame::user);
  return frame == found.trace.end() ? std::string_view() : frame->function;
}

std::string_view lineOf(const Stop &stop, const Report &report) {
  const SourceFile *file = stop.location ? report.sources.find(stop.location->file) : nullptr;
  return file ? trimmed(file->line(stop.location->line)) : "";
}

/// An edit may move the line of a stop, or change it, but hardly both.
bool sameStop(const Stop &before, const Report &base, const Stop &after, const Report &trial) {
  if (before.kind != after.kind || before.subject != after.subject)
    return false;
  const auto number = [](const Stop &stop) { return stop.location ? stop.location->line : 0; };
  return before.kind == Stop::Kind::JuliaLost || number(before) == number(after) ||
         lineOf(before, base) == lineOf(after, trial);
}

template <typename Test>
bool eraseFirst(std::vector<Diagnostic> &errors, Test test) {
  const auto found = std::ranges::find_if(errors, test);
  if (found == errors.end())
    return false;
  errors.erase(found);
  return true;
}

} // namespace

/// Not by their places, because edits move lines. A library's client may set no subject.
bool sameError(const Diagnostic &a, const Diagnostic &b) {
  return a.rule == b.rule && a.subject.value_or(a.message) == b.subject.value_or(b.message) &&
         functionOf(a) == functionOf(b);
}

std::vector<Stop> stopsOf(const Report &report) {
  std::vector<Stop> stops;
  for (const Input &input : report.inputs) {
    if (input.stopped)
      stops.push_back(*input.stopped);
    stops.insert(stops.end(), input.laterStops.begin(), input.laterStops.end());
  }
  return stops;
}

std::vector<Diagnostic> errorsOf(const Report &report) {
  std::vector<Diagnostic> errors = report.diagnostics;
  std::erase_if(errors, [](const Diagnostic &d) { return d.severity != Severity::Error; });
  return errors;
}

std::vector<Diagnostic> newErrors(const Report &report, std::vector<Diagnostic> known) {
  std::vector<Diagnostic> errors = errorsOf(report);
  std::erase_if(errors, [&](const Diagnostic &error) {
    return eraseFirst(known, [&](const Diagnostic &old) { return sameError(old, error); });
  });
  std::erase_if(errors, [&](const Diagnostic &error) {
    return eraseFirst(known, [&](const Diagnostic &old) { return old.rule == error.rule; });
  });
  return errors;
}

std::string lostGround(const Report &base, const Report &trial) {
  const std::vector<Stop> before = stopsOf(base);
  for (const Stop &stop : stopsOf(trial))
    if (std::ranges::none_of(before,
                             [&](const Stop &old) { return sameStop(old, base, stop, trial); }))
      return "the script then stops: " + stop.message;
  const auto unchecked = [](const Report &report) {
    return std::ranges::count(report.kernels, KernelStatus::Unchecked, &Kernel::status);
  };
  if (unchecked(trial) > unchecked(base))
    return "a kernel then cannot be checked";
  if (trial.unreached.size() > base.unreached.size())
    return "a kernel then is never reached";
  if (trial.kernels.size() < base.kernels.size() &&
      !std::ranges::all_of(trial.inputs, &Input::complete))
    return "the script then ends sooner";
  return "";
}

std::string unprovedBy(const Report &trial, const Report &base, const Diagnostic &error,
                       const Fix &fix) {
  for (const int index : error.kernels) {
    const std::string &name = base.kernels.at(index).name;
    // An anonymous function's name is a number, which an edit may change.
    const auto judged = std::ranges::find_if(trial.kernels, [&](const Kernel &kernel) {
      return (kernel.name == name || name.starts_with('#')) &&
             kernel.status != KernelStatus::Unchecked;
    });
    if (judged == trial.kernels.end())
      return ticked(name) + " then is not judged";
    if (fix.mayAllocate && judged->status != KernelStatus::Valid)
      return "until " + ticked(name) + " compiles, nothing shows that this allocates no memory";
  }
  const auto allocations = [](const Report &report) {
    return std::ranges::count_if(report.diagnostics,
                                 std::bind_front(isUnder, RuleId::HeapAllocation));
  };
  return fix.mayAllocate && allocations(trial) > allocations(base)
             ? "each thread then allocates on the device's heap"
             : "";
}

bool restsOnScopes(const Diagnostic &error) {
  using enum RuleId;
  constexpr std::array rules = {NonconstGlobal, UndefinedName,  MissingField,
                                ReturnsValue,   GeneratorError, ScalarIndexing};
  return std::ranges::any_of(rules, [&](RuleId rule) { return isUnder(rule, error); });
}

bool hasNoResults(const Diagnostic &error) {
  using enum RuleId;
  constexpr std::array rules = {UndefinedName, MissingField, GeneratorError, NoMethod,
                                AlwaysThrows};
  return std::ranges::any_of(rules, [&](RuleId rule) { return isUnder(rule, error); });
}

bool leavesUsesUntried(const Report &trial, const Diagnostic &error) {
  const auto endsEarly = [](const Input &input) { return input.stopped && !input.complete; };
  return std::ranges::any_of(trial.inputs, endsEarly) && !restsOnScopes(error);
}

std::vector<Diagnostic> without(std::vector<Diagnostic> errors, const Diagnostic &error) {
  eraseFirst(errors, [&](const Diagnostic &other) { return sameError(other, error); });
  return errors;
}

} // namespace kernlens
