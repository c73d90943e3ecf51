// Who else runs the code that an edit changes. Whatever cannot be told from the source counts
// against the edit.
#include "Remedies.h"

#include <set>

namespace kernlens::syntax {
namespace {

/// The definition around `node` that has a name; null at top level.
const Node *namedFunctionOf(const Node &node) {
  const Node *outermost = nullptr;
  for (const Node *function = functionOf(node); function; function = functionOf(*function))
    outermost = functionName(*function).empty() ? outermost : function;
  return outermost;
}

/// Whether `node` runs whenever its function, or its file, runs to the end.
bool isUnconditional(const Node &node) {
  const Node *function = functionOf(node);
  const Node *guard = node.above([&](const Node &outer) {
    return &outer == function || outer.is(If, ShortCircuit, For, While, Try, Generator, Quote);
  });
  return guard == function &&
         (!function || std::ranges::none_of(returnsOf(*function), [&](const Node *exit) {
           return exit->end <= node.begin;
         }));
}

/// Whether a loop around `node` takes its values from anything but a range, and so may give it
/// other types each time.
bool loopsOverValues(const Node &node) {
  return node.above([&](const Node &outer) {
    return outer.is(For, Generator) && std::ranges::any_of(outer.children, [&](const Node *part) {
             return part->is(Filter) ||
                    (part->is(In) && !part->holds(node) && calleeName(part->last()) != ":");
           });
  });
}

/// Whether `maker` makes a portable kernel for a vendor's back end.
bool isForGpu(const Node &maker, const Program &program) {
  const Node *backend = maker.is(Call) ? argumentAt(maker, 0) : nullptr;
  return backend && isGpuBackEnd(*backend, program);
}

/// `oneIsMade` if the run is known to have made one of the calls, which settles it for a lone one.
bool areTried(const Nodes &calls, bool oneIsMade, const Context &context, int depth) {
  constexpr int deepest = 8;
  const bool isMade = oneIsMade && calls.size() == 1;
  if (depth >= deepest || (calls.empty() && !oneIsMade))
    return false;
  return std::ranges::all_of(calls, [&](const Node *call) {
    if ((!isMade && !isUnconditional(*call)) ||
        mayChangeType(call->isChild(0, Call) ? *call->parent : *call, context.program))
      return false;
    const Node *function = functionOf(*call);
    // A closure that is written as an argument is run by that call.
    while (isMade && function &&
           (function->is(Do) || (function->is(Lambda) && function->parent->is(Call))))
      function = functionOf(*function);
    if (!function)
      return context.program.wasChecked(*call->tree);
    const std::optional<Nodes> outer = context.program.callsOf(*function);
    return outer && !context.published && areTried(*outer, isMade, context, depth + 1);
  });
}

/// Walks from a function out through its callers, to the launches.
class CallerSearch {
public:
  CallerSearch(const Context &context, bool sameTypes)
      : context(context), program(context.program), sameTypes(sameTypes) {}

  bool from(const Node &node) {
    if (!meansWhatItSays(node))
      return false;
    const Node *function = namedFunctionOf(node);
    for (const Node *part = &node; part->parent && part != function; part = part->parent)
      if (const Node *found = operationOf(*part);
          found && isOnLaunchLine(*found, context.diagnostic))
        return isTheOperation(*found);
    if (!function)
      return false;
    if (!seen.insert(function).second)
      return true;
    // The trial shows whether the host's assertions still hold.
    const Nodes uses = select(usesOfFunction(*function, program), [&](const Node &use) {
      return !sameTypes || !isOnlyAsserted(use, program) ||
             isOnLaunchLine(use, context.diagnostic) || isLaunch(*use.parent);
    });
    if (!program.isOwn(*function) || uses.empty())
      return false;
    const bool portable = calleeName(*function->parent) == "@kernel";
    const Nodes launches = select(uses, [&](const Node &use) {
      return portable || (use.isChild(0, Call) && isLaunch(*use.parent));
    });
    if (!launches.empty() && sameTypes && !areAllTried(launches, context))
      return false;
    if (sameTypes &&
        std::ranges::any_of(program.callsOf(*function).value_or(Nodes()), [&](const Node *call) {
          return isLaunch(*call) && mayChangeType(*call, program);
        }))
      return false;
    // KernelAbstractions runs a kernel on the host too.
    if (portable)
      return sameTypes || (!context.published && std::ranges::all_of(uses, [&](const Node *use) {
               return use->isChild(0, Call) && isForGpu(*use->parent, program);
             }));
    return std::ranges::all_of(uses, [&](const Node *use) {
      return std::ranges::count(launches, use) > 0 ||
             (!context.published && (use->isChild(0, Call) || isApplied(*use)) &&
              (!sameTypes || givesSameTypes(*use, *uses.front())) && from(*use));
    });
  }

private:
  /// Whether a use of a helper gives it arguments of one type each, and those that `other` does.
  bool givesSameTypes(const Node &use, const Node &other) const {
    if (isOnLaunchLine(use, context.diagnostic))
      return &use == &other;
    // A tuple's elements may differ in type.
    const Node *around = functionOf(use);
    if (!use.isChild(0, Call) || !other.isChild(0, Call) || loopsOverValues(use) ||
        (around && functionName(*around).empty() && !isOnLaunchLine(*around, context.diagnostic)))
      return false;
    return &use == &other ||
           std::ranges::equal(argumentsOf(*use.parent), argumentsOf(*other.parent),
                              [&](const Node *a, const Node *b) {
                                const std::string type = typeOf(*a, context);
                                return !among(type, {"", "Tuple"}) && !type.ends_with('?') &&
                                       type == typeOf(*b, context);
                              });
  }

