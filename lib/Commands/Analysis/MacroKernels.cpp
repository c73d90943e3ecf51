#include "MacroKernels.h"

#include "Causes/Diagnose/Site.h"
#include "Core/Support/Format.h"
#include "Julia/Probe/Questions.h"
#include "kernlens/Support/Text.h"

namespace kernlens {
namespace {

using namespace syntax;

const Node *templateAt(Findings &findings, const Location &line) {
  return findings.codeOf(line.file).templateAt(line);
}

/// Macros that wrap a statement come first on its line, so the last one of the user's is taken.
std::string macroCalledAt(Findings &findings, const Location &line, const Location &definition) {
  std::set<std::string> defined;
  for (const Node *macro : findings.codeOf(definition.file).everywhere(ofKind(Macro)))
    defined.insert(macroName(*macro));
  std::string name;
  for (const Node *statement : findings.codeOf(line.file).statementsAt(line, false))
    for (const Node *call : statement->all(ofKind(MacroCall)))
      if (call->line() == line.line && defined.contains(calleeName(*call)))
        name = calleeName(*call);
  return name;
}

/// For a macro that also launches its kernel, the call is on the stack.
std::optional<MacroUse> launchingUse(const Location &definition, Findings &findings,
                                     Script &script) {
  bool expanded = false;
  for (const Frame &frame : script.stack()) {
    if (!frame.user)
      continue;
    const Location line{frame.file, frame.line};
    if (templateAt(findings, line)) {
      expanded = true;
      continue;
    }
    const std::string name = expanded ? macroCalledAt(findings, line, definition) : "";
    return name.empty() ? std::nullopt : std::optional(MacroUse{name, line});
  }
  return std::nullopt;
}

/// Julia drops the line of a call that lies in its macro's own file, and may when it inlines. But a
/// method makes its kernels in the order of its calls.
std::optional<MacroUse> countedUse(const Location &definition, Findings &findings) {
  const std::optional<ask::ClosureSite> site = ask::closureSite(findings.probe);
  if (!site)
    return std::nullopt;
  const std::set<std::string> makers = findings.codeOf(definition.file).kernelMacros();
  Nodes calls = findings.codeOf(site->maker.file).everywhere([&](const Node &node) {
    const Node *owner =
        node.is(MacroCall) && makers.contains(calleeName(node)) ? node.above(isFunction) : nullptr;
    return owner && Location{owner->span().file, owner->line()} == site->maker;
  });
  if (calls.size() != site->count)
    return std::nullopt;
  const Node &call = *calls[site->position];
  return MacroUse{calleeName(call), {site->maker.file, call.line()}};
}

/// A macro that only defines a kernel is given its name.
std::optional<MacroUse> definingUse(const Node &macro, const KernelFacts &kernel,
                                    Findings &findings) {
  const std::string name = macroName(macro);
  const auto isUse = [&](const Node &node) {
    return node.is(MacroCall) && calleeName(node) == name &&
           !node.all([&](const Node &part) { return part.isName(kernel.name); }).empty();
  };
  for (const HostCode *code : {&findings.codeOf(macro.span().file), &findings.hostCode()})
    if (const Nodes uses = code->everywhere(isUse); uses.size() == 1)
      return MacroUse{name, {uses.front()->span().file, uses.front()->line()}};
  return std::nullopt;
}

} // namespace

std::optional<MacroUse> macroBehind(const KernelFacts &kernel, Findings &findings, Script &script) {
  const Node *made = kernel.method && kernel.method->user
                         ? templateAt(findings, kernel.method->location)
                         : nullptr;
  if (!made)
    return std::nullopt;
  std::optional<MacroUse> use = launchingUse(kernel.method->location, findings, script);
  if (!use)
    use = countedUse(kernel.method->location, findings);
  return use || !made->is(Macro) ? use : definingUse(*made, kernel, findings);
}

void moveToUse(Fault &fault, const MacroUse &use, Findings &findings, Script &script) {
  Diagnostic &found = fault.diagnostic;
  if (found.launch && templateAt(findings, *found.launch))
    found.launch = use.line;
  if (!found.location || !templateAt(findings, *found.location))
    return;
  const Location written = *found.location;
  if (nameOnLine(script, use.line, {fault.anchor.name}).empty() &&
      !nameOnLine(script, written, {fault.anchor.name}).empty())
    return;
  for (Frame &frame : found.trace)
    if (frame.user && templateAt(findings, {frame.file, frame.line}))
      frame = {use.name, use.line.file, use.line.line, true, frame.arguments, frame.type};
  found.location = use.line;
  found.notes.push_back(
      formatted("{} makes a kernel of this, at {}", ticked(use.name), placeText(written)));
  fault.key += ":" + placeText(use.line);
}

} // namespace kernlens
