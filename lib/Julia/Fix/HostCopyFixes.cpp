// Runs a loop of the host's on copies of the device arrays that it takes apart.
//
// The copy stands for the array if both have the same elements whenever one is read. So nothing may
// run meanwhile but the loop's own code, and that code may come to the array's memory by one name
// alone, unless it writes to no array at all.
#include "Remedies.h"

#include <set>

namespace kernlens::syntax {
namespace {

bool asksForShape(const Node &use, const Program &program) {
  return program.callsLibrary(*use.parent,
                              "length size axes eachindex firstindex lastindex eltype");
}

bool isBroadcastInto(const Node &target) {
  return target.isChild(0, DotAssign, DotUpdate) ||
         (target.isChild(0, Assign, Update) && insideMacro(target, {"@."}));
}

/// Whether the array in `use` is not kept by, or seen through, what takes it.
bool makesNoAlias(const Node &use, const Program &program) {
  const Node &user = *use.parent;
  // The value of `a[1:2] .= 0` is a view.
  if (use.isChild(0, Ref))
    return !insideMacro(use, {"@view", "@views"}) &&
           (!isBroadcastInto(user) || isDiscarded(*user.parent));
  return isTakenApart(use) || asksForShape(use, program) || isLaunched(use) ||
         use.isChild(0, Assign) || (use.isChild(0, DotAssign, DotUpdate) && isDiscarded(user)) ||
         (program.callsLibrary(user, "copyto! fill!") && isDiscarded(user)) ||
         program.callsLibrary(user, "similar -") ||
         (onlyReads(use, program) && !vendorWith(&Vendor::narrowing, calleeName(user)));
}

/// Whether `value` gives memory that nothing else has yet.
bool isFresh(const Node &value, const Program &program) {
  if (value.size() == 2 && vendorWith(&Vendor::narrowing, calleeName(value)))
    return std::ranges::all_of(originsOf(value[1], program), [&](const Node *origin) {
      return isArrayLiteral(*origin) || origin->is(Comprehension) ||
             (program.callsLibrary(*origin, "zeros ones fill rand randn collect") &&
              (*origin)[0].is(Name));
    });
  return makerOf(value, program) == &value ||
         (value.is(Operator) && value.size() > 2 && program.callsLibrary(value, "+ - * /"));
}

/// Whether, of all that `reached` names, only the variable `array` can lead to its memory.
bool hasOneName(const Node &array, const Nodes &reached, const Program &program) {
  const Nodes own = mentionsOf(array);
  const std::set<const Node *> inside(reached.begin(), reached.end());
  bool hasOther = false;
  return std::ranges::all_of(
             originsOf(array, program),
             [&](const Node *maker) {
               return isFresh(*maker, program) && allUses(*maker, program, [&](const Node &use) {
                        hasOther |= inside.contains(&use) && std::ranges::count(own, &use) == 0;
                        return makesNoAlias(use, program);
                      });
             }) &&
         !hasOther;
}

class HostCopies {
public:
  HostCopies(const Node &statement, const Program &program)
      : statement(statement), program(program), reached(reachedFrom(statement, program)) {}

  /// Adds the edits for the variable `array`. False if a copy is not shown to stand for it.
  bool add(const Node &array) {
    const Nodes mentions = program.usesOf(array);
    const Nodes uses =
        select(reached, [&](const Node &node) { return std::ranges::count(mentions, &node) > 0; });
    const bool written = std::ranges::any_of(
        uses, [](const Node *use) { return use->isChild(0, Ref) && isTarget(*use->parent); });
    if (!isDenseArray(array, program) || !isSetAt(array, statement, program) ||
        !std::ranges::all_of(uses, [&](const Node *use) { return takesCopy(*use); }) ||
        (writesAnything() && (reenters() || !hasOneName(array, reached, program))) ||
        (written && !isLoopWithoutReturn()))
      return false;
    std::string copy = array.name + "_host";
    for (int number = 2; program.has([&](const Node &node) { return node.isName(copy); }); ++number)
      copy = array.name + "_host" + std::to_string(number);
    patch.statementBefore(statement, copy + " = Array(" + array.text() + ")");
    for (const Node *use : select(uses, isTakenApart))
      patch.replace(*use, copy);
    if (written)
      patch.statementAfter(statement, "copyto!(" + array.text() + ", " + copy + ")");
    copiesBack |= written;
    names.push_back(ticked(array.name));
    return true;
  }

