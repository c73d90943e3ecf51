#include "kernlens/Analysis/Check.h"

#include "ScriptCheck.h"
#include "kernlens/Check/IrAnalysis.h"
#include "kernlens/Diagnose/Diagnose.h"
#include "kernlens/Support/Files.h"

namespace fs = std::filesystem;

namespace kernlens {
namespace {

void checkModule(IrInput input, const CheckOptions &options, Report &report, FaultList &faults) {
  input.target = options.target;
  input.arch = options.arch;
  for (const KernelEvidence &evidence : analyseIr(input)) {
    for (Fault &fault : diagnoseIr(evidence)) {
      fault.diagnostic.kernels = {static_cast<int>(report.kernels.size())};
      faults.add(std::move(fault));
    }
    report.kernels.push_back(
        {evidence.name, evidence.signature,
         evidence.cascades.empty() ? KernelStatus::Valid : KernelStatus::Invalid});
  }
}

/// A module that cannot be read does not hide the findings in the others.
Report checkIr(const std::string &path, const std::vector<std::function<IrInput()>> &modules,
               const CheckOptions &options) {
  Report report;
  Input input{.path = displayPath(path)};
  FaultList faults;
  for (const auto &read : modules) {
    try {
      checkModule(read(), options, report, faults);
    } catch (const Error &error) {
      if (!input.stopped)
        input.stopped = Stop{error.what(), error.location};
    }
  }
  input.complete = !input.stopped;
  report.inputs.push_back(std::move(input));
  for (Fault &fault : std::move(faults).take()) {
    summariseSymptoms(fault.diagnostic);
    if (!fault.advice.empty())
      fault.diagnostic.fixes.push_back({fault.advice});
    report.diagnostics.push_back(std::move(fault.diagnostic));
  }
  return report;
}

std::string nearestProject(const std::string &script) {
  for (fs::path folder = fs::absolute(script).lexically_normal(); folder.has_relative_path();) {
    folder = folder.parent_path();
    std::error_code unreadable;
    if (fs::exists(folder / "Project.toml", unreadable) ||
        fs::exists(folder / "JuliaProject.toml", unreadable))
      return folder;
  }
  return "";
}

std::string textOf(const std::string &path, const CheckOptions &options) {
  for (const auto &[name, text] : options.buffers)
    if (displayPath(name) == displayPath(path))
      return text;
  return readFile(path);
}

Report checkAnyInput(const std::string &path, const CheckOptions &options, ScriptObserver *observer,
                     std::unique_ptr<Probe> standby) {
  if (isIrInput(path)) {
    std::vector<std::function<IrInput()>> modules;
    for (const std::string &file : fs::is_directory(path) ? dumpModules(path) : std::vector{path})
      modules.emplace_back([file] { return readIrFile(file); });
    return checkIr(path, modules, options);
  }
  std::string text = textOf(path, options);
  if (!path.ends_with(".jl") && looksLikeIr(text))
    return checkIr(path, {[&] { return IrInput{path, std::move(text)}; }}, options);
  if (path == "-" && text.empty())
    throw Error("standard input is empty");
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    throw Error(displayPath(path) +
                " is saved as UTF-16, which Julia cannot read; save it as UTF-8");

  const ProbeOptions wanted = probeOptionsFor(path, options);
  if (!standby || !standby->alive() || !standby->options().startsSameProbe(wanted))
    standby = std::make_unique<Probe>(wanted);
  return checkScript(path, text, options, *standby, observer);
}

} // namespace

ProbeOptions probeOptionsFor(const std::string &path, const CheckOptions &options) {
  if (!options.project.empty() && !fs::exists(options.project))
    throw Error("there is no Julia project at " + options.project);
  return {.julia = findJulia(options.julia),
          .juliaFlags = options.juliaFlags,
          .project = options.project.empty() ? nearestProject(path)
                                             : fs::absolute(options.project).string(),
          .progress = options.progress,
          .cancelled = options.cancelled};
}

bool isIrInput(const std::string &path) {
  std::error_code unreadable;
  if (fs::is_directory(path, unreadable))
    return !dumpModules(path).empty();
  return path.ends_with(".ll") || path.ends_with(".bc");
}

Report checkInput(const std::string &path, const CheckOptions &options, ScriptObserver *observer,
                  std::unique_ptr<Probe> standby) {
  try {
    return checkAnyInput(path, options, observer, std::move(standby));
  } catch (const Error &error) {
    return Report::stopped(displayPath(path), {error.what(), error.location});
  } catch (const std::exception &error) {
    return Report::stopped(displayPath(path), {error.what()});
  }
}

} // namespace kernlens
