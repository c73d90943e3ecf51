#include "Responsibility.h"

#include "Causes/Diagnose/Site.h"
#include "Core/Support/Format.h"
#include "Julia/Probe/Questions.h"

namespace kernlens {
namespace {

/// Whether a part that is not plain data is, or lies in, something of one of these types. What only
/// holds such parts together is looked through, since arrays change their types on the way.
bool comesFrom(const ArgumentPart &part, const std::vector<JuliaType> &given) {
  return part.kind != ArgumentPart::Kind::Bits &&
         (std::ranges::count(given, part.type.identity, &JuliaType::identity) > 0 ||
          std::ranges::any_of(part.parts,
                              [&](const auto &inner) { return comesFrom(inner, given); }));
}

bool isCallersArgument(const Fault &fault, const KernelFacts &kernel, const Package &package,
                       Probe &probe) {
  const Diagnostic &found = fault.diagnostic;
  if (found.location != found.launch ||
      std::ranges::count(found.symptoms, SymptomKind::InvalidArgument, &Symptom::kind) == 0)
    return false;
  const std::vector<JuliaType> given = ask::entryTypes(probe, package.folder);
  // These are about a struct's definition, whoever made the array in it.
  const bool aboutHolder =
      isUnder(RuleId::MissingAdapt, found) || isUnder(RuleId::AbstractField, found);
  return std::ranges::any_of(kernel.arguments, [&](const KernelArgument &argument) {
    return aboutHolder ? comesFrom({argument.kind, "", argument.type}, given)
                       : comesFrom(argument, given);
  });
}

} // namespace

void assignResponsibility(Fault &fault, const KernelFacts *kernel, Findings &findings,
                          Script &script) {
  Diagnostic &found = fault.diagnostic;
  if (findings.packages.empty() || !found.location || found.severity == Severity::Note)
    return;
  const Package *owner = findings.packageOf(found.location->file), *package = owner;
  std::optional<Location> call;
  for (const Frame &frame : script.stack()) {
    const Package *within = findings.packageOf(frame.file);
    package = package ? package : within;
    if (within && within == package)
      call.reset();
    else if (frame.user && !call)
      call = {frame.file, frame.line};
  }
  if (!package)
    return;
  const bool isArgument =
      owner && call && kernel && isCallersArgument(fault, *kernel, *package, findings.probe);
  found.responsibility = {package->name, !owner || isArgument, call};
  if (isArgument) {
    // An edit at the launch would change the package for every caller.
    fault.remedies.clear();
    fault.anchor = {};
    fault.key += ":" + placeText(*call);
    found.location = call;
  }
  if (found.responsibility->callers)
    found.notes.push_back(
        formatted("the fault is the caller's: {} only launches what it was given", package->name));
  else
    found.notes.push_back(formatted("the fault is in the package {}{}", package->name,
                                    call ? ", which is called at " + placeText(*call) : ""));
}

bool isExpected(const Fault &fault, Findings &findings, bool onGpu) {
  const Diagnostic &found = fault.diagnostic;
  return findings.runsTests && found.severity == Severity::Error && fault.unsupported.empty() &&
         ask::expectsFailure(findings.probe, onGpu);
}

void excuseIfExpected(Fault &fault, Findings &findings, bool onGpu) {
  if (!isExpected(fault, findings, onGpu))
    return;
  Diagnostic &found = fault.diagnostic;
  fault.key += ":expected";
  found.severity = Severity::Note;
  found.notes.emplace_back("the test that comes here is meant to fail");
}

} // namespace kernlens
