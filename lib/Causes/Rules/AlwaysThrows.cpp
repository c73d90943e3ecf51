// A call throws for every input. The site's path runs down to the throw.
#include "Causes/Diagnose/Flow.h"
#include "Matchers.h"

namespace kernlens::rules {
namespace {

using namespace explain;

constexpr RuleId self = RuleId::AlwaysThrows;

const Operand *floatIndex(const Statement &call) {
  if (!among(call.callee, {"getindex", "setindex!", "view", "maybeview"}))
    return nullptr;
  const std::size_t first =
      std::min<std::size_t>(call.callee == "setindex!" ? 3 : 2, call.operands.size());
  const auto found =
      std::find_if(call.operands.begin() + static_cast<std::ptrdiff_t>(first), call.operands.end(),
                   [](const Operand &index) { return vocabulary::isFloat(index.type.known()); });
  return found == call.operands.end() ? nullptr : &*found;
}

std::string thrownType(const Statement &thrower) {
  if (thrower.callee == "throw" && thrower.operands.size() == 2 &&
      thrower.operands[1].type.known() != "Nothing")
    return thrower.operands[1].type.name;
  if (thrower.callee == "setfield!")
    return "an error, because the struct is immutable";
  return thrower.callee == "typeassert" ? "TypeError" : "";
}

Match alwaysThrows(const Site &site) {
  const Statement &call = site.call();
  const std::string name = calleeName(call);
  if (const Operand *index = floatIndex(call)) {
    const std::string variable = nameOf(site.caller(), *index);
    Fault fault = site.faultAtCall(self, variable,
                                   "the index " + (variable.empty() ? "" : ticked(variable) + " ") +
                                       "is a " + index->type.text +
                                       ", and indexing with it always throws an ArgumentError");
    if (!variable.empty()) {
      fault.anchor = {Anchor::Kind::Name, variable};
      fault.key = keyOf(self, placeText(site.caller().method.location) + ":" + variable);
    }
    fault.diagnostic.label = "::" + index->type.text;
    suggest(fault, remedy::IntegerIndex{site.location().value_or(Location{})});
    fault.advice = "compute the index as an integer, with `÷`, `cld` or `floor(Int, x)`";
    return fault;
  }
  if (among(name, {"throw", "error", "rethrow"}))
    return std::nullopt;
  if (call.callee == "indexed_iterate" && call.operands.size() > 1 &&
      isListed(call.operands[1].type.known(), "Int… UInt… Float…")) {
    Fault fault = site.faultAtCall(self, callText(call),
                                   "this assigns one " + call.operands[1].type.text +
                                       " to several variables, which always throws a BoundsError");
    fault.advice =
        site.kernel->facts.origin == "kernelabstractions"
            ? "give them a tuple; for an index in each dimension, write `@index(Global, NTuple)`"
            : "give them a tuple, with a value for each";
    return fault;
  }
  std::string thrown = thrownType(site.last());
  for (const Step step : site.beneath())
    if (thrown.empty() && contains(site.kernel->statement(step).callee, "inexact"))
      thrown = "InexactError";
  Fault fault = site.faultAtCall(self, callText(call),
                                 ticked(callText(call)) + " always throws" +
                                     (thrown.empty() ? " with these arguments" : " " + thrown));
  fault.diagnostic.label = "::Union{}";
  fault.advice = name.starts_with("shfl") ? "lanes count from 1 in Julia, so the first lane is 1"
                                          : "check the arguments' types and constant values";
  return fault;
}

/// Older versions of GPUCompiler say that such a kernel returns a value.
LogMatch loggedRefusal(const LoggedRefusal &refusal) {
  if (refusal.returnedType() != "Union{}")
    return std::nullopt;
  return Reading{self,
                 refusal.name,
                 refusal.kernel + " throws for every input",
                 "",
                 "a call in it has no method, or a name is not defined",
                 NextStep::Check};
}

} // namespace

template <>
Matchers matchersOf<self>() {
  return {.anyThrower = alwaysThrows, .namesWholeCall = true, .loggedRefusal = loggedRefusal};
}

} // namespace kernlens::rules
