// Fixes for device code that makes an array, or broadcasts.
#include "Remedies.h"

#include <llvm/ADT/StringExtras.h>
#include <set>

namespace kernlens::syntax {
namespace {

/// Indexing with a range that is kept in a variable.
bool isNamedSlice(const Node &node) {
  return node.is(Ref) && !isTarget(node) && std::ranges::any_of(argumentsOf(node), [](auto *index) {
           const Node *value = valueOf(*index);
           return value && calleeName(unparenthesised(*value)) == ":";
         });
}

/// Whether the slice is kept in a variable while the array under it may change.
bool isSnapshot(const Program &program, const Node &slice) {
  const Node &statement = statementOf(slice);
  const Node *base = &slice[0];
  while (base->is(Dot, Ref))
    base = &(*base)[0];
  const Node *value = &slice;
  while (value->parent->is(Parens, MacroCall, Tuple))
    value = value->parent;
  if (!value->isChild(1, Assign) || (*value->parent)[0].is(Ref) || !base->is(Name))
    return false;
  const std::vector<std::string> fields = {baseName(slice[0])};
  return std::ranges::any_of(mentionsOf(*base), [&](const Node *use) {
    return use->begin > statement.end &&
           program.mayBeWritten(*use, slice[0].is(Dot) ? fields : std::vector<std::string>{});
  });
}

/// Tuples have no `+` or `*`, and never equal an array.
bool needsArray(const Node &literal) {
  const Node *user = literal.above([](const Node &node) { return !node.is(Parens); });
  return user->is(Operator, Comparison) && !among(calleeName(*user), {"in", "∈", "∉"});
}

bool isReduced(const Node &value) {
  return isListed(calleeName(*value.parent), "sum prod any all count maximum minimum") &&
         value.parent->size() == 2;
}

/// Whether the value is kept in a variable only for the next statement to reduce it, once.
bool isReducedAtOnce(const Node &value) {
  if (!value.isChild(1, Assign) || !(*value.parent)[0].is(Name) || !isStatement(*value.parent))
    return false;
  const Nodes uses = mentionsOf((*value.parent)[0]), &statements = value.parent->parent->children;
  const auto next = std::ranges::find(statements, value.parent) + 1;
  return uses.size() == 2 && isReduced(*uses[1]) && next != statements.end() &&
         &statementOf(*uses[1]) == *next && (*next)->is(Assign, Update, Return);
}

/// Whether the expression around `use` gives the same for an array, a view of it and a tuple.
/// `sumsAlike` if they are all added up in one order.
bool takesAnyCollection(const Node &use, bool sumsAlike, const Context &context) {
  const Node &user = *use.parent;
  const auto isScalar = [&](const Node *index) {
    const Node *value = context.program.definitionOf(*index);
    return (value ? *value : *index).all([](const Node &node) { return node.isName(":"); }).empty();
  };
  return use.isChild(1, In) ||
         (readsElement(use) && std::ranges::all_of(argumentsOf(user), isScalar)) ||
         (use.isChild(1, Assign) && user[0].is(Tuple) && isDiscarded(user) &&
          user[0].all(ofKind(Splat)).empty()) ||
         (use.isChild(2, Operator) && context.program.callsLibrary(user, "in ∈ ∉")) ||
         (&user.last() == &use &&
          (context.program.callsLibrary(
               user,
               "length eachindex firstindex lastindex isempty maximum minimum any all count") ||
           (user.size() == 2 && context.program.callsLibrary(user, "first last")) ||
           (sumsAlike && context.program.callsLibrary(user, "sum prod"))));
}

/// Whether the slice has one dimension. A range of Cartesian indices would give it several.
bool isVector(const Node &slice, const Context &context) {
  const auto isInteger = [&](const Node &index) { return isIntegerOr("", index, context); };
  const Nodes ranges = select(argumentsOf(slice), std::not_fn(isInteger));
  if (ranges.size() != 1)
    return false;
  const Node *named = context.program.definitionOf(*ranges.front());
  const Node &range = unparenthesised(named ? *named : *ranges.front());
  return range.isName(":") ||
         (calleeName(range) == ":" && !select(argumentsOf(range), isInteger).empty()) ||
         !context.program.has([](const Node &node) { return node.name.starts_with("Cartesian"); });
}

/// Whether the variable of a loop over `eachindex(array)` does nothing but index that array.
bool onlyIndexesItself(const Node &array) {
  const Node &call = *array.parent;
  if (!array.is(Name) || call.size() != 2 || !call.isChild(1, In) || !(*call.parent)[0].is(Name))
    return false;
  const Node &variable = (*call.parent)[0];
  const Nodes same = mentionsOf(array);
  return writesOf(array).size() == 1 &&
         std::ranges::all_of(mentionsOf(variable), [&](const Node *use) {
           return use == &variable || (use->isChild(1, Ref) && use->parent->size() == 2 &&
                                       std::ranges::count(same, &(*use->parent)[0]) > 0);
         });
}

/// Whether every use of `value` gives the same for a tuple. A broadcast over tuples gives one too.
bool takesTuple(const Node &value, bool sumsAlike, const Context &context, int depth = 0) {
  constexpr int deepest = 8;
  return depth < deepest && allUses(
                                value, context.program,
                                [&](const Node &use) {
                                  if (use.parent->is(DotOperator))
                                    return takesTuple(*use.parent, sumsAlike, context, depth + 1);
                                  return takesAnyCollection(use, sumsAlike, context);
                                });
}

/// Julia adds a short array up from the left, as it does a tuple.
bool isShort(const Node &literal) {
  constexpr std::size_t unrolled = 16;
  if (!literal.is(Comprehension))
    return literal.size() < unrolled;
  const Node &bound =
      literal.last().last().last().is(Operator) ? literal.last().last().last().last() : literal;
  const Node *value = valueOf(bound);
  std::size_t count = 0;
  return llvm::to_integer((value ? *value : bound).text(), count, 10) && count < unrolled;
}

/// False if the edit may change the result: a generator is summed in another order than an array,
/// stops early under `any`, and when it is kept runs only at its use.
bool comprehensionToTuple(Patch &patch, const Node &literal) {
  const Node &generator = literal.last();
  if (literal.size() != 1 || generator.size() != 2 || !generator[1].is(In))
    return true;
  const Node &variable = generator[1][0], &range = generator[1][1];
  if (calleeName(range) == ":" && range.size() == 3 && range[1].text() == "1" &&
      (range[2].is(Integer) || (range[2].is(Name) && isGlobal(range[2])))) {
    patch.replace(literal, "ntuple(" + variable.text() + " -> " + generator[0].text() + ", Val(" +
                               range[2].text() + "))");
    return true;
  }
  if (isReduced(literal))
    patch.replace(literal, generator.text());
  else if (isReducedAtOnce(literal))
    patch.replace(literal, "(" + generator.text() + ")");
  return isListed(calleeName(*literal.parent), "count maximum minimum");
}

bool isTuple(const Node &operand, const Context &context) {
  const std::string type = typeOf(operand, context);
  return type.starts_with("Tuple") || type.starts_with("NTuple");
}

/// Whether a tuple is known to have more than one element.
bool hasSeveral(const Node &tuple, const Context &context) {
  const std::string type = typeOf(tuple, context);
  if (contains(type, "{"))
    return contains(type, ",") && std::ranges::count(type, '{') == 1;
  const Node *value = context.program.definitionOf(tuple);
  const Node &literal = value ? *value : tuple;
  return literal.is(Tuple) && literal.size() > 1 && select(literal.children, ofKind(Splat)).empty();
}

/// Removes the dots of a fused expression, and collects its operands.
void undot(Patch &patch, const Node &node, Nodes &operands) {
  const Node &bare = unparenthesised(node);
  if (!bare.is(DotCall, DotOperator)) {
    operands.push_back(&bare);
    return;
  }
  const Node &callee = bare[0];
  const std::size_t dot = bare.is(DotCall)                 ? callee.end
                          : callee.text().starts_with('.') ? callee.begin
                                                           : callee.begin - 1;
  patch.replace(bare, dot, dot + 1, "");
  for (const Node *argument : argumentsOf(bare))
    undot(patch, *argument, operands);
}

/// False if an operand may be a tuple that the source does not show to be one, or if `map` would
/// make a call once for each element.
bool dropBroadcast(Patch &patch, const Node &broadcast, const Context &context) {
  Nodes operands;
  if (broadcast.is(MacroCall)) {
    operands = broadcast.last().all(ofKind(Name));
    patch.replace(broadcast, broadcast.begin, broadcast.last().begin, "")
        .replace(broadcast, broadcast.last().end, broadcast.end, "");
  } else {
    undot(patch, broadcast, operands);
  }
  std::vector<std::string> tuples, elements;
  for (const Node *tuple : select(operands, [&](auto &node) { return isTuple(node, context); })) {
    const std::size_t index = std::ranges::find(tuples, tuple->text()) - tuples.begin();
    if (index == tuples.size()) {
      const std::string stem = tuple->is(Name) ? tuple->name : "t" + std::to_string(index + 1);
      tuples.push_back(tuple->text());
      elements.push_back(freshName(stem + "_i", *functionOf(broadcast)));
    }
    patch.replace(*tuple, elements[index]);
  }
  if (!tuples.empty())
    patch.wrap(broadcast,
               "map(" + (tuples.size() == 1 ? elements[0] : "(" + joined(elements) + ")") + " -> ",
               ", " + joined(tuples) + ")");
  const bool callsOnce =
      tuples.empty() || broadcast.all(ofKind(Call, MacroCall, Assign, Update)).empty();
  // A broadcast repeats the element of a 1-tuple, and `map` stops there.
  const bool oneLength =
      tuples.size() <= 1 || std::ranges::all_of(operands, [&](const Node *operand) {
        return !isTuple(*operand, context) || hasSeveral(*operand, context);
      });
  return callsOnce && oneLength && std::ranges::all_of(operands, [&](const Node *operand) {
           const Node *value = context.program.definitionOf(*operand);
           const Node &origin = unparenthesised(value ? *value : *operand);
           // Tuples have no arithmetic, and inference saw no array.
           return isTuple(*operand, context) || isNumber(origin) || origin.is(Juxtapose) ||
                  (origin.is(Operator) && context.program.callsLibrary(origin, "+ - * / ^")) ||
                  isListed(typeOf(origin, context), "Float… Int… UInt… Bool");
         });
}

/// Whether two arguments at these positions may share their memory, in any launch of the kernel.
bool mayPassArrayTwice(const std::vector<int> &positions, const Context &context) {
  const Program &program = context.program;
  const std::optional<Location> &line = context.diagnostic.launch;
  const Node *judged = line ? program.launchNear(*line) : nullptr;
  const Node *kernel = judged ? program.methodFor(*judged) : nullptr;
  const std::optional<Nodes> launches = kernel ? program.callsOf(*kernel) : std::nullopt;
  if (!launches)
    return true;
  return positions.size() > 1 && std::ranges::any_of(*launches, [&](const Node *launch) {
           std::set<const Node *> makers;
           return std::ranges::any_of(positions, [&](int position) {
             const Node *argument = argumentAt(*launch, position);
             const Node *maker = argument ? makerOf(*argument, program) : nullptr;
             return !maker || !makers.insert(maker).second;
           });
         });
}

} // namespace

void vectorToTuple(Patch &patch, const Node &literal) {
  const Nodes elements = literal.is(Ref) ? argumentsOf(literal) : literal.children;
  if (elements.empty() || !select(elements, ofKind(Splat)).empty())
    return;
  // A vector promotes its elements to one type.
  const bool mixed = std::ranges::any_of(elements, [&](const Node *element) {
    return element->kind != elements[0]->kind && (isNumber(*element) || isNumber(*elements[0]));
  });
  const std::size_t close = literal.end - 1;
  const std::string_view rest = std::string_view(literal.tree->file().bytes())
                                    .substr(elements[0]->end, close - elements[0]->end);
  const std::string comma = elements.size() == 1 && !contains(rest, ",") ? "," : "";
  if (literal.is(Ref))
    patch.replace(literal, literal[0].end, literal[0].end + 1, ".((")
        .replace(literal, close, literal.end, comma + "))");
  else
    patch.replace(literal, literal.begin, literal.begin + 1, mixed ? "promote(" : "(")
        .replace(literal, close, literal.end, comma + ")");
}

Fixes propose(const remedy::JoinIndices &remedy, const Context &context) {
  const auto isChained = [&](const Node &node) {
    return node.is(Ref) && node.size() == 2 && node[0].is(Ref) && node[0].size() == 2 &&
           node[0][0].isName(remedy.variable);
  };
  const Node *first = context.program.firstNear(remedy.use, isChained);
  if (!first)
    return {};
  Patch patch;
  for (const Node *outer : topStatementOf(*first).all(isChained))
    patch.replace(*outer, (*outer)[0].last().end, outer->last().begin, ", ");
  // The first index may have been meant to choose a column.
  return patch.fix("index " + ticked(remedy.variable) + " with two indices at once", false);
}

Fixes propose(const remedy::SliceToView &remedy, const Context &context) {
  Patch patch;
  bool safe = remedy.onlyRead && !mayPassArrayTwice(remedy.arrays, context);
  const Nodes slices = context.program.near(remedy.slice, [](const Node &node) {
    return (isSlice(node) || isNamedSlice(node)) && !isArrayLiteral(node) &&
           !insideMacro(node, {"@view", "@views"});
  });
  for (const Node *slice : slices) {
    if (context.program.mayBeWritten(*slice) || isSnapshot(context.program, *slice))
      return {};
    // Inference has judged only the slices that allocate.
    const bool ofArgument = isDeviceType(typeOf((*slice)[0], context));
    safe &= ofArgument || slices.size() == 1;
    // A view along several ranges is not added up in the order of its copy, and its indices are
    // Cartesian.
    const bool linear = isVector(*slice, context);
    safe &=
        runsOnlyAsJudged(*slice, context) && allUses(*slice, context.program, [&](const Node &use) {
          if (calleeName(*use.parent) == "eachindex" && !linear && !onlyIndexesItself(use))
            return false;
          return takesAnyCollection(use, linear && ofArgument, context) ||
                 context.program.callsLibrary(*use.parent, "size axes");
        });
    // Without parentheses, the macro would take in whatever follows the slice.
    if (isStatement(*slice) || slice->isChild(1, Assign, ShortFunction) ||
        slice->isChild(0, Return))
      patch.before(*slice, "@view ");
    else
      patch.wrap(*slice, "@view(", ")");
  }
  return patch.fix("take a view in place of a copy", safe);
}

Fixes propose(const remedy::LiteralToTuple &remedy, const Context &context) {
  Patch patch;
  bool safe = remedy.tupleWillDo;
  for (const Node *literal : context.program.near(remedy.literal, [](const Node &node) {
         return isArrayLiteral(node) || node.is(Comprehension);
       })) {
    if (context.program.mayBeWritten(*literal) || needsArray(*literal))
      return {};
    safe &= runsOnlyAsJudged(*literal, context) && takesTuple(*literal, isShort(*literal), context);
    if (literal->is(Comprehension))
      safe &= comprehensionToTuple(patch, *literal);
    else
      vectorToTuple(patch, *literal);
  }
  return patch.fix("do without the array, which needs the heap", safe);
}

Fixes propose(const remedy::DropBroadcast &remedy, const Context &context) {
  const Nodes found = context.program.near(
      remedy.broadcast, [](const Node &node) { return isBroadcast(node) && functionOf(node); });
  Patch patch;
  bool safe = remedy.hasNoArrays;
  for (const Node *broadcast : found) {
    // The host's own broadcast may be on the same line, around the function that it applies.
    const bool outer = std::ranges::any_of(found, [&](const Node *other) {
      return functionOf(*other) != functionOf(*broadcast) && functionOf(*broadcast)->holds(*other);
    });
    if (outer)
      continue;
    safe &= dropBroadcast(patch, *broadcast, context);
    // `@.` leaves out what `$` marks, which is not followed here.
    safe &=
        runsOnlyAsJudged(*broadcast, context) && broadcast->is(DotOperator, DotCall) &&
        !insideMacro(*broadcast, {"@fastmath"}) &&
        // Without its dot, `2f.-1` is a literal.
        broadcast
            ->all([](const Node &node) {
              return node.isChild(1, Juxtapose) && among(node.name, {"f", "e", "E"});
            })
            .empty() &&
        statementOf(*broadcast)
            .all([&](const Node &node) {
              return node.is(DotAssign, DotUpdate) && functionOf(node) == functionOf(*broadcast);
            })
            .empty();
  }
  return patch.fix("drop the inner broadcast", safe);
}

} // namespace kernlens::syntax
