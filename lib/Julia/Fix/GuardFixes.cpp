// Fixes that put a test before an operation.
#include "Remedies.h"

namespace kernlens::syntax {
namespace {

/// The condition under which Base's function throws for the float `x`; empty for other functions.
std::string outsideDomain(const std::string &function, const std::string &x) {
  if (among(function, {"sqrt", "log", "log2", "log10"}))
    return x + " < 0";
  if (among(function, {"asin", "acos", "atanh"}))
    return "abs(" + x + ") > 1";
  return function == "log1p" ? x + " < -1" : function == "acosh" ? x + " < 1" : "";
}

/// Whether `value` has no effect, and cannot throw.
bool isPlainArithmetic(const Node &value, const Program &program) {
  const auto isPlain = [&](const Node *part) { return isPlainArithmetic(*part, program); };
  if (value.is(Parens, Juxtapose))
    return std::ranges::all_of(value.children, isPlain);
  if (value.is(Operator))
    return program.callsLibrary(value, "+ - * /") &&
           std::ranges::all_of(argumentsOf(value), isPlain);
  return isNumber(value) ||
         (value.is(Name) && (isGlobal(value) ? program.definitionOf(value) != nullptr
                                             : isSetAt(value, statementOf(value), program)));
}

/// Whether `try` and `if` give the code in `handler` the same variables, and nothing in it converts
/// a value or asks for the exception.
bool needsNoHandler(const Node &handler, const Program &program) {
  const Node *function = functionOf(handler);
  return function && !headOf(*function).isChild(0, Typed) &&
         std::ranges::all_of(handler.all(ofKind(Name)), [&](const Node *name) {
           if (roleOf(*name) == Role::Bind)
             return mentionsOf(*name).size() == 1;
           if (roleOf(*name) == Role::Write)
             return !handler.holds(ownerOf(*name)) &&
                    std::ranges::none_of(writesOf(*name), [](const Node *write) {
                      return write->isChild(0, Typed);
                    });
           return !handler[1].holds(*name) || !name->isChild(0, Call) ||
                  program.isLibrary(*name, "zero one typeof eltype oftype Float32 Float64");
         });
}

} // namespace

Fixes propose(const remedy::TestDomain &remedy, const Context &context) {
  const Program &program = context.program;
  const Node *handler = program.firstNear(remedy.handler, ofKind(Try));
  if (!handler || handler->size() != 2 || !(*handler)[1].is(Catch) || (*handler)[0].size() != 1)
    return {};
  const Node &statement = (*handler)[0][0], &clause = (*handler)[1];
  const bool holdsValue = (statement.is(Return) && statement.size() == 1) ||
                          (statement.is(Assign) && statement[0].is(Name));
  const Node &call = holdsValue ? statement.last() : statement;
  if (!call.is(Call) || call.size() != 2 || !isPlainArithmetic(call[1], program) ||
      !program.callsLibrary(call, calleeName(call)) || !needsNoHandler(*handler, program))
    return {};
  const std::string condition = outsideDomain(calleeName(call), call[1].text());
  if (condition.empty())
    return {};
  // The negation lets a NaN through, for which the function does not throw.
  const std::size_t end =
      clause[0].is(Name) ? clause[0].end : clause.begin + std::string_view("catch").size();
  return Patch()
      .replace(*handler, handler->begin, handler->begin + std::string_view("try").size(),
               "if !(" + condition + ")")
      .replace(clause, clause.begin, end, "else")
      .fix("test the argument of " + ticked(calleeName(call)) + " in place of catching its error",
           isFloat(typeOf(call[1], context)) && !insideMacro(call, {"@fastmath"}) &&
               runsOnlyAsJudged(call, context));
}

} // namespace kernlens::syntax
