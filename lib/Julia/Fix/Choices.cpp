// Whether another run may give a value another type.
#include "Remedies.h"

#include <set>

namespace kernlens::syntax {
namespace {

/// Whether the values have one type by their form: they are numbers of one kind, or the same text.
bool areAlike(const Nodes &values) {
  return std::ranges::all_of(values, [&](const Node *value) {
    const Node &first = *values.front();
    return (value->text() == first.text() && !value->isChild(0, Update)) ||
           (value->kind == first.kind && value->is(Integer, Float32, Float64, String, Quote));
  });
}

/// Whether some runs may come to `node` more often than others, once its function is called.
bool isOnSomePaths(const Node &node, const Program &program) {
  const Node *branch = node.above([&](const Node &outer) {
    return outer.is(If, ShortCircuit, Try, While) ||
           (outer.is(For) && (!outer.all(ofKind(Break, Continue, Return)).empty() ||
                              std::ranges::any_of(outer.children, [&](const Node *loop) {
                                return loop->is(In) && !isNeverEmpty(loop->last(), program);
                              })));
  });
  const Node *function = functionOf(node);
  return (branch && functionOf(*branch) == function) ||
         (function && node.parent->is(Assign, Update) && (*node.parent)[0].is(Name) &&
          !function->holds(ownerOf((*node.parent)[0])));
}

/// Whether an update leaves a number that starts as the literal `start` with its type.
bool keepsType(const Node &update, const Node &start, const Program &program) {
  return start.is(Integer, Float32, Float64) &&
         isListed(updateOperator(update), start.is(Integer) ? "+ - * ÷" : "+ - * /") &&
         std::ranges::all_of(originsOf(update.last(), program), [&](const Node *term) {
           return term->kind == start.kind || term->is(Integer);
         });
}

/// Whether one of the values is given on some paths only, and may have another type than the rest.
bool isChoiceOfTypes(const Nodes &sources, const Program &program) {
  const Nodes values = select(sources, [&](const Node &source) {
    return !source.isChild(0, Update) || !keepsType(*source.parent, *sources.front(), program);
  });
  return !areAlike(values) && std::ranges::any_of(values, [&](const Node *value) {
    return isOnSomePaths(*value, program);
  });
}

/// The parts of `value` that its type depends on.
Nodes typedParts(const Node &value, const Program &program) {
  if (value.is(If))
    return {value.children.begin() + 1, value.children.end()};
  if (value.isChild(0, Update))
    return {&value.parent->last()};
  if (value.isChild(0, In))
    return {&value.parent->last()};
  if (value.is(Block))
    return value.size() > 0 ? Nodes{&value.last()} : Nodes();
  if (isFunction(value))
    return value.all([&](const Node &name) {
      return name.is(Name) && roleOf(name) == Role::Read && !value.holds(ownerOf(name));
    });
  if ((value.is(Comprehension) && value.size() > 1) || value.is(Ref))
    return {&value[0]};
  if (isLaunchMacro(value))
    return {&value.last()};
  if (program.callsLibrary(value, "length size Bool Int… UInt… Float…") && value.is(Call))
    return {};
  if (value.size() > 2 && program.callsLibrary(value, "zeros ones rand randn") &&
      program.isLibrary(value[1], "Bool Int… UInt… Float…"))
    return {};
  return isLaunch(value) ? argumentsOf(value) : value.children;
}

/// Whether `collection` may be a tuple, or another container, of values that differ in type.
bool mayBeMixed(const Node &collection, const Program &program) {
  return std::ranges::any_of(originsOf(collection, program), [&](const Node *table) {
    if (table->is(Tuple, Vect))
      return table->size() == 0 ||
             !(areAlike(table->children) ||
               (table->is(Vect) && select(table->children, std::not_fn(isNumber)).empty()));
    return isListed(calleeName(*table), "Dict IdDict Set") ||
           (table->is(Ref, Call, Comprehension) &&
            !(*table)[0]
                 .all([](const Node &part) {
                   return part.is(Name) &&
                          isListed(part.name,
                                   "Any Real Number Integer AbstractFloat Function Union");
                 })
                 .empty());
  });
}

/// Whether a field of that name is assigned to, and may take values of several types.
bool isLooseField(const Node &name, const Program &program) {
  const auto isLoose = [&](const Node *field) {
    const Node *type = declaredType(*field);
    return declaredName(*field)->name == name.name &&
           (!type || !program.isLibrary(*type, "Bool Int Int32 Int64 UInt… Float…"));
  };
  return program.has([&](const Node &node) {
    return node.is(Dot) && isTarget(node) && node.parent->is(Assign, Update, Tuple) &&
           node.last().isName(name.name);
  }) && program.has([&](const Node &node) {
    return node.is(MutableStruct) && std::ranges::any_of(fieldsOf(node), isLoose);
  });
}

/// Whether `value` is one of several that may differ in type.
bool picksAmongTypes(const Node &value, const Program &program) {
  if (value.is(If, ShortCircuit, Try))
    return !areAlike(typedParts(value, program));
  if (value.is(Dot))
    return isLooseField(value.last(), program);
  if (value.is(Ref))
    return !isArrayLiteral(value) &&
           !(value.size() == 2 && value[1].is(Integer) &&
             select(originsOf(value[0], program), std::not_fn(ofKind(Tuple))).empty()) &&
           mayBeMixed(value[0], program);
  if (value.size() == 4 && program.callsLibrary(value, "ifelse"))
    return !areAlike({&value[2], &value[3]});
  return program.callsLibrary(value, "get get! something coalesce") ||
         (program.callsLibrary(
              value,
              "filter first last only pop! popfirst! argmax argmin maximum minimum rand shuffle") &&
          std::ranges::any_of(argumentsOf(value),
                              [&](const Node *each) { return mayBeMixed(*each, program); }));
}

} // namespace

bool mayChangeType(const Node &value, const Program &program) {
  Nodes pending = {&value};
  for (std::set<const Node *> seen; !pending.empty();) {
    const Node &next = *pending.back();
    pending.pop_back();
    if (!seen.insert(&next).second)
      continue;
    // What the call itself returns is no concern of its arguments'.
    const Nodes sources = &next == &value && next.is(Call) ? Nodes() : stepBack(next, program);
    const Nodes parts = typedParts(next, program);
    if (isChoiceOfTypes(sources, program) || picksAmongTypes(next, program))
      return true;
    pending.insert(pending.end(), sources.begin(), sources.end());
    pending.insert(pending.end(), parts.begin(), parts.end());
  }
  return false;
}

} // namespace kernlens::syntax
