// Where a value comes from.
#include "Remedies.h"

#include <set>

namespace kernlens::syntax {
namespace {

constexpr int deepest = 8;

/// The one expression that a variable, a parameter or parentheses stand for; otherwise null.
const Node *sourceOf(const Node &value, const Program &program) {
  if (value.is(Parens))
    return &value[0];
  const std::optional<Parameter> parameter = parameterOf(value);
  if (!parameter)
    return program.definitionOf(value);
  const Nodes calls = program.callsOf(*parameter->function).value_or(Nodes());
  return calls.size() == 1 && calls.front()->is(Call) && !insideMacro(*calls.front(), {"@."})
             ? argumentAt(*calls.front(), parameter->position)
             : nullptr;
}

/// What the `write` of a variable gives it; null if that is no expression of the source.
const Node *valueGiven(const Node &write) {
  if (write.isChild(0, Assign))
    return &write.parent->last();
  const Node &pattern = *write.parent;
  if (!pattern.is(Tuple) || !pattern.isChild(0, Assign))
    return nullptr;
  const Node &values = pattern.parent->last();
  if (!values.is(Tuple) || values.size() != pattern.size() ||
      !pattern.parent->all(ofKind(Splat, Keyword)).empty())
    return nullptr;
  return &values[std::ranges::find(pattern.children, &write) - pattern.children.begin()];
}

/// The parameter that `name` means or, if that is reassigned, declares.
std::optional<Parameter> parameterGiving(const Node &name) {
  const Node *function = roleOf(name) == Role::Bind ? functionOf(name) : nullptr;
  const Nodes parameters = function ? parametersOf(*function) : Nodes();
  for (std::size_t position = 0; position < parameters.size(); ++position)
    if (declaredName(*parameters[position]) == &name && !parameters[position]->is(Splat))
      return Parameter{function, parameters[position], position};
  return parameterOf(name);
}

/// Tells where values live, whichever way the program goes.
class PlaceSearch {
public:
  explicit PlaceSearch(const Program &program) : program(program) {}

  /// Whether `value` is a device array or, with `orHost`, an `Array`.
  bool isArray(const Node &value, bool orHost) {
    return allOrigins(value, [&](const Node &origin) {
      // In `x = f.(x)`, the result is such an array if every earlier `x` was.
      if (std::ranges::count(open, std::pair(&origin, orHost)) > 0)
        return true;
      open.emplace_back(&origin, orHost);
      const bool made = makesArray(origin, orHost);
      open.pop_back();
      return made;
    });
  }

  bool isGpuBackEnd(const Node &value) {
    return allOrigins(value, [&](const Node &origin) {
      if (program.callsLibrary(origin, "get_backend") && origin.size() == 2)
        return isArray(origin[1], false);
      return vendorWith(&Vendor::portableBackEnd, calleeName(origin)) != nullptr;
    });
  }

private:
  bool allOrigins(const Node &value, const Predicate &test) {
    const Nodes origins = --steps > 0 ? originsOf(value, program) : Nodes();
    return !origins.empty() &&
           std::ranges::all_of(origins, [&](const Node *origin) { return test(*origin); });
  }

  bool makesArray(const Node &origin, bool orHost) {
    const std::string callee = calleeName(origin);
    if (origin.is(DotCall, DotOperator) || program.callsLibrary(origin, "map + - * /"))
      return std::ranges::any_of(argumentsOf(origin),
                                 [&](const Node *part) { return isArray(*part, orHost); });
    if (!origin.is(Call) || origin.size() < 2 || !program.callsLibrary(origin, callee))
      return orHost && (isArrayLiteral(origin) || origin.is(Comprehension));
    if (isListed(callee, "similar copy reshape vec cumsum sort reverse fft ifft rfft irfft"))
      return isArray(origin[1], orHost);
    // Adapt leaves a range or a number as it is.
    if (callee == "adapt")
      return origin.size() == 3 && isArray(origin[2], true) &&
             (vendorOfArray(baseName(origin[1])) || isGpuBackEnd(origin[1]));
    const Node &function = origin[0];
    return vendorOfArray(callee) || vendorWith(&Vendor::narrowing, callee) ||
           (isNewArray(origin, program) &&
            (orHost || (function.is(Dot) && vendorWith(&Vendor::package, function[0].name)))) ||
           (isListed(callee, "zeros ones allocate") && isGpuBackEnd(origin[1]));
  }

