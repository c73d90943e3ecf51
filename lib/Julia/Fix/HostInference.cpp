// Whether the host can tell that an edit makes a type known.
//
// Julia's results depend on inference in two ways. Hints such as `@fastmath` take effect only where
// types are known, and a library may ask what a function will return, as for the element type of an
// empty array. So the code around the edit, and all that calls it, may have no hint, and may be
// given only to libraries' functions that are known not to let the answer show.
#include "Remedies.h"

#include <set>

namespace kernlens::syntax {
namespace {

constexpr std::string_view reordering = "@fastmath @simd muladd evalpoly @evalpoly";
constexpr std::string_view unchecking = "@inbounds @propagate_inbounds";

/// The innermost function or generator that evaluates `node`; null at top level.
const Node *codeAround(const Node &node) {
  const Node *function = functionOf(node);
  const Node *generator = node.above([&](const Node &outer) {
    return outer.is(Generator) && !outer[1].all(ofKind(In)).front()->last().holds(node);
  });
  return generator && (!function || function->holds(*generator)) ? generator : function;
}

class InferenceSearch {
public:
  explicit InferenceSearch(const Context &context) : context(context), program(context.program) {}

  /// Whether no result of the host's depends on what is inferred for `site`.
  bool from(const Node &site) {
    if (!seen.insert(&site).second || isOnlyAsserted(site, program) || isOnDevice(site))
      return true;
    if (!meansWhatItSays(site))
      return false;
    const Node *code = codeAround(site);
    // A field's default is code of constructors that no file shows.
    if (const Node *given = site.above(ofKind(Assign, Keyword));
        !code && given && given->last().holds(site) && given->above(ofKind(Struct, MutableStruct)))
      return false;
    // At top level, only a statement with a loop is compiled.
    if (!code)
      return topStatementOf(site).all(ofKind(For, While)).empty() || !hasHint(topStatementOf(site));
    if (!searched.insert(code).second)
      return true;
    if (hasHint(code->parent->is(MacroCall) ? *code->parent : *code))
      return false;
    if (code->is(Generator))
      return isGatheredBlindly(*code) && from(*code->parent);
    return calleeName(*code->parent) == "@kernel" || isCalledBlindly(*code);
  }

private:
  bool isOnDevice(const Node &node) const {
    const Node *function = functionOf(node);
    return (function && calleeName(*function->parent) != "@kernel" &&
            program.isOnlyLaunched(*function)) ||
           runsOnlyOnDevice(node, context);
  }

  /// The trial runs a portable kernel with its bounds checked, even under `@inbounds`.
  bool hasHint(const Node &code) const {
    return std::ranges::any_of(reachedFrom(code, program), [&](const Node *node) {
      const std::string name = calleeName(*node);
      return (isListed(name, reordering) ||
              (isListed(name, unchecking) && !insideMacro(*node, {"@kernel"}))) &&
             !isOnDevice(*node);
    });
  }

  bool isGatheredBlindly(const Node &generator) {
    const Node &user = *generator.parent;
    if (user.is(Comprehension))
      return user.size() > 1 || hidesElementType(user);
    return program.callsLibrary(user, "sum prod maximum minimum any all count") &&
           !program.watchesErrors();
  }

  /// Whether every use of `function` calls it, or gives it to what keeps its result's type hidden.
  bool isCalledBlindly(const Node &function) {
    if (function.is(Do))
      return isApplied(function[0], function);
    const std::optional<Nodes> values = valuesOf(function);
    const Predicate isBlind = [&](const Node &use) {
      const Node &user = *use.parent;
      if (isLaunched(use) || (use.isChild(0, Call) && isLaunch(user)) || use.isChild(0, Assign) ||
          use.isChild(0, Dot) || (user.is(Other) && user.text().starts_with("export ")))
        return true;
      if (use.isChild(0, Call) && !insideMacro(use, {"@."}))
        return from(user);
      return user.is(Call, DotCall) &&
             (use.isChild(0, Call, DotCall) || use.isChild(1, Call) ||
              worksOnDevice(user, program)) &&
             isApplied(user, user);
    };
    return values && std::ranges::all_of(*values, [&](const Node *value) {
             return allUses(*value, program, isBlind, {.intoFields = true});
           });
  }

