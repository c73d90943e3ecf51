// Fixes to what a closure captures.
#include "Remedies.h"

namespace kernlens::syntax {
namespace {

/// The outermost closure between a mention of a local variable and its owner, or null.
const Node *closureOf(const Node &mention) {
  const Node &owner = ownerOf(mention);
  const Node *closure = nullptr;
  for (const Node *node = mention.parent; node && node != &owner; node = node->parent)
    if ((isFunction(*node) && !(node->is(Do) && (*node)[0].holds(mention))) ||
        (node->is(Generator) && !(*node)[1].all(ofKind(In)).front()->last().holds(mention)))
      closure = node;
  return closure;
}

/// A mention of `variable` in a closure: at that line if possible, else in the same definition.
const Node *findCapture(const Program &program, const Location &where,
                        const std::string &variable) {
  const auto isCapture = [&](const Node &node) {
    return node.isName(variable) && roleOf(node) != Role::None && !isGlobal(node) &&
           closureOf(node);
  };
  if (const Node *capture = program.firstNear(where, isCapture))
    return capture;
  const Node *statement = program.firstNear(where, isStatement);
  const Nodes captures = statement ? topStatementOf(*statement).all(isCapture) : Nodes{};
  return captures.empty() ? nullptr : captures.front();
}

/// Whether the variable could change between the making of the closure and a call of it.
bool changesLater(const Node &closure, const Node &variable) {
  const bool usedAtOnce = closure.is(Do) || closure.parent->is(Call, Comprehension) ||
                          (closure.parent->is(Parens) && closure.parent->isChild(0, Call, DotCall));
  return !usedAtOnce && std::ranges::any_of(writesOf(variable), [&](const Node *write) {
    return write->begin > closure.begin;
  });
}

/// Whether the closure cannot outlive the next write: no write follows it or shares its loop, or it
/// is given to a function that calls it at once.
bool seesOneValue(const Node &closure, const Node &variable, const Program &program) {
  const Node &user = closure.is(Do) ? closure[0] : *closure.parent;
  const Nodes writes = writesOf(variable);
  const bool isFirst = closure.is(Do) || (closure.isChild(1, Call) &&
                                          argumentsOf(user).size() > (closure.is(Lambda) ? 1 : 0));
  if (user.is(Comprehension) ||
      (isFirst && program.callsLibrary(user, "map map! broadcast broadcast! foreach mapreduce sum "
                                             "prod maximum minimum any all count ntuple")))
    return closure.all([](const Node &node) { return isFunction(node) || node.is(Generator); })
                   .size() == 1 &&
           std::ranges::none_of(writes, [&](const Node *write) { return user.holds(*write); });
  const Node &owner = ownerOf(variable);
  return std::ranges::none_of(writes, [&](const Node *write) {
    const Node *assignment = isTarget(*write) ? write->above(isAssignment) : write;
    return assignment->end > closure.begin || write->above([&](const Node &loop) {
      return loop.is(For, While) && &loop != &owner && owner.holds(loop) && loop.holds(closure);
    });
  });
}

/// Whether `code` assigns to the variable on every path through it.
bool alwaysAssigns(const Node &code, const Nodes &writes) {
  const auto assigns = [&](const Node *part) { return alwaysAssigns(*part, writes); };
  if (code.is(If))
    return code.size() == 3 && assigns(&code[1]) && assigns(&code[2]);
  if (code.is(Assign))
    return std::ranges::any_of(writes, [&](const Node *write) { return code[0].holds(*write); });
  return code.is(Block, Local, MacroCall, Parens) && std::ranges::any_of(code.children, assigns);
}

/// Whether the variable has a value when the closure is made, which a copy needs.
bool isSetBefore(const Node &closure, const Node &variable) {
  const Nodes writes = writesOf(variable);
  if (roleOf(*writes.front()) == Role::Bind && !writes.front()->above(ofKind(Local)))
    return true;
  return closure.above([&](const Node &block) {
    return block.is(Block) && std::ranges::any_of(block.children, [&](const Node *statement) {
             return statement->end <= closure.begin && alwaysAssigns(*statement, writes);
           });
  });
}

/// Gives each closure that only reads the variable a binding of its own.
Fixes rebind(const Node &variable, const Program &program) {
  const std::string name = variable.text();
  Patch patch;
  bool safe = hasOnlyKnownMacros(ownerOf(variable));
  for (const Node *mention : mentionsOf(variable)) {
    const Node *closure = closureOf(*mention);
    if (!closure)
      continue;
    if (changesLater(*closure, variable))
      return {};
    safe &= seesOneValue(*closure, variable, program) && isSetBefore(*closure, variable);
    if (closure->is(Function, ShortFunction) && !functionName(*closure).empty()) {
      // A `let` would hide the function's name from the code after it.
      const std::string copy = freshName("final_" + name, ownerOf(variable));
      patch.statementBefore(statementOf(*closure), copy + " = " + name).replace(*mention, copy);
      safe &= program.methodsOf(functionName(*closure)).size() == 1;
    } else {
      const Node &wrapped = closure->is(Generator) ? *closure->parent : *closure;
      patch.wrap(wrapped, "let " + name + " = " + name + "; ", " end");
      // What is first assigned inside the `let` would not be seen after it.
      safe &= wrapped
                  .all([&](const Node &node) {
                    return roleOf(node) == Role::Write && functionOf(node) == functionOf(wrapped);
                  })
                  .empty();
    }
  }
  return patch.fix("let the closure capture a copy of " + ticked(name) + " that never changes",
                   safe);
}

/// Turns `foreach(xs) do x ... end` or `foreach(x -> ..., xs)` into a loop.
Fixes foreachToLoop(const Node &closure, const Program &program) {
  const Node &call = closure.is(Do) ? closure[0] : *closure.parent;
  const Node &statement = closure.is(Do) ? closure : call;
  if (!closure.is(Do, Lambda) || calleeName(call) != "foreach" || !isStatement(statement) ||
      argumentsOf(call).size() != (closure.is(Do) ? 1 : 2) || parametersOf(closure).size() != 1 ||
      !returnsOf(closure).empty())
    return {};
  const Node &parameter = *parametersOf(closure).front();
  const std::string header = "for " + parameter.text() + " in " + argumentsOf(call).back()->text();
  Patch patch;
  if (closure.is(Do))
    patch.replace(closure, closure.begin, parameter.end, header);
  else
    patch.replace(call, header + "; " + unparenthesised(closure.last()).text() + " end");
  // A loop takes over an `@inbounds` from around it, and a closure does not.
  const bool isUnderHint = closure.above([](const Node &outer) {
    return outer.is(MacroCall) &&
           (outer.size() > 2 || !isListed(calleeName(outer), "@inline @noinline @kernel"));
  });
  return patch.fix("use a loop in place of `foreach`",
                   !isUnderHint && closure.all(callOf("@boundscheck")).empty() &&
                       program.callsLibrary(call, "foreach") && parameter.is(Name, Tuple) &&
                       parameter.all(ofKind(Typed)).empty() &&
                       (closure.is(Do) || closure.isChild(1, Call)) && hasOnlyKnownMacros(closure));
}

/// Keeps the variable in a `Ref`, whose type is known where a box's is not.
Fixes holdInRef(const Node &variable, bool keepsType) {
  const Nodes mentions = mentionsOf(variable);
  const Node &first = *mentions.front();
  if (!first.isChild(0, Assign) || first.parent->parent != &ownerOf(variable).last())
    return {};
  // A Ref converts what is stored in it, and a sum that starts as `0` may not stay an integer.
  const auto countsUp = [](const Node *write) { return write->parent->last().is(Integer); };
  if (!keepsType && first.parent->last().is(Integer) &&
      !std::ranges::all_of(writesOf(variable), countsUp))
    return {};
  Patch patch;
  patch.wrap(first.parent->last(), "Ref(", ")");
  for (const Node *mention : mentions) {
    if (mention->parent->is(String, Parameters) || mention->isChild(0, Typed))
      return {};
    if (mention != &first)
      patch.after(*mention, "[]");
  }
  Fixes fixes = patch.fix("keep " + ticked(variable.name) + " in a `Ref`",
                          keepsType && hasOnlyKnownMacros(ownerOf(variable)));
  for (Fix &fix : fixes)
    fix.mayAllocate = true;
  return fixes;
}

/// Whether a narrower signature still takes every call: the trial makes them all, and no other
/// method could take one in its place.
bool keepsCallers(const Node &function, const Context &context) {
  const std::optional<Nodes> calls = context.program.callsOf(function);
  return !context.published && calls && areAllTried(*calls, context);
}

/// Whether a type variable of `function` with the name of `variable` would hide no other. It holds
/// in the whole function, and the signature may have that name only to declare the variable.
bool hidesNothing(const Node &function, const Node &variable) {
  const Nodes own = mentionsOf(variable);
  return function
      .all([&](const Node &node) {
        return node.isName(variable.name) && roleOf(node) != Role::None &&
               (std::ranges::count(own, &node) == 0 ||
                (function[0].holds(node) && roleOf(node) != Role::Bind));
      })
      .empty();
}

/// Whether `type` names a library's array whose first parameter is the type of its elements.
bool startsWithElementType(const Node &type, const Program &program) {
  return type.is(Name) && program.isLibrary(type, type.name) &&
         (abstractArrayType(type) ||
          isListed(type.name, "AbstractArray AbstractVector AbstractMatrix DenseArray DenseVector "
                              "DenseMatrix StridedArray StridedVector StridedMatrix AnyCu… "
                              "DenseCu… StridedCu… AbstractGPUArray AnyGPUArray"));
}

/// Declares `name` in the signature, where `name = eltype(x)` or `typeof(x)` computed it.
Fixes takeFromSignature(const std::string &name, const Node &value, const Context &context) {
  const std::string query = calleeName(value);
  const std::optional<Parameter> source = among(query, {"eltype", "typeof"}) && value.size() == 2
                                              ? parameterOf(value[1])
                                              : std::nullopt;
  if (!source || functionName(*source->function).empty() || !isStatement(*value.parent) ||
      !isDiscarded(*value.parent))
    return {};
  Patch patch;
  const Node *declared = declaredType(*source->declaration);
  if (!declared)
    patch.after(*declaredName(*source->declaration),
                query == "eltype" ? "::AbstractArray{" + name + "}" : "::" + name);
  else if (query == "eltype" && startsWithElementType(*declared, context.program))
    patch.after(*declared, "{" + name + "}");
  else
    return {};
  return patch.addTypeVariables(*source->function, name)
      .removeStatement(*value.parent)
      .fix("make " + ticked(name) + " a type parameter of " +
               ticked(functionName(*source->function)),
           keepsCallers(*source->function, context) && context.program.callsLibrary(value, query) &&
               hidesNothing(*source->function, (*value.parent)[0]));
}

/// Whether `value` gives the same type wherever it is evaluated, with no effects.
bool isTypeQuery(const Node &value, const Program &program) {
  if (value.is(Name))
    return isGlobal(value) ? !program.defines(value.name) : parameterOf(value).has_value();
  const bool query = value.is(Curly)
                         ? isTypeQuery(value[0], program)
                         : program.callsLibrary(value, "eltype typeof float real promote_type");
  return query && std::ranges::all_of(argumentsOf(value),
                                      [&](auto *each) { return isTypeQuery(*each, program); });
}

/// Makes the closure in a function that takes the type as a parameter, so that it captures nothing.
Fixes rebindAsParameter(const Node &variable, const Context &context) {
  const Node &closure = *closureOf(variable);
  const std::string name = variable.text();
  if (!closure.is(Lambda))
    return {};
  return Patch()
      .wrap(closure, "(((::Type{" + name + "}) where {" + name + "}) -> ", ")(" + name + ")")
      .fix("make the closure where " + ticked(name) + " is a type parameter",
           isSetBefore(closure, variable) && areAllTried({&closure}, context));
}

/// A keyword must keep its name, so closures use a new type parameter in its place.
Fixes typeKeyword(const Node &variable, const Context &context) {
  const Node &function = ownerOf(variable);
  const Nodes writes = writesOf(variable);
  if (!isFunction(function) || functionName(function).empty() || writes.size() != 1 ||
      !writes[0]->above(ofKind(Parameters)))
    return {};
  const Node &declaration = writes[0]->isChild(0, Typed) ? *writes[0]->parent : *writes[0];
  const Node *declared = declaredType(declaration);
  if (declared && !among(declared->text(), {"Type", "DataType"}))
    return {};
  const std::string parameter = freshName("T", function);
  Patch patch;
  patch.replace(declaration, variable.name + "::Type{" + parameter + "}")
      .addTypeVariables(function, parameter);
  for (const Node *mention : mentionsOf(variable))
    if (closureOf(*mention))
      patch.replace(*mention, parameter);
  return patch.fix("use a type parameter in the closure in place of " + ticked(variable.name),
                   keepsCallers(function, context));
}

Fixes unbox(const Node &variable, bool keepsType, const Context &context) {
  const Nodes inner = select(writesOf(variable), [](const Node &node) { return closureOf(node); });
  if (inner.empty())
    return rebind(variable, context.program);
  const Fixes loop = foreachToLoop(*closureOf(*inner.front()), context.program);
  return loop.empty() ? holdInRef(variable, keepsType && runsOnlyAsJudged(variable, context))
                      : loop;
}

Fixes uncaptureType(const Node &variable, const Context &context) {
  const std::string &name = variable.name;
  if (const std::optional<Parameter> parameter = parameterOf(variable)) {
    const Node &declaration = *parameter->declaration;
    const Node *declared = declaredType(declaration);
    if (functionName(*parameter->function).empty() ||
        (declared && !among(declared->text(), {"Type", "DataType"})))
      return {};
    return Patch()
               .replace(declaration.is(Keyword) ? declaration[0] : declaration,
                        "::Type{" + name + "}")
               .addTypeVariables(*parameter->function, name)
               .fix("take " + ticked(name) + " as a type parameter",
                    keepsCallers(*parameter->function, context) &&
                        hidesNothing(*parameter->function, variable)) +
           rebindAsParameter(variable, context);
  }
  const Node *value = valueOf(variable);
  if (!value)
    return typeKeyword(variable, context);
  Fixes declared = takeFromSignature(name, *value, context);
  if (!isTypeQuery(*value, context.program))
    return declared + rebindAsParameter(variable, context);
  Patch patch;
  for (const Node *mention : select(mentionsOf(variable), closureOf))
    patch.replace(*mention, value->text());
  // No variable of the closure, or of a scope around it, may hide one of the expression.
  const bool safe = std::ranges::all_of(value->all(ofKind(Name)), [&](const Node *part) {
    return ownerOf(variable)
        .all([&](const Node &node) {
          return node.isName(part->name) && roleOf(node) != Role::None &&
                 &ownerOf(node) != &ownerOf(*part);
        })
        .empty();
  });
  return declared +
         patch.fix("write " + ticked(value->text()) + " in the closure in place of " + ticked(name),
                   safe);
}

} // namespace

Fixes propose(const remedy::Unbox &remedy, const Context &context) {
  const Node *variable = findCapture(context.program, remedy.closure, remedy.variable);
  return variable ? safeOnlyIf(!showsInference(mentionsOf(*variable), context),
                               unbox(*variable, remedy.keepsType, context))
                  : Fixes();
}

Fixes propose(const remedy::UncaptureType &remedy, const Context &context) {
  const Node *variable = findCapture(context.program, remedy.closure, remedy.variable);
  return variable ? safeOnlyIf(!showsInference(mentionsOf(*variable), context),
                               uncaptureType(*variable, context))
                  : Fixes();
}

} // namespace kernlens::syntax
