// Follows an array through variables, views and the user's functions, looking for a write. Library
// functions are taken at their word: only those whose names end in "!" write.
#include "Program.h"

#include <set>

namespace kernlens::syntax {
namespace {

class WriteSearch {
public:
  WriteSearch(const Program &program, const std::vector<std::string> &fields)
      : program(program), fields(fields) {}

  bool from(const Node &value) {
    if (!value.parent || !seen.insert(&value).second)
      return false;
    const Node &user = *value.parent;
    if (value.isChild(0, DotAssign, DotUpdate) ||
        (value.isChild(0, Assign, Update) && insideMacro(value, {"@."})))
      return true;
    if (value.isChild(0, Ref))
      return isTarget(user) || insideMacro(user, {"@atomic"}) ||
             ((!fields.empty() || insideMacro(user, {"@view", "@views"})) && from(user));
    if (value.isChild(0, Dot))
      return std::ranges::count(fields, user.last().name) > 0 && from(user);
    if (value.isChild(1, Assign) && (user[0].is(Dot) || fromVariablesOf(user[0])))
      return true;
    if (user.is(Call) && !value.isChild(0, Call))
      return fromArgument(user, value);
    if (user.is(Parens, Tuple, Keyword, Parameters, If, MacroCall, Splat, Block) && from(user))
      return true;
    return fromResult(value);
  }

private:
  bool fromVariablesOf(const Node &pattern) {
    for (const Node *name : pattern.all(ofKind(Name)))
      if (roleOf(*name) == Role::Write || roleOf(*name) == Role::Bind)
        for (const Node *use : mentionsOf(*name))
          if (from(*use))
            return true;
    return false;
  }

  /// The name of the function that `call` runs, seeing through a kernel object.
  static std::string targetOf(const Node &call) {
    const Node *maker = call[0].is(Call) ? &call[0] : valueOf(call[0]);
    if (maker && isLaunchMacro(*maker))
      maker = &maker->last();
    return calleeName(maker ? *maker : call);
  }

  bool fromArgument(const Node &call, const Node &argument) {
    const std::string callee = targetOf(call);
    const Nodes methods = program.methodsOf(callee);
    if (methods.empty()) {
      const bool wraps = among(callee, {"view", "reshape", "vec", "transpose", "adjoint", "Ref"}) ||
                         program.structNamed(callee);
      return isLaunch(call) || callee == "pointer" || (wraps && from(call)) ||
             (callee.ends_with('!') && (argument.isChild(1, Call) || callee == "map!"));
    }
    for (const Node *method : methods) {
      const Nodes parameters = parametersOf(*method);
      for (std::size_t position = 0; position < parameters.size(); ++position) {
        const Node *given = parameters[position]->is(Splat) ? nullptr : argumentAt(call, position);
        if ((!given || given == &argument || call.isChild(0, Do)) &&
            fromVariablesOf(*parameters[position]))
          return true;
      }
    }
    return false;
  }

  bool fromResult(const Node &value) {
    const Node *function = functionOf(value);
    if (!function || std::ranges::count(resultsOf(*function), &value) == 0)
      return false;
    return std::ranges::any_of(program.everywhere(callOf(functionName(*function))),
                               [&](const Node *call) { return from(*call); });
  }

  const Program &program;
  const std::vector<std::string> &fields;
  std::set<const Node *> seen;
};

} // namespace

bool Program::mayBeWritten(const Node &value, const std::vector<std::string> &fields) const {
  return WriteSearch(*this, fields).from(value);
}

} // namespace kernlens::syntax
