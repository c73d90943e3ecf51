// Fixes to a function's result and its signature.
#include "Remedies.h"

namespace kernlens::syntax {
namespace {

bool hasNoEffect(const Node &value) { return value.is(Name) || isNumber(value); }

/// Whether a plain call uses what the function returns.
bool resultIsUsed(const Program &program, const Node &function) {
  return std::ranges::any_of(
      program.everywhere(callOf(functionName(function))), [](const Node *call) {
        return !isLaunch(*call) && !isStatement(*call) && !isDiscarded(*call);
      });
}

/// Whether the value is a by-product. If the kernel computes one for its own sake, its author
/// expects to get it.
bool isByProduct(const Node &value) {
  if (value.is(ShortCircuit))
    return value.last().is(Return) || isByProduct(unparenthesised(value.last()));
  if (value.is(Name))
    return value.isName("nothing") || parameterOf(value);
  if (value.is(Assign, Update))
    return value[0].is(Ref);
  return isNumber(value) || value.is(For, While) || calleeName(value).ends_with('!') ||
         (value.is(MacroCall) &&
          (isListed(calleeName(value), "@cu… @print @synchronize") || isByProduct(value.last()))) ||
         isListed(calleeName(value), "sync_… threadfence…");
}

/// Whether it is only ever launched, or called for its effects.
bool isResultIgnored(const Node &function, const Program &program) {
  const std::optional<Nodes> calls = program.callsOf(function);
  return calls && std::ranges::all_of(*calls, [](const Node *call) {
           return isLaunch(*call) || (call->is(Call) && isDiscarded(*call));
         });
}

void dropReturnedValue(Patch &patch, const Node &statement) {
  const Node &value = statement[0];
  if (hasNoEffect(value))
    patch.replace(value, "nothing");
  else if (isStatement(statement))
    patch.replace(statement, statement.begin, value.begin, "")
        .statementAfter(statement, "return nothing");
  else
    patch.replace(statement, statement.begin, value.begin, "(").after(value, "; return nothing)");
}

void endWithNothing(Patch &patch, const Node &function) {
  const Node &body = function.last();
  const Node &tail = body.is(Block) && body.size() > 0 ? body.last() : body;
  const std::string ending = function.is(Function) ? "return nothing" : "nothing";
  if (tail.is(Return, For, While) || tail.isName("nothing") || resultsOf(function).empty())
    return;
  if (hasNoEffect(tail))
    patch.replace(tail, ending);
  else if (&tail != &body)
    patch.statementAfter(tail, ending);
  else if (body.is(Parens))
    patch.after(body[0], "; nothing");
  else if (body.is(Tuple) || (isAssignment(body) && body.last().is(Tuple)))
    patch.wrap(body, "begin ", "; nothing end");
  else
    patch.wrap(body, "(", "; nothing)");
}

bool isIntegerType(std::string_view type) {
  return among(type, {"Int", "Int8", "Int16", "Int32", "Int64", "UInt", "UInt8", "UInt16", "UInt32",
                      "UInt64", "Integer", "Signed", "Unsigned"});
}

bool isFloatType(std::string_view type) {
  return among(type, {"Float16", "Float32", "Float64", "AbstractFloat"});
}

/// As Julia prints it on a 64-bit machine.
std::string canonical(const std::string &type) {
  return among(type, {"Int", "UInt"}) ? type + "64" : type;
}

/// A type that admits both what `declared` does and `actual`; none if it need not or cannot change.
std::optional<std::string> widened(const Node &declared, const std::string &actual) {
  const std::string name = baseName(declared);
  const std::string element = declared.is(Curly) && declared.size() > 1 ? declared[1].text() : "";
  const bool otherElement = (isFloatType(element) || isIntegerType(element)) &&
                            !contains(actual, "{" + canonical(element));
  if (contains(actual, "Array{") || contains(actual, "Vector{") || contains(actual, "Matrix{")) {
    std::optional<std::string> abstract = abstractArrayType(declared);
    if (otherElement)
      return abstract ? abstract->substr(0, abstract->find('{')) : name;
    return abstract;
  }
  const bool admitted = canonical(name) == actual || (name == "Integer" && isIntegerType(actual)) ||
                        (name == "AbstractFloat" && isFloatType(actual));
  if (admitted || !(isIntegerType(name) || isFloatType(name)))
    return std::nullopt;
  if (isIntegerType(name) && isIntegerType(actual))
    return "Integer";
  return isIntegerType(actual) || isFloatType(actual) ? std::optional("Real") : std::nullopt;
}

bool widensFloat(const std::string &from, const std::string &to) {
  return isFloat(from) && isFloat(to) && from < to;
}

/// Converts `argument` to the number type that is declared for it. False if that could lose a value
/// silently, as with more than 7 digits; between integers a conversion throws instead.
bool convertArgument(Patch &patch, const Node &argument, const std::string &actual,
                     const Node &declared) {
  const std::string type = declared.text();
  if (argument.is(Float64) && type == "Float32")
    return argument.text().size() < 9 && narrowLiteral(patch, argument);
  const bool exact = isIntegerType(type) ? isIntegerType(actual)
                                         : widensFloat(actual, type) ||
                                               (argument.is(Integer) &&
                                                argument.text().size() < 8 && type != "Float16");
  if (!exact || among(type, {"Integer", "Signed", "Unsigned", "AbstractFloat"}))
    return false;
  patch.wrap(argument, type + "(", ")");
  return true;
}

/// Whether an integer of type `from` means the same in the wider type `to`, to the method and to
/// whatever takes its result. An unsigned one may be meant to wrap around.
bool widensInteger(const std::string &from, const std::string &to, const Program &program) {
  return canonical(to) == "Int64" && isListed(from, "Int8 Int16 Int32") &&
         !program.has([](const Node &node) {
           return isListed(node.is(Update) ? updateOperator(node) : node.name,
                           "count_… leading_… trailing_… >>> << ~ bit… bswap reinterpret sizeof "
                           "typeof typemax typemin unsigned signed hash");
         });
}

/// Whether every call of `method` gives it a dense array at `position`. A view or a wrapper has
/// other indices, and a call that follows a failing one is never inferred.
bool isGivenDenseArrays(const Node &method, std::size_t position, const Context &context) {
  const Nodes calls = context.program.callsOf(method).value_or(Nodes());
  return std::ranges::all_of(calls, [&](const Node *call) {
    const Node *argument = argumentAt(*call, position);
    return (calls.size() == 1 && isLaunch(*call)) ||
           (argument &&
            (isDeviceType(typeOf(*argument, context)) || isDenseArray(*argument, context.program)));
  });
}

/// Whether the number at `position` can have been meant for no other parameter.
bool hasOnePlace(std::size_t position, const Nodes &parameters,
                 const std::vector<std::string> &arguments) {
  for (std::size_t other = 0; other < parameters.size(); ++other) {
    if (other >= arguments.size())
      return false;
    const Node *declared = declaredType(*parameters[other]);
    if (other != position && (isIntegerType(arguments[other]) || isFloatType(arguments[other])) &&
        !(declared && canonical(declared->text()) == arguments[other]))
      return false;
  }
  return true;
}

/// Leaves the numbers that the method computes with as it declares them, and widens only its
/// arrays.
Fixes meetSignature(const remedy::WidenSignature &remedy, const Node &method,
                    const Context &context) {
  const std::string name = functionName(method);
  const std::optional<Location> &site = context.diagnostic.location;
  const Nodes calls = !site ? Nodes() : context.program.near(*site, [&](const Node &node) {
    return node.is(Call) && (callOf(name)(node) || isLaunch(node)) &&
           argumentsOf(node).size() == remedy.arguments.size();
  });
  const Nodes parameters = parametersOf(method);
  Patch patch;
  bool libraryTypes = true, keepsMeaning = true;
  for (std::size_t position = 0; position < remedy.arguments.size(); ++position) {
    const Node *declared = declaredType(*parameters[position]);
    const std::optional<std::string> type =
        declared ? widened(*declared, remedy.arguments[position]) : std::nullopt;
    if (!type)
      continue;
    libraryTypes &= context.program.isLibrary(*declared, baseName(*declared));
    const Node *argument = calls.size() == 1 ? argumentAt(*calls.front(), position) : nullptr;
    const std::string &actual = remedy.arguments[position];
    if (type == abstractArrayType(*declared)) {
      keepsMeaning &= isDeviceType(actual) && isGivenDenseArrays(method, position, context);
      patch.replace(*declared, *type);
      continue;
    }
    if (!argument || !convertArgument(patch, *argument, actual, *declared))
      return {};
    keepsMeaning &= hasOnePlace(position, parameters, remedy.arguments) &&
                    (isNumber(*argument) ? !argument->is(Float64) || isExactLiteral(*argument)
                                         : runsOnlyAsJudged(*argument, context));
    // The wider arithmetic must end with the method that asks for it, and a narrower may overflow.
    keepsMeaning &= widensFloat(actual, declared->text())
                        ? allUses(*calls.front(), context.program, isStored)
                        : !isIntegerType(declared->text()) ||
                              widensInteger(actual, declared->text(), context.program);
  }
  return patch.fix("make the call and the signature of " + ticked(name) + " agree",
                   context.soleUse && context.program.callsOf(method) && libraryTypes &&
                       keepsMeaning && !remedy.hidesAnother);
}

} // namespace

Fixes propose(const remedy::ReturnNothing &remedy, const Context &context) {
  const Node *function = context.program.firstNear(remedy.function, [&](const Node &node) {
    return isFunction(node) && node.line() <= remedy.function.line;
  });
  if (!function || headOf(*function).isChild(0, Typed) || resultIsUsed(context.program, *function))
    return {};
  Patch patch;
  for (const Node *statement : returnsOf(*function))
    if (statement->size() == 1 && !(*statement)[0].isName("nothing"))
      dropReturnedValue(patch, *statement);
  endWithNothing(patch, *function);
  return patch.fix("make the kernel return `nothing`",
                   isResultIgnored(*function, context.program) &&
                       std::ranges::all_of(resultsOf(*function),
                                           [](const Node *value) { return isByProduct(*value); }));
}

Fixes propose(const remedy::WidenSignature &remedy, const Context &context) {
  const Node *method = context.program.firstNear(remedy.method, isFunction);
  const Nodes parameters = method ? parametersOf(*method) : Nodes{};
  if (!method || parameters.size() < remedy.arguments.size() ||
      (parameters.size() > remedy.arguments.size() &&
       !parameters[remedy.arguments.size()]->is(Keyword)))
    return {};
  Patch patch;
  for (std::size_t position = 0; position < remedy.arguments.size(); ++position)
    if (const Node *declared = declaredType(*parameters[position]))
      if (const std::optional<std::string> type = widened(*declared, remedy.arguments[position]))
        patch.replace(*declared, *type);
  return meetSignature(remedy, *method, context) +
         patch.fix("let " + ticked(functionName(*method)) + " take the types that it is given",
                   false);
}

} // namespace kernlens::syntax
