// Fixes that put a call that works on the device in the place of one that does not.
#include "Core/Support/MathNames.h"
#include "Remedies.h"

namespace kernlens::syntax {
namespace {

/// Rewrites `call` as a call of `function`, which may be "^".
void writeCall(Patch &patch, const Node &call, const std::string &function, const Nodes &operands) {
  if (function == "^" && operands.size() == 2) {
    const std::string power =
        operandText(*operands[0]) + (call.is(DotCall) ? " .^ " : "^") + operandText(*operands[1]);
    const bool tight = among(calleeName(*call.parent), {"^", "'"}) ||
                       call.isChild(0, Ref, Dot, Typed, Juxtapose) || call.isChild(1, Juxtapose);
    patch.replace(call, tight ? "(" + power + ")" : power);
    return;
  }
  std::vector<std::string> texts;
  for (const Node *operand : operands)
    texts.push_back(operand->text());
  patch.replace(call, function + (call.is(DotCall) ? ".(" : "(") + joined(texts) + ")");
}

/// Whether C's function, and Julia's of that name, take `count` operands to mean the same.
bool takesOperands(const std::string &name, std::size_t count) {
  return count == (name.starts_with("fma")                                ? 3
                   : isListed(name, "pow… atan2… fmod… hypot… copysign…") ? 2
                                                                          : 1);
}

/// The name in `:cbrt`, `"cbrt"` or `(:cbrt, library)`.
std::string foreignName(const Node &target) {
  if (target.is(Tuple, Quote, String, Parens) && target.size() > 0)
    return foreignName(target[0]);
  return target.text();
}

/// Julia's name for one of C's floating-point types; empty for any other.
std::string floatTypeOf(const Node &type) {
  return among(type.text(), {"Float32", "Cfloat"})    ? "Float32"
         : among(type.text(), {"Float64", "Cdouble"}) ? "Float64"
                                                      : "";
}

Fixes replaceForeignCall(const Node &call, const Context &context) {
  const Node *target = nullptr;
  Nodes operands = argumentsOf(call), types;
  if (call.is(Call) && operands.size() > 3) {
    target = operands[0];
    types = operands[2]->children;
    types.push_back(operands[1]);
    operands.erase(operands.begin(), operands.begin() + 3);
  } else if (call.is(MacroCall) && call.last().is(Typed) && call.last()[0].is(Call)) {
    target = &call.last()[0][0];
    operands = argumentsOf(call.last()[0]);
    for (const Node *&operand : operands) {
      types.push_back(operand->is(Typed) ? &operand->last() : operand);
      operand = operand->is(Typed) ? &(*operand)[0] : operand;
    }
    types.push_back(&call.last().last());
  }
  const std::string name = !target           ? ""
                           : target->is(Dot) ? baseName(*target)
                                             : foreignName(*target);
  const std::optional<std::string> function = juliaMathName(name);
  if (!function)
    return {};
  // `ccall` converts its arguments, and that decides the precision.
  const std::string type = name.ends_with('f') ? "Float32" : "Float64";
  std::vector<std::string> converted;
  for (const Node *operand : operands)
    converted.push_back(type + "(" + operand->text() + ")");
  const std::string library = !target->is(Tuple, Dot)
                                  ? "libm"
                                  : foreignName(target->is(Dot) ? (*target)[0] : target->last());
  // A variable in the place of a name may stand for any function, or library.
  const bool inLibm =
      isListed(library, "libm libm.so… libm.dylib libopenlibm Base.Math.libm Base.libm_name") &&
      !context.program.defines(library) &&
      (call.is(MacroCall) ? target->is(Name, Dot)
                          : (target->is(Tuple) ? (*target)[0] : *target).is(Quote, String));
  return Patch()
      .replace(call, (*function == "^" ? "(^)" : *function) + "(" + joined(converted) + ")")
      .fix("use Julia's " + ticked(*function) + ", which has a device version",
           inLibm && takesOperands(name, operands.size()) && runsOnlyOnDevice(call, context) &&
               !insideMacro(call, {"@fastmath"}) &&
               std::ranges::all_of(types,
                                   [&](const Node *each) { return floatTypeOf(*each) == type; }));
}

/// Puts a test of `condition` before the statement of `call`. False if it would not always run just
/// when the call does.
bool requireBefore(Patch &patch, const Node &call, const std::string &condition,
                   const std::string &complaint) {
  const Node &statement = statementOf(call);
  if (!functionOf(call) || !runsWithItsStatement(call))
    return false;
  patch.statementBefore(statement, condition + " || error(\"" + complaint + "\")");
  return true;
}

/// Whether a loop over `indices` uses them only as the sole index of those same arrays, where a
/// linear and a Cartesian one do the same.
bool onlyIndexes(const Node &indices) {
  if (!indices.isChild(1, In) || !(*indices.parent)[0].is(Name))
    return false;
  const Node &variable = (*indices.parent)[0];
  return std::ranges::all_of(mentionsOf(variable), [&](const Node *use) {
    return use == &variable || (use->isChild(1, Ref) && use->parent->size() == 2 &&
                                std::ranges::any_of(argumentsOf(indices), [&](const Node *array) {
                                  return array->text() == (*use->parent)[0].text();
                                }));
  });
}

/// Whether `eachindex` asks only for equal lengths: the arrays are all dense, or all vectors.
bool comparesLengths(const Nodes &arrays, const Context &context) {
  const auto isDense = [&](const Node *array) { return isDeviceType(typeOf(*array, context)); };
  const auto isLine = [&](const Node *view) {
    const Nodes operands = view->is(Call) ? argumentsOf(*view) : Nodes();
    const Nodes ranges = select(operands, [&](const Node &index) {
      return &index != operands.front() && !isIntegerOr("", index, context);
    });
    return context.program.callsLibrary(*view, "view") && ranges.size() == 1 &&
           ranges.front()->isName(":");
  };
  return std::ranges::all_of(arrays, isDense) ||
         std::ranges::all_of(arrays, [&](const Node *array) {
           return (isDense(array) && contains(typeOf(*array, context), "Vector{")) ||
                  std::ranges::all_of(originsOf(*array, context.program), isLine);
         });
}

Fixes indexOneArray(const Node &call, const Context &context) {
  const Nodes arrays = argumentsOf(call);
  std::vector<std::string> lengths;
  for (const Node *array : arrays)
    lengths.push_back("length(" + array->text() + ")");
  Patch patch;
  patch.replace(call, arrays[0]->end, arrays.back()->end, "");
  const bool checked =
      std::ranges::all_of(arrays,
                          [&](const Node *array) {
                            return array->is(Dot) ||
                                   (array->is(Name) &&
                                    std::ranges::none_of(writesOf(*array), [&](const Node *write) {
                                      return statementOf(call).holds(*write);
                                    }));
                          }) &&
      requireBefore(patch, call, joined(lengths, " == "), "the arrays differ in length");
  return patch.fix("take the indices of " + ticked(arrays[0]->text()) +
                       " alone, and compare the sizes" + (checked ? " first" : " on the host"),
                   checked && comparesLengths(arrays, context) && onlyIndexes(call) &&
                       context.program.callsLibrary(call, "eachindex") &&
                       runsOnlyAsJudged(call, context));
}

Fixes multiplyWithoutBlas(const Node &call) {
  const Nodes arrays = argumentsOf(call);
  const std::string a = arrays[0]->text(), b = arrays[1]->text();
  Patch patch;
  patch.replace(call, "sum(splat(" + call[0].text() + "), zip(" + a + ", " + b +
                          "); init=zero(eltype(" + a + ")))");
  if (arrays[0]->is(Name, Dot) && arrays[1]->is(Name, Dot))
    requireBefore(patch, call, "length(" + a + ") == length(" + b + ")",
                  "the arrays differ in length");
  // BLAS adds in another order, and loses less to rounding.
  return patch.fix("compute the dot product without BLAS", false);
}

/// The neutral value of a reduction, typed like the elements where the source tells their type.
std::optional<std::string> neutralValue(const Node &call) {
  static const std::map<std::string, std::pair<std::string, std::string>> neutrals = {
      // Unlike 0, `false` leaves the sign of -0.0 alone.
      {"sum", {"zero", "false"}},
      {"prod", {"one", "1"}},
      {"maximum", {"typemin", ""}},
      {"minimum", {"typemax", ""}}};
  const auto found = neutrals.find(calleeName(call));
  const Nodes arguments = argumentsOf(call);
  if (found == neutrals.end() || arguments.empty() || keywordOf(call, "init"))
    return std::nullopt;
  const auto &[function, untyped] = found->second;
  const Node *array = arguments.size() == 1 && !call.isChild(0, Do) ? arguments[0] : nullptr;
  while (array && (array->is(Ref) || among(calleeName(*array), {"view", "@view"})))
    array = &(*array)[array->is(Ref) ? 0 : 1];
  // A generator does not know the type of its elements.
  const Node *source = array ? valueOf(*array) : nullptr;
  if (array && array->is(Name, Dot) && !(source && unparenthesised(*source).is(Generator)))
    return function + "(eltype(" + array->text() + "))";
  return untyped.empty() ? std::nullopt : std::optional(untyped);
}

/// Writes the call once for each of the structs that its methods take, under a test for it. Every
/// branch makes the same call, so Julia still chooses the method, and no method is left for a
/// value that fails the last one's assertion.
Fixes branchOnType(const Node &call, const Nodes &methods, const Program &program) {
  for (std::size_t position = 0; const Node *argument = argumentAt(call, position); ++position) {
    std::vector<std::string> types;
    for (const Node *method : methods) {
      const Nodes parameters = parametersOf(*method);
      const Node *type =
          position < parameters.size() ? declaredType(*parameters[position]) : nullptr;
      if (type && type->is(Name) && program.structNamed(type->name) &&
          std::ranges::count(types, type->text()) == 0)
        types.push_back(type->text());
    }
    if (!argument->is(Name) || !call[0].is(Name) || types.size() != methods.size() ||
        call.isChild(0, Do))
      continue;
    std::string tests;
    for (const std::string &type : std::span(types).first(types.size() - 1))
      tests += argument->text() + " isa " + type + " ? " + call.text() + " : ";
    return Patch()
        .wrap(call, "(" + tests, ")")
        .after(*argument, "::" + types.back())
        .fix("branch on the type of " + ticked(argument->name),
             std::ranges::all_of(methods, [&](const Node *method) {
               return program.isOwn(*method) && !functionOf(*method) &&
                      &moduleOf(*method) == &moduleOf(call) && isGlobal(call[0]);
             }));
  }
  return {};
}

/// Gives an atomic function its operand in the elements' type, as `@atomic` would. Its methods take
/// no other, so a call that worked is unchanged.
Fixes convertAtomicOperand(const Node &call, const Program &program) {
  const Node *named = program.definitionOf(call[1]);
  const Node &pointer = named ? *named : call[1];
  const Node *array = calleeName(pointer) == "pointer" ? argumentAt(pointer, 0) : nullptr;
  if (!array || !array->is(Name) || call[2].is(Splat))
    return {};
  const bool isInSight =
      !named || (writesOf(*array).size() == 1 && functionOf(pointer) == functionOf(call) &&
                 functionOf(call)
                     ->all([&](const Node &node) {
                       return node.isName(array->name) && &ownerOf(node) != &ownerOf(*array);
                     })
                     .empty());
  return Patch()
      .wrap(call[2], "convert(eltype(" + array->text() + "), ", ")")
      .fix("convert " + ticked(shortened(call[2].text(), 40)) + " to the type of the elements of " +
               ticked(array->text()),
           isInSight && program.callsLibrary(pointer, "pointer") &&
               program.callsLibrary(call, calleeName(call)));
}

Fixes replaceCall(const Node &call, const Context &context) {
  const std::string callee = calleeName(call);
  const Nodes arguments = argumentsOf(call);
  if (among(callee, {"ccall", "@ccall"}))
    return replaceForeignCall(call, context);
  if (!call.is(Call))
    return {};
  if (const Nodes methods = context.program.methodsOf(callee); methods.size() > 1)
    return safeOnlyIf(!showsInference({&call}, context),
                      branchOnType(call, methods, context.program));
  if (callee.starts_with("atomic_") && arguments.size() == 2 && functionOf(call))
    return convertAtomicOperand(call, context.program);
  if (callee == "eachindex" && arguments.size() > 1 && !arguments[0]->is(Call))
    return indexOneArray(call, context);
  if (callee == "norm" && arguments.size() == 1) {
    // A sum of squares would overflow where the norm does not. Either rounds more than BLAS.
    const std::string array = arguments[0]->text();
    return Patch()
        .replace(call, "foldl(hypot, " + array + "; init=abs(zero(eltype(" + array + "))))")
        .fix("compute the norm without BLAS", false);
  }
  if (among(callee, {"dot", "⋅"}) && arguments.size() == 2)
    return multiplyWithoutBlas(call);
  // `init` may change the order of a sum, and the type of one of small integers.
  if (const std::optional<std::string> value = neutralValue(call))
    return Patch()
        .after(call.last(), (call.last().is(Parameters) ? ", init=" : "; init=") + *value)
        .fix("give " + ticked(callee) + " an `init`, so that an empty collection is no error",
             false);
  return {};
}

} // namespace

Fixes propose(const remedy::ReplaceRemoved &remedy, const Context &context) {
  const std::string &name = remedy.name;
  const bool warpWide = name.starts_with("shfl") || name.starts_with("vote_");
  const std::optional<std::string> math = juliaMathName(name == "powi" ? "pow" : name);
  Patch patch;
  bool safe = math && context.program.isUnbound(name);
  const Node *outer = nullptr;
  for (const Node *call : context.program.near(remedy.use, callOf(name))) {
    // One that is nested in another is left for the next round.
    if (outer && outer->holds(*call))
      continue;
    outer = call;
    // C's functions compute in floats, where Julia's keep an integer and let it overflow.
    const Nodes operands = argumentsOf(*call);
    const std::string first = operands.empty() ? "" : typeOf(*operands.front(), context);
    const bool alike = std::ranges::all_of(operands, [&](const Node *operand) {
      return typeOf(*operand, context) == first ||
             (math == "^" && operand->is(Integer) && isExactLiteral(*operand));
    });
    // Without its package, the name may be a slip for one of the user's, or mean C's doubles.
    safe &= (*call)[0].is(Dot) && (name.ends_with('f') ? first == "Float32" : isFloat(first)) &&
            alike && takesOperands(name, call->size() - 1) && call->all(ofKind(Splat)).empty() &&
            !insideMacro(*call, {"@fastmath"}) && runsOnlyAsJudged(*call, context);
    // On `CPU()`, Julia's function throws where C's gives NaN.
    safe &= !context.program.has(callOf("@kernel")) || runsOnlyOnDevice(*call, context);
    if (math)
      writeCall(patch, *call, *math, operands);
    else if (warpWide && !name.ends_with("_sync") && call->size() > 1)
      patch.after((*call)[0], "_sync").before((*call)[1], "0xffffffff, ");
  }
  return patch.fix("use " + ticked(math.value_or(name + "_sync")) + " in place of " + ticked(name),
                   safe);
}

Fixes propose(const remedy::SpreadArguments &remedy, const Context &context) {
  const Nodes methods = context.program.methodsOf(remedy.callee);
  const Nodes calls = context.program.near(remedy.call, callOf(remedy.callee));
  if (methods.size() != 1 || calls.size() != 1 || calls.front()->size() != 2)
    return {};
  const Node &splat = calls.front()->last();
  const Nodes parameters = parametersOf(*methods.front());
  if (!splat.is(Splat) || !splat[0].isName(remedy.variable) ||
      !select(parameters, ofKind(Splat, Keyword)).empty())
    return {};
  const std::string array = splat[0].text(), count = std::to_string(parameters.size());
  std::vector<std::string> elements;
  for (std::size_t index = 1; index <= parameters.size(); ++index)
    elements.push_back(array + "[" + std::to_string(index) + "]");
  Patch patch;
  patch.replace(splat, joined(elements));
  const bool checked = requireBefore(patch, splat, "length(" + array + ") == " + count,
                                     "expected " + count + " elements");
  return patch.fix("pass the " + count + " elements of " + ticked(array) + " one by one",
                   checked && writesOf(splat[0]).size() == 1 &&
                       context.program.methodFor(*calls.front()) &&
                       runsOnlyAsJudged(splat, context));
}

Fixes propose(const remedy::ReplaceCall &remedy, const Context &context) {
  const Predicate plain = callOf(remedy.callee), macro = callOf("@" + remedy.callee);
  for (const Node *call : context.program.near(
           remedy.call, [&](const Node &node) { return plain(node) || macro(node); }))
    if (Fixes fixes = replaceCall(*call, context); !fixes.empty())
      return fixes;
  return {};
}

} // namespace kernlens::syntax