  /// Whether `function` is given to something that calls it, and does not keep it.
  bool isApplied(const Node &function) const {
    const Node &value = function.parent->is(Parens) ? *function.parent : function;
    const Node &user = value.is(Do) ? value[0] : *value.parent;
    return value.isChild(0, DotCall) || (isLaunch(user) && !value.is(Do)) ||
           ((value.is(Do) || argumentAt(user, 0) == &value ||
             (calleeName(user) == "mapreduce" && argumentAt(user, 1) == &value)) &&
            program.callsLibrary(user, "map map! broadcast broadcast! mapreduce reduce sum prod "
                                       "maximum minimum any all count ntuple"));
  }

  /// The launch or array operation whose function is `part`; null if there is none.
  const Node *operationOf(const Node &part) const {
    if (!part.is(Name, Dot, Lambda, Do))
      return nullptr;
    if (const Node *dots = part.isChild(0, Call) ? part.above(callOf("@.")) : nullptr)
      return dots;
    if (!isApplied(part) && !(part.parent->isChild(0, Call) && isLaunch(*part.parent->parent)))
      return nullptr;
    const Node *whole = &part;
    while (whole->parent->is(Parens, DotCall, DotOperator))
      whole = whole->parent;
    return whole->is(DotCall, DotOperator, Do) ? whole : whole->parent;
  }

  /// Whether `candidate` is what came to the fault. Of two on one line, one may run on the host.
  bool isTheOperation(const Node &candidate) {
    if (!operation)
      operation = &candidate;
    if (isLaunch(candidate))
      return areAllTried({&candidate}, context);
    return operation == &candidate && statementOf(candidate).all(isLaunch).empty() &&
           worksOnDevice(candidate, program) && areAllTried({&candidate}, context);
  }

  const Context &context;
  const Program &program;
  bool sameTypes;
  std::set<const Node *> seen;
  const Node *operation = nullptr;
};

} // namespace

bool isOnLaunchLine(const Node &node, const Diagnostic &diagnostic) {
  const Node &statement = statementOf(node);
  return diagnostic.launch && statement.tree->file().path() == diagnostic.launch->file &&
         statement.line() <= diagnostic.launch->line &&
         diagnostic.launch->line <= statement.lastLine();
}

Nodes usesOfFunction(const Node &function, const Program &program) {
  Nodes uses;
  for (const Node *use : program.usesOf(headOf(function)[0]))
    if (roleOf(*use) != Role::Write)
      uses.push_back(use->isChild(1, Dot) ? use->parent : use);
  return uses;
}

bool runsWithItsStatement(const Node &node) {
  const Node &statement = statementOf(node);
  for (const Node *part = &node; part != &statement; part = part->parent) {
    const Node &user = *part->parent;
    if (!user.is(Call, Operator, Juxtapose, Parens, Tuple, Ref, Splat, Assign, Update, Return,
                 In) &&
        !part->isChild(0, For, ShortCircuit) && !(part->isChild(0, If) && !user.parent->is(If)) &&
        !isListed(calleeName(user), "@inbounds @fastmath @simd"))
      return false;
  }
  return true;
}

bool surelyRuns(const Node &node, const Program &program) {
  return !functionOf(node) && isUnconditional(node) && program.wasChecked(*node.tree);
}

bool areAllTried(const Nodes &calls, const Context &context) {
  return areTried(calls, true, context, 0);
}

bool launchesOnDevice(const Node &launch, const Program &program) {
  const Node *maker = launch[0].is(Call) ? &launch[0] : program.definitionOf(launch[0]);
  return isLaunchMacro(*launch.parent) ||
         (maker && (isLaunchMacro(*maker) || isForGpu(*maker, program)));
}

bool runsOnlyOnDevice(const Node &node, const Context &context) {
  return CallerSearch(context, false).from(node);
}

bool runsOnlyAsJudged(const Node &node, const Context &context) {
  return context.soleUse && CallerSearch(context, true).from(node);
}

} // namespace kernlens::syntax