  const Program &program;
  /// The origins whose answer is being worked out.
  std::vector<std::pair<const Node *, bool>> open;
  int steps = 200;
};

} // namespace

Nodes stepBack(const Node &value, const Program &program) {
  Nodes sources;
  if (value.is(Parens))
    return value.children;
  if (value.is(Call)) {
    const Node *method =
        isLaunch(value) || insideMacro(value, {"@."}) ? nullptr : program.methodFor(value);
    return method && !headOf(*method).isChild(0, Typed) && !method->parent->is(MacroCall)
               ? resultsOf(*method)
               : Nodes();
  }
  if (!value.is(Name))
    return {};
  if (const std::optional<Parameter> parameter = parameterGiving(value)) {
    for (const Node *call : program.callsOf(*parameter->function).value_or(Nodes()))
      sources.push_back(call->is(Call) && !insideMacro(*call, {"@."})
                            ? argumentAt(*call, parameter->position)
                            : nullptr);
    return std::ranges::count(sources, nullptr) > 0 ? Nodes() : sources;
  }
  if (roleOf(value) != Role::Read)
    return {};
  for (const Node *use : program.usesOf(value))
    if (use->isChild(1, Dot) ? isTarget(*use->parent) : roleOf(*use) != Role::Read) {
      const Node *given = valueGiven(*use);
      sources.push_back(given ? given : use);
    }
  return sources;
}

Nodes originsOf(const Node &value, const Program &program) {
  Nodes origins, pending = {&value};
  for (std::set<const Node *> seen; !pending.empty();) {
    const Node *next = pending.back();
    pending.pop_back();
    if (!seen.insert(next).second)
      continue;
    const Nodes sources = stepBack(*next, program);
    if (sources.empty())
      origins.push_back(next);
    pending.insert(pending.end(), sources.begin(), sources.end());
  }
  return origins;
}

bool isSetAt(const Node &variable, const Node &statement, const Program &program) {
  const Node *value = program.definitionOf(variable);
  return parameterOf(variable) ||
         (value && isStatement(*value->parent) && value->parent->parent->holds(statement) &&
          value->end <= statement.begin);
}

bool isNewArray(const Node &value, const Program &program) {
  return isArrayLiteral(value) || value.is(Comprehension, Concatenation, DotCall, DotOperator) ||
         program.callsLibrary(value, "zeros ones fill rand randn similar collect copy") ||
         (program.callsLibrary(value, "Array Vector Matrix") && value[0].is(Curly));
}

const Node *makerOf(const Node &value, const Program &program, int depth) {
  if (isNewArray(value, program) || program.callsLibrary(value, "allocate") ||
      (vendorOfArray(calleeName(value)) && program.callsLibrary(value, calleeName(value))))
    return &value;
  const Node *source = sourceOf(value, program);
  // `cu` gives back what is on the device already.
  if (program.callsLibrary(value, "cu") && value.size() == 2)
    source = &value[1];
  return source && depth < deepest ? makerOf(*source, program, depth + 1) : nullptr;
}

bool isDeviceArray(const Node &value, const Program &program) {
  return PlaceSearch(program).isArray(value, false);
}

bool isDenseArray(const Node &value, const Program &program) {
  return PlaceSearch(program).isArray(value, true);
}

bool isGpuBackEnd(const Node &value, const Program &program) {
  return PlaceSearch(program).isGpuBackEnd(value);
}

bool worksOnDevice(const Node &operation, const Program &program) {
  const auto isOne = [&](const Node *part) { return isDeviceArray(*part, program); };
  const Node &call = operation.is(Do) ? operation[0] : operation;
  if (call.is(MacroCall))
    return std::ranges::any_of(call.all(ofKind(Name)), [&](const Node *name) {
      return name->parent->is(Call, Operator, Assign, Update) && isOne(name) &&
             call.all([](const Node &node) { return node.is(Other); }).empty();
    });
  return (call.is(Call, DotCall, DotOperator) && std::ranges::any_of(argumentsOf(call), isOne)) ||
         (call.isChild(1, DotAssign, DotUpdate) && isOne(&(*call.parent)[0]));
}

} // namespace kernlens::syntax
