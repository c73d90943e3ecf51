// Fixes for an index that is a float.
#include "Remedies.h"

#include <set>

namespace kernlens::syntax {
namespace {

/// Whether `use` is in the statement after that of `source`, under no condition.
bool followsAtOnce(const Node &use, const Node &source) {
  const Node &statement = statementOf(use);
  const Nodes &statements = statement.parent->children;
  const auto place = std::ranges::find(statements, &statement);
  return runsWithItsStatement(use) && place != statements.begin() &&
         place[-1] == &statementOf(source);
}

/// Finds the roundings and divisions that an index is computed from.
class IndexSearch {
public:
  explicit IndexSearch(const Program &program) : program(program) {}

  void from(const Node &index) {
    if (!seen.insert(&index).second)
      return;
    const std::string callee = calleeName(index);
    if (among(callee, {"ceil", "floor", "round", "trunc"}) && index.size() == 2)
      roundings.push_back(&index);
    else if (callee == "/" && index.is(Operator))
      divisions.push_back(&index);
    else if (among(callee, {"+", "-", "*", "min", "max", "clamp", "mod1"}))
      fromAll(argumentsOf(index));
    else if (index.is(Parens))
      fromAll(index.children);
    else if (index.is(Call))
      for (const Node *method : program.methodsOf(callee))
        fromAll(resultsOf(*method));
    else if (const Node *value = valueOf(index); value && !isGlobal(index))
      from(*value);
    else if (const std::optional<Parameter> parameter = parameterOf(index))
      for (const Node *call : program.callsOf(*parameter->function).value_or(Nodes{}))
        if (const Node *argument = argumentAt(*call, parameter->position))
          from(*argument);
  }

  void fromAll(const Nodes &indices) {
    for (const Node *index : indices)
      from(*index);
  }

  Nodes roundings, divisions;

private:
  const Program &program;
  std::set<const Node *> seen;
};

} // namespace

Fixes propose(const remedy::IntegerIndex &remedy, const Context &context) {
  Patch atSource, atIndex;
  bool exact = true, plain = true;
  for (const Node *reference : context.program.near(
           remedy.use, [](const Node &node) { return node.is(Ref) && !isArrayLiteral(node); }))
    for (const Node *index : argumentsOf(*reference)) {
      IndexSearch search(context.program);
      search.from(*index);
      if (!search.roundings.empty() || !search.divisions.empty()) {
        atIndex.wrap(*index, "Int(", ")");
        // On the host, a float may be the key of a dictionary.
        plain &=
            runsOnlyAsJudged(*index, context) && !isGlobal(*reference->all(ofKind(Name)).front());
      }
      for (const Node *rounding : search.roundings) {
        atSource.before((*rounding)[1], "Int, ");
        // It would now throw for a NaN, so nothing may come between it and its use.
        exact &= context.program.callsLibrary(*rounding, calleeName(*rounding)) &&
                 !context.program.defines("Int") && runsOnlyAsJudged(*rounding, context) &&
                 allUses(*rounding, context.program, [&](const Node &use) {
                   return use.parent->is(Ref) && !use.isChild(0, Ref) &&
                          (use.holds(*rounding) || followsAtOnce(use, *rounding));
                 });
      }
      // `÷` gives another value wherever there is a remainder.
      for (const Node *division : search.divisions)
        atSource.replace((*division)[0], "÷");
      exact &= search.divisions.empty();
    }
  if (exact)
    return atSource.fix("compute the index as an integer", plain);
  // Arithmetic in floats may lose the last digits of a large index.
  return atIndex.fix("convert the index, which throws unless it is whole", false) +
         atSource.fix("compute the index as an integer", false);
}

} // namespace kernlens::syntax
