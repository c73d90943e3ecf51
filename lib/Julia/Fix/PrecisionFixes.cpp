// Fixes that keep Float64 out of code whose data is narrower.
#include "Remedies.h"

namespace kernlens::syntax {
namespace {

/// Whether `value` is converted to another type where it stands, as in `Float32(0.1)` or `T(π)`.
bool isConverted(const Node &value) {
  const Node *user =
      value.above([](const Node &outer) { return !outer.is(Parens, Operator, Juxtapose); });
  if (!user || !user->is(Call))
    return false;
  const std::string callee = calleeName(*user);
  return (*user)[0].is(Call) || callee.size() == 1 ||
         isListed(callee, "Float32 Float16 FT convert oftype");
}

bool makesWholeNumber(const Node &node) {
  return node.is(Call) &&
         isListed(calleeName(node), "floor ceil round trunc unsafe_trunc Int… UInt…") &&
         !isNumber(node.last());
}

/// Whether a whole number is made of `value`. Above 2^24 a Float32 would give another.
bool isRounded(const Node &value) { return value.above(makesWholeNumber) != nullptr; }

/// The literals that the kernel of the line's broadcast gets. None if the line has several, since
/// another may run on the host.
Nodes broadcastLiterals(const Location &line, const Program &program) {
  const Predicate isDotted = ofKind(DotCall, DotOperator, DotAssign, DotUpdate);
  const auto isFused = [&](const Node &node) {
    const Node *user = node.above([](const Node &outer) { return !outer.is(Parens); });
    return user && isDotted(*user);
  };
  const Nodes broadcasts = program.near(line, [&](const Node &node) {
    return (isDotted(node) || isBroadcast(node)) && !isFused(node);
  });
  if (broadcasts.size() != 1)
    return {};
  return broadcasts.front()->all([&](const Node &node) {
    return node.is(Float64) && (isFused(node) || broadcasts.front()->is(MacroCall));
  });
}

/// The expressions on the line that `source` stands for. For a call it is the first argument.
Nodes widenedBy(const Anchor &source, const Location &line, const Program &program) {
  if (source.kind == Anchor::Kind::LaunchArgument) {
    const Node *launch = program.launchNear(line);
    const Node *argument = launch ? argumentAt(*launch, source.argument) : nullptr;
    return argument ? Nodes{argument} : Nodes();
  }
  if (source.kind == Anchor::Kind::Call) {
    // Nothing tells which of several has integers for its operands.
    const Nodes calls = program.near(line, callOf(source.name));
    const Node *first = calls.size() == 1 ? argumentAt(*calls.front(), 0) : nullptr;
    return first && !isRounded(*calls.front()) ? Nodes{first} : Nodes();
  }
  if (source.kind == Anchor::Kind::Literal && source.name.empty())
    return broadcastLiterals(line, program);
  const Predicate isRead = [&](const Node &node) {
    return node.isName(source.name) && roleOf(node) == Role::Read;
  };
  return select(
      program.near(line, source.kind == Anchor::Kind::Literal ? floatLiteral(source.name) : isRead),
      [](const Node &node) { return !isConverted(node); });
}

/// Converts `value` where it stands, so that it binds as tightly as before.
void convert(Patch &patch, const Node &value, const std::string &type) {
  if (value.is(Parens)) {
    patch.before(value, type);
  } else if (!value.is(Float64)) {
    patch.wrap(value, type + "(", ")");
  } else if (type != "Float32" && value.isChild(0, Juxtapose) &&
             value.parent->last().text().starts_with('(')) {
    // `T(2.0)(x + 1)` would call the number.
    patch.replace(value, "(" + retyped(value, type) + " * ").after(*value.parent, ")");
  } else {
    patch.replace(value, retyped(value, type));
  }
}

/// Whether `target` is `array`, or is made after it.
bool hasElementsOf(const Node &target, const Node &array, const Program &program) {
  const Node *maker = program.definitionOf(target);
  return target.isName(array.name) ||
         (maker && maker->size() == 2 && program.callsLibrary(*maker, "similar copy zero") &&
          program.definitionOf(array) &&
          program.definitionOf(maker->last()) == program.definitionOf(array));
}

/// Whether the operation on `literal` gives the same bits in single precision: the literal is
/// exact, and one rounding of the Float64 result follows at once, or it is only compared.
bool roundsOnce(const Node &literal, const Context &context) {
  if (!literal.is(Float64) || !isExactLiteral(literal))
    return false;
  const Node &user = *literal.parent;
  if (isStored(literal) || context.program.callsLibrary(user, "< <= > >= == !="))
    return true;
  const auto isNarrow = [&](const Node &operand) {
    return user.is(DotOperator, DotUpdate)
               ? operand.is(Name)
               : among(typeOf(operand, context), {"Float32", "Float16"});
  };
  if (literal.isChild(1, Update, DotUpdate))
    return isListed(updateOperator(user), "+ - * /") && user[0].is(Ref, Name) &&
           (user.is(DotUpdate) || user[0].is(Ref)) && isNarrow(user[0]) && isDiscarded(user);
  const bool binary =
      user.is(Juxtapose) || (user.size() == 3 && context.program.callsLibrary(user, "+ - * /"));
  if (!binary || !isStored(user))
    return false;
  // A store into another type would round a second time.
  const Node &operand = &user.last() == &literal ? user[user.size() - 2] : user.last();
  const Node &target = (*user.parent)[0];
  // The elements of a broadcast may be complex, and to divide by one takes several steps.
  return isNarrow(operand) &&
         !(user.is(DotOperator) && calleeName(user) == "/" && &user.last() == &operand) &&
         (user.is(DotOperator) ? hasElementsOf(target, operand, context.program)
                               : typeOf(target, context) == typeOf(operand, context));
}

} // namespace

Fixes propose(const remedy::NarrowLiteral &remedy, const Context &context) {
  Patch patch;
  for (const Node *literal : context.program.near(remedy.use, floatLiteral(remedy.value)))
    narrowLiteral(patch, *literal);
  return patch.fix("write " + ticked(remedy.value) + " as a `Float32`", false);
}

Fixes propose(const remedy::NarrowValues &remedy, const Context &context) {
  Patch patch;
  std::string type = remedy.type;
  bool safe = !remedy.onIntegerData;
  for (const Anchor &source : remedy.sources)
    for (const Node *value : widenedBy(source, remedy.use, context.program)) {
      // A function may be called with Float64 data too, on the host or on another GPU.
      if (remedy.onlyMetal ||
          (type.empty() && context.vendor.name == "metal" && !functionOf(*value)))
        type = "Float32";
      if (type.empty() || exceedsFloat32(*value))
        return {};
      convert(patch, *value, type);
      safe &=
          roundsOnce(*value, context) && (!functionOf(*value) || runsOnlyAsJudged(*value, context));
    }
  return patch.fix("compute in " + ticked(type), safe);
}

} // namespace kernlens::syntax
