// Fixes that pass a kernel's argument as a `Val`, so that the compiler knows it.
#include "Remedies.h"

#include <llvm/ADT/StringExtras.h>
#include <set>

namespace kernlens::syntax {
namespace {

/// Whether each call can take a `Val`. A broadcast would wrap the whole array, and a kernel that is
/// compiled once and called again takes only the value that it was compiled for.
bool takeVal(const Nodes &calls, std::size_t position, const Program &program) {
  return std::ranges::all_of(calls, [&](const Node *call) {
    const Node *maker = program.definitionOf((*call)[0]);
    if (!maker || !isLaunchMacro(*maker))
      return call->is(Call) && !insideMacro(*call, {"@."});
    const Node *first = argumentAt(maker->last(), position), *again = argumentAt(*call, position);
    return first && again && first->text() == again->text() &&
           (isNumber(*again) || ((program.definitionOf(*again) || parameterOf(*again)) &&
                                 &ownerOf(*first) == &ownerOf(*again)));
  });
}

/// The name in a string literal, if a symbol of it can be written with a colon; otherwise empty.
std::string nameIn(const Node &literal) {
  const std::string text =
      literal.is(String) && literal.size() == 1 && literal[0].is(Text) ? literal[0].text() : "";
  const bool plain = !text.empty() && llvm::isAlpha(text.front()) &&
                     !among(text, {"true", "false"}) &&
                     std::ranges::all_of(text, [](char c) { return llvm::isAlnum(c) || c == '_'; });
  return plain ? text : "";
}

/// Finds the kernel parameters that a size is computed from.
class SizeSearch {
public:
  explicit SizeSearch(const Context &context) : context(context), program(context.program) {}

  /// False if the size depends on anything but those and constants.
  bool from(const Node &size) {
    if (!seen.insert(&size).second || isNumber(size))
      return true;
    if (size.is(Operator) || among(calleeName(size), {"Val", "cld", "fld", "div", "min", "max"}))
      return fromAll(argumentsOf(size));
    if (size.is(Tuple, Parens, Juxtapose))
      return fromAll(size.children);
    if (!size.is(Name))
      return false;
    if (isGlobal(size))
      return true;
    if (const Node *value = valueOf(size))
      return from(*value);
    const std::optional<Parameter> parameter = parameterOf(size);
    const std::optional<Nodes> calls =
        parameter ? program.callsOf(*parameter->function) : std::nullopt;
    if (!calls || parameter->declaration->is(Keyword))
      return false;
    const bool launched = std::ranges::any_of(*calls, [](auto *call) { return isLaunch(*call); });
    Nodes arguments;
    for (const Node *call : *calls)
      arguments.push_back(argumentAt(*call, parameter->position));
    if (std::ranges::count(arguments, nullptr) > 0)
      return false;
    // Julia does not always carry a constant into a helper, so each one on the way takes a Val too.
    callsFit &= takeVal(*calls, parameter->position, program);
    // A `Val` of another type of integer fits fewer methods than the number did.
    const auto isInt = [&](const Node *each) { return typeOf(*each, context) == "Int64"; };
    callsFit &= (!declaredType(*parameter->declaration) && std::ranges::all_of(arguments, isInt)) ||
                (launched ? areAllTried(*calls, context) : runsOnlyAsJudged(size, context));
    makeStatic(*parameter, size.name, arguments);
    return launched || fromAll(arguments);
  }

  bool fromAll(const Nodes &sizes) {
    return std::ranges::all_of(sizes, [&](const Node *size) { return from(*size); });
  }

  Patch patch;
  bool callsFit = true;
  /// The new type variables of each function.
  std::map<const Node *, std::vector<std::string>> variables;

private:
  void makeStatic(const Parameter &parameter, const std::string &name, const Nodes &arguments) {
    if (std::vector<std::string> &names = variables[parameter.function];
        std::ranges::count(names, name) == 0)
      names.push_back(name);
    patch.replace(*parameter.declaration, "::Val{" + name + "}");
    for (const Node *argument : arguments)
      patch.wrap(*argument, "Val(", ")");
  }

  const Context &context;
  const Program &program;
  std::set<const Node *> seen;
};

} // namespace

Fixes propose(const remedy::PassAsVal &remedy, const Context &context) {
  const Node *call = context.program.firstNear(remedy.use, callOf(remedy.callee));
  const Nodes arguments = call ? argumentsOf(*call) : Nodes{};
  if (arguments.empty())
    return {};
  const Node &size = *arguments.back();
  SizeSearch search(context);
  if (!search.from(size))
    return shareDynamically(*call, context);
  if (remedy.callee == "ntuple" && calleeName(size) != "Val")
    search.patch.wrap(size, "Val(", ")");
  std::vector<std::string> all;
  Nodes sites = {call};
  for (const auto &[function, names] : search.variables) {
    sites.push_back(&function->last());
    search.patch.addTypeVariables(*function, joined(names));
    std::ranges::transform(names, std::back_inserter(all), ticked);
  }
  std::ranges::sort(all);
  all.erase(std::ranges::unique(all).begin(), all.end());
  return search.patch.fix(
      "pass " + (all.empty() ? ticked(size.text()) : listed(all)) +
          " as a `Val`, so that the compiler knows it",
      !context.published && search.callsFit && !showsInference(sites, context) &&
          (call->is(MacroCall) || context.program.callsLibrary(*call, remedy.callee)));
}

Fixes propose(const remedy::PassStringAsVal &remedy, const Context &context) {
  const Program &program = context.program;
  const Node *launch = program.launchNear(remedy.launch);
  const Node *kernel = launch ? program.methodFor(*launch) : nullptr;
  const std::optional<Nodes> calls = kernel ? program.callsOf(*kernel) : std::nullopt;
  const std::size_t position = remedy.argument;
  if (!calls || position >= parametersOf(*kernel).size())
    return {};
  const Node &declaration = *parametersOf(*kernel)[position];
  const Node *name = declaredName(declaration);
  if (!name || !parameterOf(*name) || declaration.is(Keyword))
    return {};
  Patch patch;
  patch.replace(declaration, "::Val{" + name->text() + "}").addTypeVariables(*kernel, name->text());
  // A String becomes a Symbol, which does the same only where it is compared with a literal.
  for (const Node *use : mentionsOf(*name)) {
    if (use == name)
      continue;
    const Node &test = *use->parent;
    if (!test.is(Operator) || !program.callsLibrary(test, "== != === !==") || test.size() != 3)
      return {};
    const Node &other = test[use->isChild(1, Operator) ? 2 : 1];
    if (nameIn(other).empty())
      return {};
    patch.replace(other, ":" + nameIn(other));
  }
  bool safe = !context.published && takeVal(*calls, position, program) &&
              !showsInference({&kernel->last()}, context);
  for (const Node *call : *calls) {
    const Node *argument = argumentAt(*call, position);
    if (!argument)
      return {};
    const Node *value = program.definitionOf(*argument);
    safe &= (value ? *value : *argument).is(String) ||
            (calls->size() == 1 && runsOnlyAsJudged(kernel->last(), context));
    if (!nameIn(*argument).empty())
      patch.replace(*argument, "Val(:" + nameIn(*argument) + ")");
    else
      patch.wrap(*argument, "Val(Symbol(", "))");
  }
  return patch.fix("pass " + ticked(name->name) + " as a `Val`, so that the compiler knows it",
                   safe);
}

} // namespace kernlens::syntax
