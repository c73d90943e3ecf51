// The conversation with the probe: one method for each kind of event.
#include "ScriptCheck.h"

#include "PausedScript.h"
#include "ScriptStop.h"
#include "kernlens/Check/IrAnalysis.h"
#include "kernlens/Fix/Resolve.h"
#include "kernlens/Probe/Decode.h"
#include "kernlens/Project/Package.h"
#include "kernlens/Support/Files.h"
#include "kernlens/Support/ScriptOutline.h"
#include "kernlens/Support/Text.h"

#include <nlohmann/json.hpp>

#include <format>
#include <set>

namespace kernlens {
namespace {

using Json = nlohmann::json;
using Reply = std::vector<std::string>;

std::string absolutePath(const std::string &path) {
  return std::filesystem::absolute(path).lexically_normal();
}

/// "(1, 2, 1)", or nothing for the zeros that stand for no thread.
std::string coordinates(const Json &index) {
  const std::vector<long> values = index;
  return values.at(0) == 0 ? "" : std::format("({}, {}, {})", values[0], values[1], values[2]);
}

/// Makes the paths from debug information agree with those from the probe.
void respell(KernelEvidence &evidence) {
  const auto respellTrace = [](std::vector<Frame> &trace) {
    for (Frame &frame : trace) {
      const bool absolute = frame.file.starts_with('/');
      const std::string shown = sourcePath(frame.file);
      frame.user = frame.user && absolute && shown == displayPath(frame.file);
      frame.file = shown;
    }
  };
  for (Cascade &cascade : evidence.cascades)
    for (Symptom &symptom : cascade.symptoms)
      respellTrace(symptom.trace);
  for (Hazard &hazard : evidence.hazards)
    respellTrace(hazard.trace);
}

class ScriptCheck {
public:
  ScriptCheck(const CheckOptions &options, Probe &probe, ScriptObserver &observer)
      : options(options), probe(probe), observer(observer) {}

  Report run(const ScriptInput &script) {
    const Julia &julia = probe.options().julia;
    input = {.path = displayPath(script.path),
             .runtime = probe.options().runtime,
             .julia = julia.version};
    input.files = script.files;
    input.files.insert(input.files.begin(), input.path);
    if (!julia.tested())
      remark("untested-julia", Severity::Warning, "",
             std::format("kernlens is tested with Julia 1.10 and 1.12, not {}", julia.version),
             std::nullopt);
    try {
      converse(script.path, script.text);
    } catch (const Error &error) {
      stop({error.what(), error.location});
    }
    if (report.kernels.empty() && faults.all().empty() && !input.stopped)
      warnOfUnreachedLaunch();
    Workspace workspace(report.sources, input.files,
                        [this](const std::string &source) { return parse(source); });
    for (Fault &fault : std::move(faults).take()) {
      summariseSymptoms(fault.diagnostic);
      report.diagnostics.push_back(resolve(std::move(fault), workspace));
    }
    input.complete = ended && !input.stopped;
    report.inputs.push_back(std::move(input));
    return std::move(report);
  }

private:
  void converse(const std::string &path, const std::string &text) {
    probe.awaitReady();
    probe.limit(options.timeout, options.cancelled);
    probe.forwardOutput(options.scriptOutput);
    std::map<std::string, std::string> buffers = {{absolutePath(path), text}};
    for (const auto &[name, content] : options.buffers)
      buffers.emplace(absolutePath(name), content);
    for (const auto &[name, content] : buffers) {
      report.sources.set(name, content);
      probe.ask({"buffer", name, content});
    }
    if (input.runtime == "project")
      if (const ProbeMessage problem = probe.ask({"prepare", options.arch});
          !problem.body->is_null())
        throw Error(problem.body->get<std::string>());
    Reply reply = {absolutePath(path)};
    do
      reply = handle(probe.resume(reply));
    while (!ended || declaring);
    if (input.runtime == "project")
      noteCuda(*probe.ask({"cuda"}).body);
    observer.finished(probe);
  }

  void warnOfUnreachedLaunch() {
    for (const std::string &path : input.files)
      if (const SourceFile *file = report.sources.find(path))
        if (const auto offset = outlineScript(path, file->bytes()).firstLauncher)
          return remark("nothing-checked", Severity::Warning, "",
                        "the script ended without launching a kernel, so none was checked",
                        file->locationOf(*offset));
  }

  void noteCuda(const Json &cuda) {
    if (cuda.is_null())
      return;
    input.cuda = cuda.at("version");
    if (cuda.at("driver"))
      return;
    if (declarations.empty())
      return stop(driverlessStop());
    remark("skipped-launch", Severity::Note, "",
           "CUDA.jl has no driver or device here, so only the declared kernels were checked",
           std::nullopt);
  }

