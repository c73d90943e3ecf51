#include "Coverage.h"

#include "ArrayOperations.h"
#include "Core/Model/RuleId.h"
#include "Core/Support/Format.h"
#include "Julia/Probe/Questions.h"
#include "kernlens/Support/Text.h"

namespace kernlens {
namespace {

using namespace syntax;

Location lineOf(const Node &node) { return {node.span().file, node.line()}; }

const Node *firstWithin(const Nodes &statements, const Nodes &code) {
  const auto found = std::ranges::find_if(statements, [&](const Node *statement) {
    return std::ranges::any_of(code, [&](const Node *region) { return region->holds(*statement); });
  });
  return found == statements.end() ? nullptr : *found;
}

/// Whether two statements are the same, and no assignment can give a variable in them a new type on
/// the way from one to the other.
bool repeats(const Node &statement, const Node &other) {
  if (statement.tree != other.tree || functionOf(statement) != functionOf(other) ||
      statement.text() != other.text())
    return false;
  std::size_t begin = std::min(statement.begin, other.begin),
              end = std::max(statement.end, other.end);
  for (const Node *loop = &statement; (loop = loop->above(ofKind(For, While)));) {
    begin = std::min(begin, loop->begin);
    end = std::max(end, loop->end);
  }
  const auto intervenes = [&](const Node *write) {
    return begin <= write->begin && write->end <= end && !write->isChild(0, Update, In);
  };
  return statement
      .all([&](const Node &node) {
        return node.is(Name) && roleOf(node) == Role::Read &&
               std::ranges::any_of(writesOf(node), intervenes);
      })
      .empty();
}

} // namespace

void Coverage::noteJudged(const KernelFacts &kernel, const std::vector<Location> &functions,
                          const std::optional<MacroUse> &macro) {
  if (macro)
    judgedMacroCalls.insert(macro->line);
  judgedNames.insert(kernel.name);
  if (kernel.method)
    judgedNames.insert(kernel.method->name);
  judgedFunctions.insert(functions.begin(), functions.end());
}

bool Coverage::wasJudged(const Node &function) const {
  // Julia gives a closure the line of its first statement.
  const auto next = judgedFunctions.lower_bound(lineOf(function));
  return next != judgedFunctions.end() && next->file == function.span().file &&
         next->line <= function.lastLine();
}

Coverage::Statements Coverage::launchingStatements() {
  const HostCode &code = findings.hostCode();
  Statements found;
  for (const ask::LaunchSite &site : ask::launchSites(findings.probe))
    std::ranges::copy(code.statementsAt(site.line, false),
                      std::back_inserter(site.entered ? found.entered : found.waiting));
  std::erase_if(found.waiting, [&](const Node *statement) {
    return std::ranges::any_of(found.entered,
                               [&](auto *other) { return repeats(*statement, *other); });
  });
  return found;
}

std::vector<SourceKernel> Coverage::unreached(const Statements &statements) {
  std::vector<SourceKernel> kernels = findings.hostCode().kernels();
  // What a launch of a variable or a closure compiles has another name, or none.
  std::erase_if(kernels, [&](const SourceKernel &kernel) {
    return judgedNames.contains(kernel.name) ||
           (kernel.defined ? wasJudged(*kernel.node)
                           : firstWithin({kernel.node}, statements.entered) != nullptr);
  });
  return kernels;
}

bool Coverage::mayLieIn(const Nodes &loops) {
  const Statements statements = launchingStatements();
  const HostCode &code = findings.hostCode();
  const Nodes reached = code.reach(loops);
  return firstWithin(statements.waiting, reached) ||
         std::ranges::any_of(unreached(statements), [&](const SourceKernel &kernel) {
           return code.leadsTo(loops, kernel);
         });
}

/// A kernel that was judged for some types may get others from a launch that was never reached.
void Coverage::stopForHiddenLaunch(const Omissions &omissions, const Nodes &waiting) {
  const HostCode &code = findings.hostCode();
  const Nodes undecided =
      code.reach(Doubt(code, omissions, Doubt::About::SkippedIterations).undecided());
  const std::string why = ", and what was passed over or cut short may decide that";
  if (const Node *statement = firstWithin(waiting, undecided))
    findings.undecided("the run never came to this launch" + why, lineOf(*statement));
  for (const auto &[operation, methods] : arrayOperations(code, undecided))
    if (std::ranges::none_of(methods, [&](const Node *method) { return wasJudged(*method); }))
      findings.undecided("the kernel of this array operation was not judged" + why,
                         lineOf(*operation));
}

Location Coverage::warnOf(const SourceKernel &kernel) {
  Location place = lineOf(kernel.defined ? headOf(*kernel.node) : *kernel.node);
  const bool isMacro = kernel.name.starts_with('@');
  findings.remark(
      under(RuleId::UncheckedKernel,
            {.message = ticked(kernel.name) +
                        (kernel.defined ? " was never launched, so it was not judged"
                                        : " was not judged: the run never came to this launch"),
             .location = place,
             .subject = kernel.name}),
      formatted("{}:{}", place.file, place.line),
      "call the code that launches it" +
          (isMacro ? ""
                   : ", or declare its argument types: " +
                         ticked(formatted("# kernlens: check {}({}Vector{}, Int)", kernel.name,
                                          findings.vendor->prefix, "{Float32}"))));
  return place;
}

void Coverage::reportPackage(const Package &package, bool judgesCpuKernels) {
  const HostCode &code = findings.codeOf(package.files.front());
  PackageCoverage &counts = findings.input.package.emplace(package.name);
  const auto count = [&](const SourceKernel &kernel, bool judged) {
    ++counts.total;
    counts.judged += judged ? 1 : 0;
    if (!judged)
      warnOf(kernel);
  };
  // What a launch of a variable compiles is counted where it is defined.
  for (const SourceKernel &kernel : code.kernels())
    if (kernel.defined &&
        (judgesCpuKernels || !kernel.portable || judgedNames.contains(kernel.name)))
      count(kernel, judgedNames.contains(kernel.name) || wasJudged(*kernel.node));
  for (const Node *call : code.kernelMacroCalls())
    count({calleeName(*call), call, false},
          judgedMacroCalls.contains(lineOf(*call)) || wasJudged(*call));
  if (judgesCpuKernels && !findings.runtime.standsIn())
    for (const std::string &name : ask::cpuKernels(findings.probe))
      if (!judgedNames.contains(name))
        findings.undecided(ticked(name) +
                               " ran only on `CPU()`, where the project runtime does not judge it; "
                               "launch it on the GPU too, or give --no-cpu-kernels",
                           std::nullopt);
}

void Coverage::report(const Omissions &omissions, bool judgesCpuKernels) {
  const Statements statements = launchingStatements();
  const HostCode &code = findings.hostCode();
  const Nodes undecided = omissions.empty() ? Nodes() : Doubt(code, omissions).undecided();
  for (const SourceKernel &kernel : unreached(statements)) {
    if (kernel.portable && !judgesCpuKernels)
      continue;
    const Location place = warnOf(kernel);
    if (code.leadsTo(undecided, kernel))
      findings.undecided(ticked(kernel.name) +
                             " was not judged, and what was passed over or cut short may launch it",
                         place);
  }
  if (!undecided.empty())
    stopForHiddenLaunch(omissions, statements.waiting);
}

} // namespace kernlens
