// How many elements an index picks, and a collection has.
#include "Remedies.h"

namespace kernlens::syntax {
namespace {

constexpr int deepest = 8;

bool hasElement(const Node &value, const Program &program, int depth);

bool isPositive(const Node &value, const Program &program, int depth) {
  const auto areAll = [&](const Nodes &parts) {
    return std::ranges::all_of(
        parts, [&](const Node *part) { return isPositive(*part, program, depth + 1); });
  };
  return depth < deepest && std::ranges::all_of(
                                originsOf(value, program),
                                [&](const Node *origin) {
                                  if (origin->is(Integer))
                                    return origin->text().find_first_of("-0") != 0;
                                  if (origin->is(Call) && program.callsLibrary(*origin, "length"))
                                    return hasElement(origin->last(), program, depth + 1);
                                  return origin->is(Operator) &&
                                         program.callsLibrary(*origin, "+ * ^") &&
                                         areAll(argumentsOf(*origin));
                                });
}

bool makesElement(const Node &origin, const Program &program, int depth) {
  const Predicate hasOne = [&](const Node &part) { return hasElement(part, program, depth + 1); };
  const Predicate isSize = [&](const Node &part) { return isPositive(part, program, depth + 1); };
  const auto areAll = [](const Nodes &parts, const Predicate &test) {
    return !parts.empty() && select(parts, std::not_fn(test)).empty();
  };
  if (isArrayLiteral(origin) || origin.is(Tuple))
    return areAll(origin.is(Ref) ? argumentsOf(origin) : origin.children,
                  std::not_fn(ofKind(Splat, Parameters)));
  if (origin.is(Comprehension))
    return areAll({origin.last().children.begin() + 1, origin.last().children.end()},
                  [&](const Node &loop) { return loop.is(In) && hasOne(loop.last()); }) &&
           !origin.last()[0].is(Generator);
  if (!origin.is(Call, Operator, DotCall, DotOperator))
    return false;
  Nodes arguments = argumentsOf(origin);
  if (origin.is(DotCall, DotOperator))
    return areAll(select(arguments, std::not_fn(isNumber)), hasOne);
  if (program.callsLibrary(origin, ":"))
    return arguments.size() == 2 && among(origin[1].text(), {"0", "1"}) && isSize(origin[2]);
  if (program.callsLibrary(origin, "map") && !arguments.empty())
    return areAll({arguments.begin() + (origin.isChild(0, Do) ? 0 : 1), arguments.end()}, hasOne);
  if (!program.callsLibrary(origin, "zeros ones rand randn"))
    return program.callsLibrary(origin, "Array CuArray cu collect copy eachindex") &&
           areAll(arguments, hasOne);
  if (!arguments.empty() &&
      program.isLibrary(*arguments.front(), "Bool Int… UInt… Float… Complex…"))
    arguments.erase(arguments.begin());
  return areAll(arguments, isSize);
}

bool hasElement(const Node &value, const Program &program, int depth) {
  const Nodes origins = depth < deepest ? originsOf(value, program) : Nodes();
  return !origins.empty() && std::ranges::all_of(origins, [&](const Node *origin) {
    return makesElement(origin->is(Do) ? (*origin)[0] : *origin, program, depth);
  });
}

} // namespace

bool isSingle(const Node &index, const Program &program, int depth) {
  const auto isOne = [&](const Node *part) { return isSingle(*part, program, depth + 1); };
  const auto isNumeric = [&](const Node *origin) {
    const Node &user = *origin->parent;
    if (origin->isChild(0, In))
      return program.callsLibrary(user.last(), ": eachindex CartesianIndices") ||
             (user.last().size() == 3 && program.callsLibrary(user.last(), "axes"));
    if (origin->isChild(0, Tuple) && user.isChild(0, In))
      return program.callsLibrary(user.parent->last(), "enumerate");
    if (origin->isChild(0, Update))
      return isOne(&user.last());
    if (origin->is(Juxtapose))
      return std::ranges::all_of(origin->children, isOne);
    return origin->is(Integer) || origin->isName("end") || origin->isName("begin") ||
           (origin->is(Call) && program.callsLibrary(*origin, "length Int…")) ||
           (origin->is(Call, Operator) &&
            program.callsLibrary(*origin, "+ - * ÷ % div mod mod1 min max") &&
            std::ranges::all_of(argumentsOf(*origin), isOne));
  };
  return depth < deepest && std::ranges::all_of(originsOf(index, program), isNumeric);
}

bool isNeverEmpty(const Node &value, const Program &program) {
  // Of the functions that change an array, these take no element away.
  return hasElement(value, program, 0) && !program.has([&](const Node &node) {
    return node.is(Name) && node.name.size() > 1 && node.name.ends_with('!') &&
           !program.defines(node.name) && isGlobal(node) &&
           !isListed(node.name,
                     "push! append! fill! copyto! map! sort! seed! rand! randn! mul! atomic_…");
  });
}

} // namespace kernlens::syntax
