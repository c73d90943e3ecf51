// Whether another run may give a value another type.
#include "Remedies.h"

#include <set>

namespace kernlens::syntax {
namespace {

/// The type of what these give follows from the types of their arguments, and of the results of a
/// function among those.
constexpr std::string_view stableFunctions =
    "+ - * / ^ ÷ % : ' == != < <= > >= ≤ ≥ ≠ ! & | ⊻ << >> √ abs abs2 sign sqrt cbrt exp… log… "
    "sin… cos… tan… asin acos atan hypot min max clamp floor ceil round trunc div rem mod mod1 cld "
    "fld fma muladd inv real imag conj complex float zero one oftype convert eltype typeof typemin "
    "typemax eps sizeof Bool Int… UInt… Float… Complex… Val Ref Tuple ntuple tuple SVector SMatrix "
    "length size axes eachindex range LinRange CartesianIndices zeros ones fill trues falses rand "
    "randn randperm shuffle similar allocate copy deepcopy collect reshape vec view transpose "
    "adjoint permutedims reverse sort sortperm cumsum repeat hcat vcat Array Vector Matrix adapt "
    "cu get_backend CPU map sum prod maximum minimum mean norm dot count any all ifelse nextpow "
    "prevpow Xoshiro MersenneTwister";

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
    return table->is(Dot) ||
           (table->is(Ref) && !isArrayLiteral(*table) && !isDenseArray((*table)[0], program)) ||
           isListed(calleeName(*table), "Dict IdDict Set tuple Tuple values") ||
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

/// Whether the type of what `call` gives is known not to depend on values, but for the results of
/// the user's functions.
bool isStable(const Node &call, const Program &program) {
  const std::string callee = calleeName(call);
  // An empty collection gives `init` as it is.
  if (keywordOf(call, "init"))
    return false;
  return isLaunch(call) || isDeviceArray(call, program) || isGpuBackEnd(call, program) ||
         program.callsLibrary(call, stableFunctions) || program.structNamed(callee) ||
         !program.methodsOf(callee).empty() ||
         std::ranges::all_of(originsOf(call[0], program), [&](const Node *origin) {
           return origin->is(Lambda) || program.isLibrary(*origin, stableFunctions) ||
                  program.callsLibrary(*origin, "eltype typeof");
         });
}

/// The results of the user's function that `value` names or is.
Nodes resultsBehind(const Node &value, const Program &program) {
  Nodes results;
  for (const Node *method : isFunction(value) ? Nodes{&value} : program.methodsOf(value.name))
    if (!program.isOnlyLaunched(*method) && calleeName(*method->parent) != "@kernel")
      std::ranges::copy(resultsOf(*method), std::back_inserter(results));
  return results;
}

/// Whether the host applies `function`. An operation on the device has the type that is inferred
/// for it.
bool isAppliedOnHost(const Node &function, const Program &program) {
  const Node &user = function.is(Do) ? function : *function.parent;
  return !isLaunch(user) && !program.structNamed(calleeName(user)) && !worksOnDevice(user, program);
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
    // With random data, one run shows nothing of what a function may give in another.
    if (program.drawsRandomNumbers() && &next != &value &&
        !(next.isChild(0, Call) && next.parent == &value)) {
      if (next.is(Call, DotCall, Operator, DotOperator) && !isStable(next, program))
        return true;
      const Nodes results = (next.is(Name) || isFunction(next)) && isAppliedOnHost(next, program)
                                ? resultsBehind(next, program)
                                : Nodes();
      if (isChoiceOfTypes(results, program))
        return true;
      pending.insert(pending.end(), results.begin(), results.end());
    }
    pending.insert(pending.end(), sources.begin(), sources.end());
    pending.insert(pending.end(), parts.begin(), parts.end());
  }
  return false;
}

} // namespace kernlens::syntax
