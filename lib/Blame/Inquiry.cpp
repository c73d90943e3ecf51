#include "Inquiry.h"

#include "kernlens/Blame/Search.h"
#include "kernlens/Check/IrAnalysis.h"
#include "kernlens/Probe/Decode.h"
#include "kernlens/Probe/Probe.h"
#include "kernlens/Support/Text.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <format>

namespace kernlens {
namespace {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

constexpr auto progressInterval = std::chrono::seconds(2);

Words question(const std::string &name, const MethodSet &methods) {
  Words words = {name};
  for (const int method : methods)
    words.push_back(std::to_string(method));
  return words;
}

ForeignMethod decodeSuspect(const Json &suspect) {
  const Json &displaced = suspect.at("displaced");
  return {.method = decodeMethod(suspect.at("method")),
          .package = suspect.at("package"),
          .arguments = suspect.at("arguments"),
          .crowded = suspect.at("crowded"),
          .displaced = displaced.is_null() ? std::nullopt : std::optional(decodeMethod(displaced)),
          .overwrites = suspect.at("overwrites")};
}

class Inquiry {
public:
  Inquiry(Probe &probe, const std::string &name, bool needsElement, const CheckOptions &options)
      : probe(probe), name(name), needsElement(needsElement), options(options) {}

  Ruling run() {
    probe.ask({"inquire"});
    const Trial asItIs = attempt({"trial", "all"});
    if (asItIs.valid)
      return {.acquittal = std::format("compiled on its own, the code of {} passes the IR check "
                                       "with every method in place",
                                       ticked(name))};
    if (asItIs.candidates == 0)
      return {.acquittal = std::format("no call in {} can reach a method that another package "
                                       "added to a function",
                                       ticked(name))};
    say(std::format("{} is invalid; examining {}", ticked(name),
                    counted(candidates, "foreign method")));
    const std::optional<Partition> partition = findCulprits(runner);
    if (!partition)
      return {.acquittal = std::format("{} stays invalid with the {} that it can reach hidden",
                                       ticked(name), counted(candidates, "foreign method"))};
    return {.culprits = group(*partition)};
  }

private:
  /// The methods that crowd one call make one group. Any other culprit makes its own.
  std::vector<Culprits> group(const Partition &partition) {
    std::vector<Culprits> groups;
    std::vector<ForeignMethod> methods = describe(partition.culprits);
    for (std::size_t i = 0; i < methods.size(); ++i) {
      const ForeignMethod &next = methods[i];
      auto found = std::ranges::find_if(groups, [&](const Culprits &group) {
        const ForeignMethod &first = group.hidden.front();
        return first.crowded && next.crowded && first.method.name == next.method.name;
      });
      if (found == groups.end()) {
        const MethodSet others = findAccomplices(runner, partition.culprits[i], partition.harmless);
        found = groups.insert(groups.end(), {.accomplices = describe(others)});
      }
      found->hidden.push_back(std::move(methods[i]));
    }
    return groups;
  }

  std::vector<ForeignMethod> describe(const MethodSet &methods) {
    const ProbeMessage answer = probe.ask(question("suspects", methods));
    std::vector<ForeignMethod> described;
    for (const Json &suspect : *answer.body)
      described.push_back(decodeSuspect(suspect));
    return described;
  }

  Trial attempt(const Words &words) {
    // The time limit is the script's, so trials do not use it up.
    probe.limit(options.timeout, options.cancelled);
    ProbeMessage answer = probe.ask(words);
    candidates = answer.body->at("suspects");
    if (const auto same = answer.body->find("same"); same != answer.body->end())
      return {verdicts.at(same->get<std::size_t>()), candidates};
    verdicts.push_back(passes(*answer.body, std::move(answer.payload)));
    if (Deadline::Clock::now() - lastProgress > progressInterval && verdicts.size() > 1)
      say(std::format("{}: {} so far", ticked(name), counted(verdicts.size(), "trial")));
    return {verdicts.back(), candidates};
  }

  bool passes(const Json &trial, std::string bitcode) const {
    // Code that can only throw has valid IR, but hiding a method has then broken it, not mended it.
    const Precision precision = decodeType(trial.at("returns")).precision;
    if (precision == Precision::Never || (needsElement && precision != Precision::Concrete))
      return false;
    const IrInput ir{.path = name,
                     .bytes = std::move(bitcode),
                     .facts = decodeIrFacts(trial.at("ir")),
                     .stage = IrStage::Unlowered,
                     .arch = options.arch};
    return analyseIr(ir).at(0).cascades.empty();
  }

  void say(const std::string &line) {
    lastProgress = Deadline::Clock::now();
    if (options.progress)
      options.progress(line);
  }

  Probe &probe;
  const std::string &name;
  bool needsElement;
  const CheckOptions &options;
  TrialRunner runner = [this](const MethodSet &visible) {
    return attempt(question("trial", visible));
  };
  /// Of the trials that the probe compiled, in order.
  std::vector<bool> verdicts;
  int candidates = 0;
  Deadline::Clock::time_point lastProgress;
};

} // namespace

Ruling inquire(Probe &probe, const std::string &name, bool needsElement,
               const CheckOptions &options) {
  return Inquiry(probe, name, needsElement, options).run();
}

} // namespace kernlens
