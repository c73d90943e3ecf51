// Host code reads or writes a device array one element at a time.
#include "Causes/Diagnose/Sentences.h"
#include "Causes/Explain/CpuLoops.h"
#include "Causes/Explain/Fallbacks.h"
#include "Matchers.h"

#include <set>

namespace kernlens::rules {
namespace {

using namespace explain;

constexpr RuleId self = RuleId::ScalarIndexing;

/// The variable on that line which is likeliest to hold the device array; empty if none is.
std::string arrayOnLine(Script &script, const std::optional<Location> &location) {
  std::vector<std::string> arrays;
  std::set<std::string> indexedUnknowns;
  for (const Variable &variable : script.variables()) {
    const bool indexed = !nameOnLine(script, location, {variable.name + "["}).empty();
    if (!variable.type.find(vocabulary::isGpuArray).empty()) {
      if (indexed)
        return variable.name;
      arrays.push_back(variable.name);
    } else if (indexed && !variable.name.empty() &&
               variable.type.precision == Precision::Abstract) {
      indexedUnknowns.insert(variable.name);
    }
  }
  return indexedUnknowns.size() == 1 ? *indexedUnknowns.begin()
                                     : nameOnLine(script, location, arrays);
}

Fault scalarIndexing(const std::string &operation, Script &script) {
  const std::vector<Frame> &stack = script.stack();
  const std::optional<Location> location = userLocation(stack);
  const std::string name = arrayOnLine(script, location);

  const auto user = std::ranges::find_if(stack, &Frame::user);
  const auto called = std::find_if(
      std::make_reverse_iterator(user == stack.end() ? stack.begin() : user), stack.rend(),
      [](const Frame &frame) { return frame.function != "macro expansion"; });
  const std::string callee = called == stack.rend() ? operation : called->function;
  const auto passesThrough = [&](auto test) { return std::any_of(stack.begin(), user, test); };
  // Julia gives the body of a generator no file.
  const bool direct =
      among(callee, {"getindex", "setindex!", "iterate"}) || passesThrough([](const Frame &frame) {
        return frame.function == "closure" && frame.file == "none";
      });
  // These may be iterating for a comprehension or a generator of the user's.
  const bool generates = passesThrough([](const Frame &frame) {
    return frame.function == "_foldl_impl" ||
           (frame.function == "iterate" && frame.file.ends_with("generator.jl"));
  });
  const std::string array = name.empty() ? "a CuArray" : "the CuArray " + ticked(name);
  const std::string verb = operation == "setindex!" ? " writes " : " reads ";

  Fault fault;
  fault.diagnostic = under(
      self, {.message = (direct ? "the host" : ticked(callee) + ", which has no GPU method,") +
                        verb + array + " one element at a time, which CUDA.jl refuses",
             .location = location,
             .trace = stack,
             .subject = direct ? name : callee});
  // One loop is one fault, however many of its lines index the array.
  const bool inFunction = user != stack.end() && user->function != "top-level scope";
  const bool byLine = location && !inFunction && callee != "iterate";
  fault.key = keyOf(self, (byLine     ? placeText(*location)
                           : location ? user->file + ":" + user->function
                                      : ""));
  fault.anchor =
      name.empty() ? Anchor{Anchor::Kind::Call, callee} : Anchor{Anchor::Kind::Name, name};
  if (location && (direct || generates || among(callee, {"first", "last", "only"})))
    suggest(fault, remedy::AllowScalar{*location, name});
  fault.advice = "use a broadcast, `map` or a kernel; or copy it to the host with " +
                 ticked("Array(" + (name.empty() ? "x" : name) + ")") +
                 "; `CUDA.@allowscalar` permits a single access";
  // A portable kernel's code has this prefix, and on the host its stack ends there.
  if (user != stack.end() && stack.back().user && stack.back().function.starts_with("gpu_")) {
    fault.remedies.clear();
    fault.diagnostic.message = "a kernel on `CPU()` indexes " + array + ", which CUDA.jl refuses";
    fault.advice = "launch it on the array's own back end, " +
                   ticked("get_backend(" + (name.empty() ? "x" : name) + ")");
  }
  return withFinalSubject(std::move(fault), script);
}

LogMatch loggedError(const LoggedError &error) {
  if (error.kind != ErrorKind::ScalarIndexing && error.kind != ErrorKind::ScalarWarning)
    return std::nullopt;
  const std::vector<Frame> trace = hostTraceOf(error);
  const StringRef entry =
      trace.empty() || trace.front().user ? "" : plainName(trace.front().function);
  const bool direct = entry.empty() || isListed(entry, "getindex setindex! iterate");
  Reading reading{self, direct ? "" : citedName(entry),
                  (direct ? "host code" : cited(entry)) +
                      " reads or writes a GPU array one element at a time",
                  adviseOnOwnAccess(entry, error)};
  if (!direct || trace.empty())
    explainFallback(reading, error);
  else
    explainByLoop(reading, error);
  return reading;
}

} // namespace

template <>
Matchers matchersOf<self>() {
  return {.loggedError = loggedError};
}

} // namespace kernlens::rules

kernlens::Fault kernlens::diagnoseScalarIndexing(const std::string &operation, Script &script) {
  return rules::scalarIndexing(operation, script);
}