  Reply handle(ProbeMessage message) {
    const Json &event = *message.body;
    const std::string name = event.at("event");
    PausedScript script(probe, report.sources, name == "scalar_indexing");
    refusalExplained &= name == "survived";
    if (name == "kernel")
      return {judge(decodeKernel(event), std::move(message.payload), script) ? "valid" : "invalid"};
    if (name == "launch")
      return {launchMode(event.at("kernel"), script)};
    if (name == "end" || name == "declared")
      return name == "end" ? finish(event.at("stop")) : declared(event.at("problem"));
    if (name == "compiling")
      pending = addKernel(event.at("name"), event.at("signature"));
    else if (name == "unfinished")
      unfinished(event, script);
    else if (name == "fault")
      deviceFault(event, script);
    else if (name == "refusal")
      refusal(decodeKernel(event), decodeType(event.at("element")), script);
    else if (name == "scalar_indexing")
      add(diagnoseScalarIndexing(event.at("operation"), script), std::nullopt);
    else if (name == "survived")
      survived(event.at("stop"));
    else
      observer.event(message, probe);
    return {};
  }

  /// A kernel stays unchecked unless its analysis finishes.
  int addKernel(const std::string &name, const std::string &signature) {
    report.kernels.push_back({name, signature, KernelStatus::Unchecked});
    return static_cast<int>(report.kernels.size()) - 1;
  }

  std::optional<Inference> inferenceOf(const KernelFacts &facts) {
    return facts.root ? std::optional(inferenceFrom(probe, *facts.root)) : std::nullopt;
  }

  bool judge(KernelFacts facts, std::string bitcode, PausedScript &script) {
    const int index =
        pending ? *std::exchange(pending, std::nullopt) : addKernel(facts.name, facts.signature);
    std::optional<IrInput> ir;
    KernelEvidence evidence;
    std::string failure =
        facts.root || facts.generator || !facts.method ? facts.failure : "it has no Julia source";
    if (!bitcode.empty()) {
      ir = {.path = facts.name,
            .bytes = std::move(bitcode),
            .facts = std::move(facts.ir),
            .stage = facts.lowered ? IrStage::Lowered : IrStage::Unlowered,
            .target = options.target,
            .arch = options.arch};
      try {
        evidence = analyseIr(*ir).at(0);
        respell(evidence);
      } catch (const Error &error) {
        failure = error.what();
      }
    }

    std::optional<Inference> inference = inferenceOf(facts);
    Inference *frames = inference ? &*inference : nullptr;
    bool invalid = false, unchecked = !failure.empty();
    for (Fault &fault : diagnoseKernel(facts, evidence, frames, script, options.arch)) {
      unchecked |= !fault.unsupported.empty();
      invalid |= fault.unsupported.empty() && fault.diagnostic.severity == Severity::Error;
      add(std::move(fault), index);
    }
    if (!failure.empty() && !invalid)
      stop({std::format("`{}` could not be analysed: {}", facts.name, failure),
            userLocation(script.stack())});
    const KernelStatus status = invalid     ? KernelStatus::Invalid
                                : unchecked ? KernelStatus::Unchecked
                                            : KernelStatus::Valid;
    report.kernels[index].status = status;
    observer.kernel({index, status, facts, ir ? &*ir : nullptr, frames, probe});
    const int id = facts.id;
    kernels[id] = {index, std::move(facts)};
    return status == KernelStatus::Valid;
  }

  std::string launchMode(int id, PausedScript &script) {
    running = id;
    const int index = kernels.at(id).index;
    if (report.kernels[index].status != KernelStatus::Valid)
      return "skip";
    const std::string mode = observer.launchMode(index, options.run ? "run" : "skip");
    if (mode == "skip" && !stale)
      remark("skipped-launch", Severity::Note, "",
             "no launch was executed, so the script went on without its results",
             userLocation(script.stack()));
    return mode;
  }

  void unfinished(const Json &event, PausedScript &script) {
    stale = true;
    const std::string reason = event.at("reason"),
                      &name = kernels.at(event.at("kernel")).facts.name;
    if (event.at("status") == "skipped" && !reason.empty() && skipped.insert(name).second)
      remark("skipped-launch", Severity::Note, name,
             std::format("`{}` compiles, but was not run because {}", name, reason),
             userLocation(script.stack()));
  }

  void deviceFault(const Json &event, PausedScript &script) {
    const auto &[index, facts] = kernels.at(running);
    const DeviceFault seen{event.at("kind"), event.at("message"), coordinates(event.at("thread")),
                           coordinates(event.at("block")), decodeStack(event.at("trace"))};
    std::optional<Inference> inference = inferenceOf(facts);
    Fault fault = diagnoseDeviceFault(seen, facts, inference ? &*inference : nullptr, script);
    if (stale && fault.diagnostic.rule != "launch-configuration") {
      fault.diagnostic.severity = Severity::Note;
      fault.diagnostic.notes.emplace_back(
          "an earlier launch did not run, so this may come from its missing results");
    }
    add(std::move(fault), index);
  }

