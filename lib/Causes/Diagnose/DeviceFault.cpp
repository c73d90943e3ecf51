// Places the fault of a running kernel in the script that launched it.
#include "Attribution.h"
#include "Core/Model/Subject.h"
#include "Flow.h"
#include "Incidents.h"
#include "Locate.h"
#include "Sentences.h"
#include "kernlens/Support/Error.h"

namespace kernlens {
namespace {

struct Kind {
  std::string_view name;
  RuleId rule;
  std::string_view advice;
};

constexpr Kind kinds[] = {
    {"out_of_bounds", RuleId::OutOfBounds, guardAdvice},
    {"divergent_barrier", RuleId::DivergentBarrier, barrierAdvice},
    {"early_exit", RuleId::DivergentBarrier, earlyExitAdvice},
    {"launch_configuration", RuleId::LaunchConfiguration,
     "use `launch_configuration` to choose the threads, and more blocks for the rest"},
    {"exception", RuleId::DeviceException, exceptionAdvice},
};

/// `thread` is empty if the fault names its threads itself, or is of the whole launch.
Fault placed(Fault fault, const std::string &thread, const Investigation &kernel) {
  Diagnostic &found = fault.diagnostic;
  found.launch = kernel.launch();
  if (!found.location) {
    found.location =
        found.launch || !kernel.facts.method ? found.launch : kernel.facts.method->location;
    fault.key = found.rule + ":" + (found.location ? placeText(*found.location) : "");
    fault.anchor = {};
  }
  if (Path path = locate(kernel, found.trace); !path.empty()) {
    const Site site{&kernel, std::move(path)};
    if (site.location() == found.location) {
      found.trace = kernel.trace(site.path);
      const bool thrown =
          isUnder(RuleId::DeviceException, found) || isUnder(RuleId::OutOfBounds, found);
      if (Explanation cause =
              thrown && throwsHere(site.call()) ? explainThrow(site) : Explanation{};
          cause.fault)
        fault = std::move(*cause.fault);
    }
  }
  if (!thread.empty())
    fault.diagnostic.notes.push_back("seen in " + thread + ", when " + ticked(kernel.facts.name) +
                                     " ran on the CPU");
  return withFinalSubject(std::move(fault), kernel.script);
}

} // namespace

Fault diagnoseDeviceFault(const DeviceFault &fault, const KernelFacts &facts, Inference *inference,
                          Script &script) {
  const Kind *kind = std::ranges::find(kinds, fault.kind, &Kind::name);
  if (kind == std::end(kinds))
    throw Error("there is no kind of fault " + ticked(fault.kind));
  Fault result = faultAt(kind->rule, fault.trace, firstQuoted(fault.message), fault.message);
  result.advice = kind->advice;
  if (kind->rule == RuleId::LaunchConfiguration && facts.writtenFor == "metal")
    result.advice = "use at most `kernel.pipeline.maxTotalThreadsPerThreadgroup` threads, and more "
                    "groups for the rest";
  if (fault.kind == "early_exit")
    result.diagnostic.severity = Severity::Warning;
  return placed(std::move(result),
                fault.thread.empty() ? "" : "thread " + fault.thread + " of block " + fault.block,
                {facts, inference, script});
}

Fault diagnoseIncident(const Incident &incident, const Surroundings &surroundings,
                       const KernelFacts &facts, Inference *inference, Script &script) {
  return placed(describeIncident(incident, surroundings), witnessOf(incident, surroundings),
                {facts, inference, script});
}

} // namespace kernlens