  Fixes finish() {
    if (copiesBack && !isDiscarded(statement))
      patch.statementAfter(statement, "nothing");
    // An error would skip the copy back, and whatever catches it would find the old elements.
    return patch.fix("copy " + listed(names) + " to the host once" +
                         (copiesBack ? ", and back after the loop" : ""),
                     !copiesBack);
  }

private:
  bool takesCopy(const Node &use) const {
    // A function that the loop defines may be called after it, when the copy is out of date.
    return statement.holds(use) && functionOf(use) == functionOf(statement) &&
           (asksForShape(use, program) ||
            (isTakenApart(use) &&
             (!use.isChild(0, Ref) ||
              std::ranges::all_of(argumentsOf(*use.parent),
                                  [&](const Node *index) { return isSingle(*index, program); }))));
  }

  /// Whether the loop may call the function that it is in, where each level would have a copy.
  bool reenters() const {
    return std::ranges::any_of(
        reached, [&](const Node *node) { return isFunction(*node) && node->holds(statement); });
  }

  bool writesAnything() const {
    return std::ranges::any_of(reached, [](const Node *node) {
      return (node->is(Ref, Dot) && isTarget(*node)) || calleeName(*node).ends_with("push!");
    });
  }

  bool isLoopWithoutReturn() const {
    return (statement.is(MacroCall) ? statement.last() : statement).is(For, While) &&
           statement.all(ofKind(Return)).empty();
  }

  const Node &statement;
  const Program &program;
  Nodes reached;
  Patch patch;
  std::vector<std::string> names;
  bool copiesBack = false;
};

} // namespace

Fixes copyToHost(const Node &array, const Context &context) {
  const Program &program = context.program;
  if (!array.is(Name) || context.published || !program.leavesLibrariesAlone() ||
      !program.runsOneWay() || program.watchesErrors())
    return {};
  // The copy is made even if the loop never comes to the array, which may be freed by then.
  if (program.has([](const Node &node) {
        return among(node.name, {"unsafe_free!", "finalize", "CuIterator"});
      }))
    return {};
  // The outermost such statement, so that the copy is made as seldom as may be.
  const Node *statement = nullptr;
  for (const Node *outer = array.parent; outer && !isFunction(*outer); outer = outer->parent)
    if (const Node &whole = statementOf(*outer);
        outer->is(For, While, Generator) && functionOf(whole) == functionOf(array) &&
        !isFunction(whole) && worksOnElements(whole, program))
      statement = &whole;
  // In a loop at top level, Julia warns of a new variable that has the name of a global.
  if (!statement || (!functionOf(*statement) && statement->above(ofKind(For, While))))
    return {};
  HostCopies copies(*statement, program);
  if (!copies.add(array))
    return {};
  std::set<std::string> seen = {array.name};
  for (const Node *other : statement->all(isTakenApart))
    if (other->is(Name) && seen.insert(other->name).second && isDeviceArray(*other, program) &&
        !copies.add(*other))
      return {};
  // The copy of a global is a variable of another kind, whose type is known better or worse.
  const Nodes globals = select(statement->all(isTakenApart), [&](const Node &use) {
    const Node *value = program.definitionOf(use);
    return use.is(Name) && isGlobal(use) &&
           (functionOf(*statement) || !value || value->parent->parent->is(Const));
  });
  return showsInference(globals, context) ? Fixes() : movingData(copies.finish());
}

Fixes storeThroughHost(const Location &line, const Context &context) {
  const Program &program = context.program;
  const Nodes stores = program.near(line, ofKind(DotAssign, DotUpdate));
  if (stores.size() != 1 || !stores.front()->last().is(DotCall, DotOperator, Name))
    return {};
  const Node &target = (*stores.front())[0], &value = stores.front()->last();
  const Node *maker = makerOf(target.is(Ref) ? target[0] : target, program);
  // Apart from the store, the broadcast may have fewer elements, and so make fewer calls.
  const bool isPure = !mayHaveEffects(value, program) &&
                      std::ranges::none_of(reachedFrom(value, program), [](const Node *node) {
                        return node->name.starts_with("rand");
                      });
  return Patch()
      .wrap(value, "Array(", ")")
      .fix("compute the values on the device, and copy them to " + ticked(target.text()),
           context.soleUse && isPure && maker &&
               program.callsLibrary(*maker, "zeros ones fill Array Vector Matrix") &&
               (*maker)[0].is(Name, Curly) &&
               (value.is(Name) ? isDeviceArray(value, program) : worksOnDevice(value, program)) &&
               areAllTried({&value}, context));
}

} // namespace kernlens::syntax
