#include "kernlens/Fix/Resolve.h"

#include "Remedies.h"
#include "kernlens/Support/Text.h"

#include <llvm/ADT/StringExtras.h>

namespace kernlens {
namespace {

using namespace syntax;

/// Matches the syntax, other than a call by name, that Julia lowers to a call of `name`.
Predicate lowersTo(const std::string &name) {
  if (name == "getindex")
    return [](const Node &node) { return node.is(Ref) && !isTarget(node); };
  if (name == "setindex!")
    return [](const Node &node) { return node.is(Ref) && isTarget(node); };
  if (name == "vect")
    return isArrayLiteral;
  if (name.ends_with("cat"))
    return ofKind(Concatenation);
  if (name == "collect")
    return ofKind(Comprehension);
  if (name == "materialize!")
    return ofKind(DotAssign, DotUpdate);
  if (among(name, {"materialize", "broadcasted"}))
    return isBroadcast;
  if (among(name, {"string", "print_to_string"}))
    return isInterpolated;
  if (among(name, {"getproperty", "setproperty!"}))
    return ofKind(Dot);
  return callOf(name == "literal_pow" ? "^" : name);
}

const Node *findCall(const Program &program, const Location &where, const std::string &name) {
  if (const Node *call = program.firstNear(where, callOf(name)))
    return call;
  // Of several references on a line, one that makes an array is the likeliest to be at fault.
  const Nodes forms = program.near(where, lowersTo(name));
  const Nodes makers =
      select(forms, [](const Node &node) { return isSlice(node) || isArrayLiteral(node); });
  return forms.empty() ? nullptr : (makers.empty() ? forms : makers).front();
}

const Node *findAnchor(const Program &program, const Location &where, const Anchor &anchor) {
  const auto named = [&](const Predicate &also) {
    return program.firstNear(
        where, [&](const Node &node) { return node.isName(anchor.name) && also(node); });
  };
  const auto isField = [](const Node &node) { return node.isChild(1, Dot); };
  switch (anchor.kind) {
  case Anchor::Kind::Statement:
    return nullptr;
  case Anchor::Kind::Name:
    return named([&](const Node &node) {
      return roleOf(node) == Role::Read || node.isChild(0, Update) || isField(node);
    });
  case Anchor::Kind::Call:
    return findCall(program, where, anchor.name);
  case Anchor::Kind::Field: {
    const Node *access = named(isField);
    return access ? access : named([](const Node &node) { return roleOf(node) == Role::None; });
  }
  case Anchor::Kind::Assignment:
    return named(
        [](const Node &node) { return roleOf(node) == Role::Write || roleOf(node) == Role::Bind; });
  case Anchor::Kind::Definition: {
    const Node *function = program.firstNear(where, [&](const Node &node) {
      return isFunction(node) && node.line() == where.line &&
             among(functionName(node), {anchor.name, ""});
    });
    return function ? &headOf(*function) : nullptr;
  }
  case Anchor::Kind::Splat:
    return program.firstNear(
        where, [](const Node &node) { return node.is(Splat) && roleOf(node[0]) != Role::Bind; });
  case Anchor::Kind::Try:
    return program.firstNear(where, ofKind(Try));
  case Anchor::Kind::Literal:
    return program.firstNear(where, floatLiteral(anchor.name));
  case Anchor::Kind::LaunchArgument: {
    const Node *launch = program.launchNear(where);
    return launch ? argumentAt(*launch, anchor.argument) : nullptr;
  }
  }
  return nullptr;
}

/// Underlines `node`, or the first thing on the line if that is null.
void addColumns(Location &where, const Node *node, const Program &program) {
  if (!node)
    node = program.firstNear(where, [&](const Node &candidate) {
      return candidate.line() == where.line && !candidate.is(Block, Doc);
    });
  if (!node)
    return;
  const Location span = node->span();
  where = {where.file, span.line, span.column, span.endColumn};
}

void nameHostVariable(Finding &finding, const Node &argument) {
  std::erase_if(finding.hostVariables, [&](const std::string &name) {
    return argument.all([&](const Node &node) { return node.isName(name); }).empty();
  });
  const bool isPart = finding.hostVariables.size() == 1;
  if (!isPart && !argument.is(Name))
    return;
  const std::string &name = isPart ? finding.hostVariables.front() : argument.name;
  if (name == finding.argumentName.substr(0, finding.argumentName.find_first_of(".[")))
    return;
  // An argument that has only a number is known by this name.
  if (finding.diagnostic.subject && finding.argumentName.empty())
    finding.diagnostic.subject = name;
  std::string &message = finding.diagnostic.message;
  if (const std::size_t at = message.find(finding.argument); at != std::string::npos)
    message.insert(at + finding.argument.size(),
                   (isPart ? " (" : " (from ") + ticked(name) + " on the host)");
}

/// Inference knows `var"a b"` as `a b`, which is not what the user can type.
void keepSpelling(Diagnostic &diagnostic, const Node &name) {
  const std::string bare = ticked(name.name), spelt = ticked(spellingOf(name.name));
  const auto respell = [&](std::string &text) {
    text = llvm::join(llvm::split(text, bare), spelt);
  };
  respell(diagnostic.message);
  for (Fix &fix : diagnostic.fixes)
    respell(fix.description);
}

template <typename... Kinds>
bool isOneOf(const Remedy &remedy) {
  return (std::holds_alternative<Kinds>(remedy) || ...);
}

/// What every safe edit needs, beside the conditions of its own kind. A kind that is not named here
/// may rest on anything that the run showed.
bool meetsCommonConditions(const Fix &fix, const Remedy &any, const Context &context) {
  const Program &program = context.program;
  if (!program.isClosed() || !meansWhatItSays(fix, program))
    return false;
  // These rest on scopes alone.
  if (isOneOf<remedy::MakeConst, remedy::Rename, remedy::Import, remedy::ReturnNothing>(any))
    return true;
  if (isOneOf<remedy::DefineEarlier>(any))
    return program.leavesLibrariesAlone();
  // Another program may give the code other types, or not load the package that an edit names.
  if (program.isShared())
    return false;
  if (isOneOf<remedy::AllowScalar>(any))
    return true;
  // These make several types of one, and a compiled kernel takes only one of them.
  if (isOneOf<remedy::Unbox, remedy::UncaptureType, remedy::TypeField, remedy::AddAdaptRule,
              remedy::PassByFields, remedy::MoveToDevice>(any) &&
      program.reusesKernel())
    return false;
  const auto *passed = std::get_if<remedy::PassAsArgument>(&any);
  if ((isOneOf<remedy::MoveToDevice, remedy::WidenSignature>(any) ||
       (passed && passed->hostArray)) &&
      program.tellsArraysApart())
    return false;
  return program.runsOneWay() && (isOneOf<remedy::TestDomain>(any) || !program.watchesErrors()) &&
         (isOneOf<remedy::WidenSignature>(any) || program.leavesLibrariesAlone());
}

} // namespace

Diagnostic resolve(Finding finding, Workspace &workspace) {
  const Program program(workspace);
  Diagnostic &diagnostic = finding.diagnostic;
  const Context context{program, diagnostic, vendorNamed(finding.vendor), finding.soleUse,
                        finding.published};
  Fixes fixes;
  for (const Remedy &remedy : finding.remedies)
    for (Fix &fix : std::visit([&](const auto &r) { return propose(r, context); }, remedy))
      if (std::ranges::find(fixes, fix.edits, &Fix::edits) == fixes.end()) {
        fix.safe = fix.safe && meetsCommonConditions(fix, remedy, context);
        fixes.push_back(std::move(fix));
      }
  std::ranges::stable_partition(fixes, &Fix::safe);
  if (fixes.empty() && !finding.advice.empty())
    fixes.push_back({std::move(finding.advice)});
  diagnostic.fixes = std::move(fixes);
  if (!diagnostic.location)
    return std::move(diagnostic);
  const Node *anchored = findAnchor(program, *diagnostic.location, finding.anchor);
  if (anchored && !finding.argument.empty())
    nameHostVariable(finding, *anchored);
  if (anchored && anchored->is(Name))
    keepSpelling(diagnostic, *anchored);
  addColumns(*diagnostic.location, anchored, program);
  return std::move(diagnostic);
}

} // namespace kernlens
