// Fixes for device code that reads a global.
#include "Remedies.h"

namespace kernlens::syntax {
namespace {

/// Whether the assignment runs once, in global scope, where `const` may stand before it.
bool canBeConst(const Node &assignment) {
  const Node &statement = assignment.parent->is(Global) ? *assignment.parent : assignment;
  return assignment.is(Assign) && !assignment.last().is(Assign) &&
         (isStatement(statement) || statement.parent->is(Doc)) &&
         !statement.above(
             [](const Node &outer) { return !outer.is(Toplevel, Module, Block, Doc, If, Global); });
}

/// Every write to a global `name`, but for the unqualified ones in other modules than `home`.
Nodes globalWrites(const Program &program, const std::string &name, const Node *home) {
  return program.everywhere([&](const Node &node) {
    if (!node.isName(name))
      return false;
    if (node.isChild(1, Dot))
      return isTarget(*node.parent);
    const Node &module = moduleOf(node);
    const bool elsewhere = home && &module != home &&
                           ((module.is(Module) && home->is(Module)) || node.tree == home->tree);
    return !elsewhere && roleOf(node) == Role::Write && mayBeGlobal(node);
  });
}

/// Whether the one assignment that the source shows of a global is the only one that is ever made.
bool isSetOnlyThere(const Program &program, const Node &write) {
  return program.isLoadedOnce(*write.tree) && !program.has([&](const Node &node) {
    // Within a function only `global` could reach it, which a macro may write too.
    if (node.is(Macro))
      return !node.all([](const Node &part) { return part.is(Global) || part.isName("Expr"); })
                  .empty();
    if (node.isName(write.name) && node.parent->is(Global) && functionOf(node))
      return !hasOnlyKnownMacros(*functionOf(node));
    if (node.isName(write.name))
      return !meansWhatItSays(node) && !node.parent->is(Operator, Juxtapose, Ref);
    // An unknown macro may assign to any name, unless it only stands before a definition.
    return node.is(MacroCall) && !isKnownMacro(calleeName(node)) && !functionOf(node) &&
           !calleeName(node).ends_with("_str") && node.size() > 1 && !isFunction(node.last()) &&
           !node.last().is(Struct, MutableStruct, MacroCall);
  });
}

/// Whether `value` may be a type that holds one of the user's. Julia prints such a type by the name
/// of a constant that has it.
bool mayBecomeAlias(const Node &value, const Program &program) {
  const bool hasOwnTypes = program.has([](const Node &node) {
    return node.is(Struct, MutableStruct) || node.isName("@enum") ||
           (node.is(Other) &&
            (node.text().starts_with("abstract") || node.text().starts_with("primitive")));
  });
  const auto mayBeOwn = [&](const Node &part) {
    return part.is(Name) &&
           !program.isLibrary(part,
                              "Bool Int… UInt… Float… Complex… Tuple NTuple SVector SMatrix Val");
  };
  const auto isKnown = [&](const Node *origin) {
    if (origin->is(Curly, Name))
      return origin->all(mayBeOwn).empty() || !program.methodsOf(origin->name).empty() ||
             (origin->is(Name) && isListed(origin->name, "π pi Inf… NaN… nothing"));
    if (origin->is(Call))
      return isNewArray(*origin, program) || isDeviceArray(*origin, program) ||
             program.structNamed(calleeName(*origin)) ||
             program.callsLibrary(
                 *origin,
                 "Int… UInt… Float… Complex… SVector SMatrix parse length size sum maximum minimum "
                 "min max abs sqrt exp log sin cos floor ceil round div cld range");
    return isNumber(*origin) || isNewArray(*origin, program) ||
           origin->is(Operator, Juxtapose, Tuple, String, Quote, Lambda);
  };
  return hasOwnTypes && !std::ranges::all_of(originsOf(value, program), isKnown);
}

/// The user's functions that the trace passes through, innermost first, without their closures.
Nodes tracedFunctions(const Context &context) {
  Nodes functions;
  for (const Frame &frame : context.diagnostic.trace) {
    const Node *function = context.program.firstNear({frame.file, frame.line}, [&](auto &node) {
      return isFunction(node) && !functionOf(node) && node.line() <= frame.line;
    });
    if (frame.user && function && std::ranges::count(functions, function) == 0)
      functions.push_back(function);
  }
  return functions;
}

/// Whether an assignment at `node` may make a local variable: a macro may put a scope around it.
bool mayBeInScope(const Node &node) {
  return functionOf(node) || node.above([](const Node &outer) {
    return outer.is(MacroCall) &&
           !isListed(calleeName(outer), "@inbounds @fastmath @views @time @elapsed");
  });
}

/// Whether `name` would mean something else than the global inside the definition around `site`.
bool isShadowed(const std::string &name, const Node &site) {
  return !topStatementOf(site)
              .all([&](const Node &node) {
                return node.isName(name) && roleOf(node) != Role::None &&
                       (!isGlobal(node) || (roleOf(node) == Role::Write && mayBeInScope(node)));
              })
              .empty();
}

/// Whether one of the global's `writes` is made before any statement that leads to `call`.
bool isSetBefore(const Node &call, const Nodes &writes, const Program &program) {
  const Nodes starts = program.everywhere([&](const Node &node) {
    return node.parent && &topStatementOf(node) == &node && !node.is(Module) &&
           !node.all([](const Node &part) { return part.is(Call, DotCall) && !functionOf(part); })
                .empty() &&
           std::ranges::count(reachedFrom(node, program), &call) > 0;
  });
  return std::ranges::any_of(writes, [&](const Node *write) {
    return surelyRuns(*write, program) && std::ranges::all_of(starts, [&](const Node *start) {
             return start->tree == write->tree && start->begin >= topStatementOf(*write).end;
           });
  });
}

/// Whether Adapt, which converts an argument and not a global, may run code of the user's.
bool adaptsWithOwnCode(const Program &program) {
  return program.has([&](const Node &node) {
    return isFunction(node) ? among(functionName(node), {"adapt_structure", "adapt_storage"})
                            : calleeName(node) == "@adapt_structure" &&
                                  !program.methodsOf(baseName(node.last())).empty();
  });
}

Fixes passDown(const remedy::PassAsArgument &remedy, const Context &context) {
  const std::string &name = remedy.name;
  const Nodes functions = tracedFunctions(context);
  const std::string spelt = spellingOf(name);
  Patch patch;
  bool launched = false, safe = !context.published && !adaptsWithOwnCode(context.program);
  // An argument would keep the value that the global had at the call.
  const Nodes writes = globalWrites(context.program, name, nullptr);
  const bool mayChange = writes.size() != 1 || !surelyRuns(*writes[0], context.program) ||
                         !isSetOnlyThere(context.program, *writes[0]);
  for (const Node *function : functions) {
    const std::optional<Nodes> calls = context.program.callsOf(*function);
    const Nodes parameters = parametersOf(*function);
    if (!calls || isShadowed(name, *function) ||
        !select(parameters, ofKind(Splat, Keyword)).empty())
      return {};
    for (const Node *use : function->all([&](const Node &node) { return node.isName(name); })) {
      if (remedy.hostArray && context.program.mayBeWritten(*use))
        return {};
      // Inference cannot follow a global that is not constant.
      safe &= !remedy.hostArray || remedy.onlyRead ||
              allUses(*use, context.program, [&](const Node &each) {
                return readsElement(each) || each.isChild(1, In) ||
                       context.program.callsLibrary(*each.parent, "length size axes eachindex");
              });
    }
    safe &= runsOnlyOnDevice(function->last(), context) || !showsInferenceOf(name, context);
    patch.addArgument(headOf(*function), spelt);
    const bool allTried = areAllTried(*calls, context);
    for (const Node *call : *calls) {
      if (!call->is(Call) || isShadowed(name, *call) || &moduleOf(*call) != &moduleOf(*function))
        return {};
      const bool copied = remedy.hostArray && isLaunch(*call);
      patch.addArgument(*call, copied ? spellFor(patch, context, *call, context.vendor.array()) +
                                            "(" + spelt + ")"
                                      : spelt);
      launched |= isLaunch(*call);
      // The argument is read at once, where the function may never have come to the global.
      safe &= allTried || isSetBefore(*call, writes, context.program);
      // A kernel that is compiled once would convert a later value to the type of the first.
      const Node *maker = context.program.definitionOf((*call)[0]);
      safe &= !mayChange || (isLaunch(*call) ? (!maker || !isLaunchMacro(*maker)) &&
                                                   !optionsHaveEffects(*call, context.program)
                                             : runsOnlyOnDevice(*call, context));
      // Only the kernel that was judged is known not to write to its copy.
      safe &= !copied || (runsOnlyAsJudged(function->last(), context) && !writes.empty() &&
                          std::ranges::all_of(writes, [&](const Node *write) {
                            return mayCopyAtLaunch(*write, *call, false, context.program);
                          }));
    }
  }
  return launched ? patch.fix("pass " + ticked(name) + " to the kernel as an argument", safe)
                  : Fixes{};
}

/// A constant tuple is compiled into the kernel, so it also serves where no argument can be added.
Fixes tableToTuple(const remedy::PassAsArgument &remedy, const Context &context) {
  const std::string &name = remedy.name;
  const Nodes writes = globalWrites(context.program, name, nullptr);
  const Node *table =
      writes.size() == 1 && writes[0]->isChild(0, Assign) ? &writes[0]->parent->last() : nullptr;
  if (!table || !isArrayLiteral(*table) || context.program.mayBeWritten(*table))
    return {};
  Patch patch;
  vectorToTuple(patch, *table);
  const Node &assignment = *table->parent;
  if (!assignment.parent->is(Const)) {
    if (patch.empty() || !canBeConst(assignment) || assignment.parent->is(Global))
      return {};
    patch.before(assignment, "const ");
  }
  // `[a, b]` promotes its elements, and a tuple does not.
  const bool oneType = table->is(Ref) || std::ranges::all_of(table->children, [](const Node *each) {
                         return each->is(Integer, Float32, Float64);
                       });
  const bool safe = remedy.tupleWillDo && !context.published && oneType &&
                    !showsInferenceOf(name, context) &&
                    isSetOnlyThere(context.program, *writes[0]) &&
                    allUses(*table, context.program,
                            [&](const Node &use) {
                              const Node &user = *use.parent;
                              return context.program.callsLibrary(user, "length eachindex") ||
                                     use.isChild(1, In) ||
                                     (readsElement(use) && user.size() == 2 &&
                                      (user[1].is(Integer) || runsOnlyAsJudged(use, context)));
                            },
                            {.admits = [](const Node &type) { return type.isName("Any"); }});
  return patch.fix("make " + ticked(name) + " a constant tuple", safe);
}

} // namespace

Fixes propose(const remedy::MakeConst &remedy, const Context &context) {
  const std::string name = remedy.name.substr(remedy.name.rfind('.') + 1);
  Nodes writes = globalWrites(context.program, name, nullptr);
  const Node *home = nullptr;
  if (writes.size() > 1 && context.diagnostic.location) {
    // Modules may each have a global of this name.
    const Node *read = context.program.firstNear(*context.diagnostic.location, [&](auto &node) {
      return node.isName(name) && roleOf(node) == Role::Read;
    });
    home = read ? &moduleOf(*read) : nullptr;
    writes = globalWrites(context.program, name, home);
  }
  if (writes.size() != 1 || roleOf(*writes[0]) != Role::Write || !isTarget(*writes[0]))
    return {};
  const Node &assignment = *writes[0]->above(isAssignment);
  if (!canBeConst(assignment))
    return {};
  // `const a, b = ...` makes all of them constant.
  for (const Node *other : assignment[0].all(ofKind(Name)))
    if (roleOf(*other) == Role::Write &&
        globalWrites(context.program, other->name, home).size() > 1)
      return {};
  const std::size_t start =
      assignment.parent->is(Global) ? assignment.parent->begin : assignment.begin;
  return Patch()
      .replace(assignment, start, assignment.begin, "const ")
      .fix("declare " + ticked(name) + " const",
           !mayBecomeAlias(assignment.last(), context.program) &&
               std::ranges::all_of(assignment[0].all(isTarget), [&](const Node *target) {
                 return !target->is(Name) || (isSetOnlyThere(context.program, *target) &&
                                              !showsInferenceOf(target->name, context));
               }));
}

Fixes propose(const remedy::PassAsArgument &remedy, const Context &context) {
  return movingData(passDown(remedy, context) +
                    (remedy.hostArray ? tableToTuple(remedy, context) : Fixes{}));
}

} // namespace kernlens::syntax