  /// The expressions that give `function`, or a struct that it makes callable. None if a library
  /// may call it of its own accord.
  std::optional<Nodes> valuesOf(const Node &function) const {
    const Node &head = headOf(function);
    if (function.is(Lambda) || head.is(Tuple))
      return Nodes{&function};
    if (head.is(Call) && head[0].is(Parens) && head[0][0].is(Typed))
      if (const std::string type = baseName(head[0][0].last()); program.structNamed(type))
        return program.everywhere(callOf(type));
    if (!program.isOwn(function))
      return std::nullopt;
    return usesOfFunction(function, program);
  }

  /// Whether `call`, whose value is that of `whole`, applies a function without showing its type.
  bool isApplied(const Node &call, const Node &whole) {
    if (const Node *dots = call.above(callOf("@.")))
      return (worksOnDevice(*dots, program) || (isDiscarded(*dots) && dots->last().is(Assign)) ||
              hidesElementType(*dots)) &&
             from(*dots);
    if (!call.is(DotCall) &&
        !program.callsLibrary(call, "map map! broadcast broadcast! foreach ntuple maximum minimum "
                                    "any all count sum prod mapreduce reduce"))
      return false;
    if (worksOnDevice(whole, program) || isOnlyAsserted(call, program))
      return from(whole);
    if (call.is(DotCall) || program.callsLibrary(call, "map broadcast"))
      return hidesElementType(whole) && from(whole);
    // The host adds in another order once the function is inferred.
    return !program.callsLibrary(call, "sum prod mapreduce reduce") && from(whole);
  }

  /// Whether nothing would show the element type of `array`, were it empty.
  bool hidesElementType(const Node &array) {
    if (!followed.insert(&array).second || isNeverEmpty(array, program))
      return true;
    return allUses(array, program, [&](const Node &use) {
      const Node &user = *use.parent;
      const auto picksOne = [&](const Node *index) { return isSingle(*index, program); };
      // A comprehension over it would take its own element type from this one.
      if (use.isChild(1, In) && !user.parent->is(For))
        return isOnlyAsserted(use, program);
      if (isOnlyAsserted(use, program) ||
          (readsElement(use) && std::ranges::all_of(argumentsOf(user), picksOne)) ||
          use.isChild(1, In, DotAssign, DotUpdate) || use.isChild(0, Assign) ||
          program.callsLibrary(user, "== != length size axes eachindex isempty"))
        return !user.is(DotOperator, DotCall) || hidesElementType(user);
      return (user.is(DotOperator) || (user.is(DotCall) && !use.isChild(0, DotCall)) ||
              program.callsLibrary(user, "+ - Array collect copy vec")) &&
             hidesElementType(user);
    });
  }

  const Context &context;
  const Program &program;
  std::set<const Node *> seen, searched, followed;
};

} // namespace

bool showsInference(const Nodes &sites, const Context &context) {
  InferenceSearch search(context);
  return !std::ranges::all_of(sites, [&](const Node *site) { return search.from(*site); });
}

bool showsFieldTypes(const Node &definition, const Nodes &fields, const Context &context) {
  const Predicate makesOne = callOf(baseName(structHead(definition)));
  const Nodes sites = context.program.everywhere([&](const Node &node) {
    return makesOne(node) ||
           (node.is(Name) && (node.isChild(1, Dot) || node.parent->is(Parameters, Quote)) &&
            std::ranges::any_of(fields, [&](const Node *field) {
              return declaredName(*field)->name == node.name;
            }));
  });
  return showsInference(sites, context);
}

bool showsInferenceOf(const std::string &global, const Context &context) {
  return showsInference(context.program.everywhere([&](const Node &node) {
    return node.isName(global) &&
           (node.isChild(1, Dot) || (roleOf(node) == Role::Read && isGlobal(node)));
  }),
                        context);
}

} // namespace kernlens::syntax