  void refusal(const KernelFacts &facts, const JuliaType &element, PausedScript &script) {
    std::optional<Inference> inference = inferenceOf(facts);
    Inference *frames = inference ? &*inference : nullptr;
    add(diagnoseRefusal(facts, element, frames, script), std::nullopt);
    refusalExplained = true;
    observer.refusal(facts, frames, probe);
  }

  void hostException(const Stop &thrown) {
    remark("host-exception", Severity::Note, "",
           thrown.message + ", after a launch that did not run", thrown.location);
  }

  void survived(const Json &reason) {
    stale = true;
    Stop why = describeStop(reason);
    if (reason.at("kind") != "refusal")
      return hostException(why);
    if (!std::exchange(refusalExplained, false))
      remark("refused-operation", Severity::Error, reason.dump(), reason.at("message"),
             why.location);
    stop(std::move(why));
  }

  Reply finish(const Json &reason) {
    ended = true;
    noteFiles();
    for (const std::string &call : options.kernels)
      declarations.push_back({call});
    std::ranges::move(declaredKernels(input.files, report.sources),
                      std::back_inserter(declarations));
    if (reason.is_null())
      return nextDeclaration();
    Stop why = describeStop(reason);
    if (stale && reason.at("kind") == "exception") {
      hostException(why);
      why.message = "the rest of the script was not checked: it needs the results of a launch that "
                    "did not run";
    }
    stop(std::move(why));
    return isFinalStop(reason) ? Reply() : nextDeclaration();
  }

  Reply declared(const Json &problem) {
    const auto &[call, location] = declarations[declarationsSent - 1];
    if (!problem.is_null())
      stop({std::format("cannot check `{}`: {}", call, problem.get<std::string>()), location});
    return nextDeclaration();
  }

  Reply nextDeclaration() {
    declaring = declarationsSent < declarations.size();
    if (!declaring)
      return {};
    const auto &[call, location] = declarations[declarationsSent++];
    return {call, location ? absolutePath(location->file) : "",
            std::to_string(location ? location->line : 0)};
  }

  void add(Fault fault, std::optional<int> kernel) {
    if (!fault.unsupported.empty())
      return stop((input.runtime == "project" ? unassignedStop : unsupportedStop)(
          ticked(fault.unsupported), fault.diagnostic.location));
    if (kernel)
      fault.diagnostic.kernels = {*kernel};
    if (!faults.add(std::move(fault)))
      return;
    // Parse now: if the script later hangs or crashes, this finding still gets its columns.
    noteFiles();
    for (const std::string &path : input.files)
      if (const SourceFile *file = report.sources.find(path))
        parse(file->bytes());
  }

  void remark(const std::string &rule, Severity severity, const std::string &subject,
              std::string message, std::optional<Location> location) {
    Fault fault;
    fault.diagnostic = {rule, severity, std::move(message), std::move(location)};
    fault.key = rule + ":" + subject;
    faults.add(std::move(fault));
  }

  /// The first reason to stop is the one that is reported.
  void stop(Stop reason) {
    if (!input.stopped)
      input.stopped = std::move(reason);
  }

  void noteFiles() {
    const ProbeMessage files = probe.ask({"files"});
    for (const Json &file : *files.body)
      if (const std::string path = displayPath(file); std::ranges::count(input.files, path) == 0)
        input.files.push_back(path);
  }

  const std::string &parse(const std::string &text) {
    auto known = trees.find(text);
    if (known == trees.end())
      known = trees.emplace(text, probe.ask({"syntax", text}).payload).first;
    return known->second;
  }

  struct Known {
    int index;
    KernelFacts facts;
  };

  const CheckOptions &options;
  Probe &probe;
  ScriptObserver &observer;
  Report report;
  Input input;
  FaultList faults;
  /// By the probe's id.
  std::map<int, Known> kernels;
  std::map<std::string, std::string> trees;
  std::set<std::string> skipped;
  std::optional<int> pending;
  int running = 0;
  std::vector<Declaration> declarations;
  std::size_t declarationsSent = 0;
  /// A launch did not run to its end, so later values may be wrong through no fault of the user's.
  bool stale = false;
  /// The last event was a refusal, so an exception that follows it is no second fault.
  bool refusalExplained = false;
  bool ended = false, declaring = false;
};

} // namespace

Report checkScript(const ScriptInput &script, const CheckOptions &options, Probe &probe,
                   ScriptObserver *observer) {
  ScriptObserver nobody;
  return ScriptCheck(options, probe, observer ? *observer : nobody).run(script);
}

} // namespace kernlens
