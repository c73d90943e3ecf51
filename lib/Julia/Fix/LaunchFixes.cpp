// Fixes to what a launch passes.
#include "Remedies.h"

#include <llvm/ADT/StringExtras.h>

namespace kernlens::syntax {
namespace {

/// The zero-based position that a field such as "2" stands for.
std::optional<std::size_t> positionOf(const std::string &field) {
  std::size_t number = 0;
  return llvm::to_integer(field, number, 10) && number > 0 ? std::optional(number - 1)
                                                           : std::nullopt;
}

/// The expression that made `value`, looking through variables that are assigned once.
const Node &originOf(const Node &value) {
  const Node &bare = unparenthesised(value);
  const Node *assigned = valueOf(bare);
  return assigned && (assigned->end < bare.begin || bare.isChild(0, Assign)) ? originOf(*assigned)
                                                                             : bare;
}

/// The expression that gave a tuple or struct its `field`, or null. A field that is declared a CPU
/// array would convert a CuArray back, so `patch` makes it generic.
const Node *componentOf(const Node &whole, const std::string &field, const Program &program,
                        Patch &patch) {
  const Node &maker = originOf(whole);
  if (!maker.is(Tuple, Call))
    return nullptr;
  const Node *keyword = keywordOf(maker, field);
  if (maker.is(Tuple)) {
    const std::optional<std::size_t> position = positionOf(field);
    if (position && *position < maker.size() && select(maker.children, ofKind(Splat)).empty())
      return &maker[*position];
    return keyword ? &keyword->last() : nullptr;
  }
  const Node *definition = program.structNamed(calleeName(maker));
  const Nodes fields = definition ? fieldsOf(*definition) : Nodes{};
  for (std::size_t position = 0; position < fields.size(); ++position) {
    if (declaredName(*fields[position])->name != field)
      continue;
    const Node *declared = declaredType(*fields[position]);
    if (declared && abstractArrayType(*declared) &&
        !parametrise(patch, program, *definition, {fields[position]}))
      return nullptr;
    return keyword ? &keyword->last() : argumentAt(maker, position);
  }
  return nullptr;
}

/// The operand that the positions among `fields` lead to, through the nested broadcasts; or null.
const Node *operandAt(const Node *operand, const std::vector<std::string> &fields) {
  if (operand->is(MacroCall))
    operand = &operand->last();
  if (isAssignment(*operand))
    operand = &operand->last();
  else if (operand->parent->is(DotUpdate))
    operand = operand->parent;
  for (const std::string &field : fields) {
    std::optional<std::size_t> position = positionOf(field);
    if (!position || !operand)
      continue;
    const Node &call = unparenthesised(*operand);
    const std::string callee = calleeName(call);
    if (among(callee, {"map", "broadcast", "map!"}))
      *position += (callee == "map!" ? 2 : 1) - (call.isChild(0, Do) ? 1 : 0);
    // `x .^ 2` is lowered to `literal_pow.(^, x, Val(2))`.
    if (callee == "^" && call.last().is(Integer))
      position = 0;
    if (call.is(DotUpdate))
      operand = *position < 2 ? &call[*position] : nullptr;
    else
      operand = callee.empty() ? nullptr : argumentAt(call, *position);
  }
  return operand && !isBroadcast(*operand) && !operand->is(DotUpdate) ? operand : nullptr;
}

/// The operand of an array operation that `fields` lead to: by position through the nested
/// broadcasts, or by name into a closure.
const Node *operandOf(const remedy::MoveToDevice &remedy, const Program &program) {
  for (const std::string &field : remedy.fields)
    if (const Node *captured = program.firstNear(remedy.launch, [&](const Node &node) {
          return node.isName(field) && roleOf(node) == Role::Read && functionOf(node) &&
                 functionOf(node)->is(Lambda, Do) && !functionOf(node)->holds(ownerOf(node));
        }))
      return captured;
  if (const Node *copy = program.firstNear(remedy.launch, ofKind(DotAssign, DotUpdate));
      copy && copy->last().all(isBroadcast).empty())
    return &copy->last();
  // The line may have several, as in `real.(ifft(k .* u))`.
  for (const Node *operation : program.near(remedy.launch, [](const Node &node) {
         return isBroadcast(node) || among(calleeName(node), {"map", "map!", "broadcast"});
       }))
    if (const Node *operand = operandAt(operation, remedy.fields);
        operand && !isDeviceArray(*operand, program))
      return operand;
  return nullptr;
}

Fixes copyToDevice(Patch patch, const Context &context, const Node &array, std::string description,
                   bool safe) {
  const std::string open = spellFor(patch, context, array, context.vendor.array()) + "(";
  return patch.wrap(array, open, ")").fix(std::move(description), safe);
}

/// Whether the host would do the same with a device array in the place of `use`. It adds up in
/// another order there, so only an assertion that the trial makes may compute with it.
bool takesDeviceArray(const Node &use, const Program &program) {
  return (isLaunched(use) && launchesOnDevice(*use.parent, program)) ||
         program.callsLibrary(*use.parent, "Array length size print println") ||
         (onlyReads(use, program) && isOnlyAsserted(use, program));
}

/// Whether a copy of `array`, made where it is put in the launch's `argument`, stays equal to it.
bool copyStaysFresh(const Node &array, const Node &argument, const Node &launch,
                    const Program &program) {
  if (launch.holds(array))
    return meansWhatItSays(array);
  const Node *source = program.definitionOf(array), *holder = program.definitionOf(argument);
  // Only the kernel that was judged is known not to write to the copy.
  return holder && allUses(*holder, program, [&](const Node &use) { return &use == &argument; }) &&
         (isNewArray(array, program) || (source && isNewArray(*source, program) &&
                                         allUses(*source, program, [&](const Node &use) {
                                           return &use == &array || onlyReads(use, program);
                                         })));
}

/// Whether a part of `code` that follows the byte at `offset` may write to an array.
bool mayChangeAfter(std::size_t offset, const Node &code, const Program &program) {
  return !code.all([&](const Node &part) {
                return part.begin > offset && part.parent->begin <= offset &&
                       mayHaveEffects(part, program);
              })
              .empty();
}

/// The expressions that made the arrays whose memory `value` may share.
Nodes rootsOf(const Node &value, const Program &program) {
  const Node &origin = originOf(value);
  if (origin.is(Name))
    return writesOf(origin);
  if (isNewArray(origin, program) || program.callsLibrary(origin, "CuArray Array length size"))
    return {&origin};
  Nodes roots;
  for (const Node *part : origin.children)
    std::ranges::copy(rootsOf(*part, program), std::back_inserter(roots));
  return roots;
}

/// How many of the launch's arguments may share the array's memory. The kernel may write through
/// one what it reads through another.
std::ptrdiff_t timesPassed(const Node &array, const Node &launch, const Program &program) {
  const Nodes roots = rootsOf(array, program);
  // A parameter, or what a function returns, may be any array that was not made for the launch.
  const Node *source = program.definitionOf(array);
  const bool escapes =
      source && !allUses(*source, program, [&](const Node &use) {
        const Node &user = *use.parent;
        return &use == &array || (!launch.holds(use) &&
                                  (isLaunched(use) || onlyReads(use, program) ||
                                   (use.isChild(0, Ref) && isTarget(user)) ||
                                   (use.isChild(0, DotAssign, DotUpdate) && isDiscarded(user)) ||
                                   (use.isChild(1, Call) && isDiscarded(user) &&
                                    program.callsLibrary(user, calleeName(user)))));
      });
  const auto isUnknown = [](const Node *root) { return root->is(Name); };
  return std::ranges::count_if(argumentsOf(launch), [&](const Node *argument) {
    if (!argument->holds(array) && isDeviceArray(*argument, program))
      return false;
    const Nodes others = rootsOf(*argument, program);
    return std::ranges::find_first_of(roots, others) != roots.end() ||
           (escapes && std::ranges::any_of(others, isUnknown)) ||
           (std::ranges::any_of(roots, isUnknown) &&
            std::ranges::any_of(others, [&](const Node *other) {
              return isUnknown(other) ||
                     (isNewArray(*other, program) && !(other->is(Call) && (*other)[0].is(Dot)));
            }));
  });
}

/// Whether `value` is always a view, a transpose or another shape of an array.
bool isWrapper(const Node &value, const Program &program) {
  return std::ranges::all_of(originsOf(value, program), [&](const Node *origin) {
    return calleeName(*origin) == "@view" ||
           program.callsLibrary(*origin, "view transpose adjoint ' reshape");
  });
}

/// Whether `value` is a vector that is written out, or a comprehension, of device arrays.
bool listsDeviceArrays(const Node &value, const Program &program) {
  const Node &list = originOf(value);
  if (list.is(Comprehension))
    return list.size() == 1 && list[0].size() == 2 && isDeviceArray(list[0][0], program);
  return list.is(Vect) && list.size() > 0 &&
         std::ranges::all_of(list.children,
                             [&](const Node *each) { return isDeviceArray(*each, program); });
}

/// Whether such a list surely has one dimension. A comprehension has those of what it runs over.
bool isFlat(const Node &value, const Program &program) {
  const Node &list = originOf(value);
  return list.is(Vect) ||
         (list[0][1].is(In) &&
          std::ranges::all_of(originsOf(list[0][1].last(), program), [&](const Node *origin) {
            return isArrayLiteral(*origin) || origin->is(Tuple) ||
                   (program.callsLibrary(*origin, ":") && (*origin)[1].is(Integer));
          }));
}

/// Whether the kernel only indexes, iterates or measures what `fields` lead to in an argument, and
/// so cannot tell what holds the elements. Unless the edit `keepsShape`, it may not ask for that.
bool seesOnlyElements(const Node &launch, std::size_t position, std::span<const std::string> fields,
                      bool keepsShape, const Program &program) {
  const Node *kernel = program.methodFor(launch);
  const Nodes parameters = kernel ? parametersOf(*kernel) : Nodes();
  const Node *name = position < parameters.size() ? declaredName(*parameters[position]) : nullptr;
  const auto isBlind = [&](const Node &use) {
    return (use.isChild(0, Ref) && !isTarget(*use.parent) &&
            (keepsShape || use.parent->size() == 2) && !insideMacro(use, {"@view", "@views"})) ||
           use.isChild(1, In) || program.callsLibrary(*use.parent, "length eltype") ||
           (keepsShape && program.callsLibrary(*use.parent, "size axes"));
  };
  return name && !declaredType(*parameters[position]) &&
         std::ranges::all_of(mentionsOf(*name), [&](const Node *use) {
           if (use == name)
             return true;
           for (const std::string &field : fields) {
             if (!use->isChild(0, Dot) || !use->parent->last().isName(field))
               return use->isChild(0, Dot) && !positionOf(field);
             use = use->parent;
           }
           return allUses(*use, program, isBlind, {.admits = [](const Node &) { return false; }});
         });
}

/// Whether the array operation that takes `array`, as an operand or through its closure, is on the
/// device already. A device array would otherwise move it there, or break it.
bool meetsDeviceArray(const Node &array, bool captured, const Context &context) {
  if (captured)
    return runsOnlyOnDevice(array, context);
  const Node *operation = &array;
  while (operation->parent->is(Parens, DotCall, DotOperator))
    operation = operation->parent;
  if (const Node *dots = array.above(callOf("@.")))
    operation = dots;
  else if (operation == &array && array.parent->is(Call))
    operation = array.parent;
  return worksOnDevice(*operation, context.program);
}

/// Gives the closure of a `map` or a reduction a device copy of the `array` that it captures.
Fixes copyForClosure(const Node &array, bool safe, const Context &context) {
  const Node &closure = *functionOf(array);
  const Node &operation = closure.is(Do) ? closure : *closure.parent;
  if (!operation.is(Do, Call) || isLaunch(operation) || isGlobal(array))
    return {};
  // The other arguments are evaluated after the copy, and within the `let`.
  for (const Node *argument : (closure.is(Do) ? closure[0] : operation).children)
    safe &=
        argument == &closure || argument->isChild(0, Call) ||
        (!mayHaveEffects(*argument, context.program) &&
         argument
             ->all([&](const Node &node) { return node.isName(array.name) || isAssignment(node); })
             .empty());
  Patch patch;
  const std::string name = array.text();
  const std::string copy =
      spellFor(patch, context, array, context.vendor.array()) + "(" + name + ")";
  return patch.wrap(operation, "let " + name + " = " + copy + "; ", " end")
      .fix("let the closure capture a device copy of " + ticked(name),
           safe && writesOf(array).size() == 1);
}

} // namespace

bool optionsHaveEffects(const Node &launch, const Program &program) {
  Nodes options = select(launch.children, ofKind(Keyword, Parameters));
  if (isLaunchMacro(*launch.parent))
    for (const Node *option : select(launch.parent->children, ofKind(Assign)))
      options.push_back(&option->last());
  for (const Node *rule : program.methodsOf("adapt_structure"))
    options.push_back(&rule->last());
  return std::ranges::any_of(options,
                             [&](const Node *option) { return mayHaveEffects(*option, program); });
}

bool mayCopyAtLaunch(const Node &array, const Node &launch, bool isPassed, const Program &program) {
  return launchesOnDevice(launch, program) && !optionsHaveEffects(launch, program) &&
         (!isPassed || !mayChangeAfter(array.begin, launch, program)) &&
         timesPassed(array, launch, program) <= (isPassed ? 1 : 0);
}

Fixes propose(const remedy::MoveToDevice &remedy, const Context &context) {
  // It is where an array operation stores its result, or a view of that.
  if (!remedy.argument &&
      (remedy.fields.empty() || remedy.fields == std::vector<std::string>{"parent"}))
    return storeThroughHost(remedy.launch, context);
  const Program &program = context.program;
  Patch patch;
  const Node *array = nullptr;
  Nodes holders;
  Fixes forClosure;
  bool isList = false, isBare = true;
  bool copyIsEnough = false, onDevice = false, copyIsSafe = remedy.onlyRead && context.soleUse;
  if (remedy.argument) {
    const Node *launch = program.launchNear(remedy.launch);
    array = launch ? argumentAt(*launch, *remedy.argument) : nullptr;
    // What the kernel writes to a copy would be lost.
    const Node *argument = array;
    copyIsEnough = array && (remedy.onlyRead || !program.mayBeWritten(*array, remedy.fields));
    // A wrapper is copied whole.
    const bool wraps =
        array && remedy.fields == std::vector<std::string>{"parent"} && isWrapper(*array, program);
    const auto fields = std::span(remedy.fields).subspan(wraps ? 1 : 0);
    for (const std::string &field : fields) {
      if (const Node *holder = array ? program.structNamed(calleeName(originOf(*array))) : nullptr)
        holders.push_back(holder);
      array = array ? componentOf(*array, field, program, patch) : nullptr;
    }
    isList = array && listsDeviceArrays(*array, program);
    if (wraps || isList)
      copyIsSafe &= seesOnlyElements(*launch, *remedy.argument, fields,
                                     !isList || isFlat(*array, program), program);
    copyIsSafe = copyIsSafe && array && mayCopyAtLaunch(*array, *launch, true, program) &&
                 program.methodFor(*launch) && areAllTried({launch}, context) &&
                 copyStaysFresh(*array, *argument, *launch, program);
    if (array && array->is(Name) && !launch->holds(*array))
      for (const Node *use : mentionsOf(*array))
        copyIsEnough &= use->begin <= array->begin || !program.mayBeWritten(*use);
    if (wraps && !copyIsEnough)
      return {};
  } else if (array = operandOf(remedy, program); array) {
    const Node *function = functionOf(*array);
    const bool captured = function && function->is(Lambda, Do) && array->is(Name) &&
                          !function->holds(ownerOf(*array));
    onDevice = meetsDeviceArray(*array, captured, context);
    copyIsSafe &= onDevice && areAllTried({array}, context);
    // A further field leads into a wrapper, such as a `Diagonal`, which a copy would lose.
    const std::string last = remedy.fields.empty() ? "x" : remedy.fields.back();
    isBare = captured ? last == array->name : last == "x" || positionOf(last);
    if (captured && (remedy.onlyRead || !program.mayBeWritten(*array)))
      forClosure = copyForClosure(*array, copyIsSafe && isBare, context);
    copyIsSafe &= !mayChangeAfter(array->begin, statementOf(*array), program);
    copyIsEnough = !insideMacro(*array, {"@."}) && !isTarget(*array) && !captured;
  }
  if (!array)
    return {};
  const std::string name = ticked(shortened(array->text(), 40));
  // A constructor of the user's may do anything with its arguments, and a struct that had to become
  // generic for this has other users too.
  const bool alone = std::ranges::all_of(holders, [&](const Node *holder) {
    return program.methodsOf(baseName(structHead(*holder))).empty() &&
           (patch.empty() || (isPlainStruct(*holder, context) &&
                              !showsFieldTypes(*holder, fieldsOf(*holder), context)));
  });
  // A device array cannot hold others.
  if (isList || (remedy.ofDeviceArrays && remedy.argument))
    return patch.wrap(*array, "Tuple(", ")")
        .fix("pass the arrays of " + name + " as a tuple",
             isList && alone && copyIsEnough && copyIsSafe);
  if (remedy.ofDeviceArrays)
    return {};
  Fixes fixes;
  if (copyIsEnough || (!array->is(Name, Dot, Ref) && !remedy.fields.empty()))
    fixes = copyToDevice(patch, context, *array, "copy " + name + " to the device",
                         alone && copyIsEnough && copyIsSafe);
  const Node *value = valueOf(*array);
  if (!value || (!fixes.empty() && fixes.front().safe))
    return fixes + forClosure;
  const auto takesIt = [&](const Node &use) {
    return (&use == array && onDevice) || takesDeviceArray(use, program);
  };
  const auto admits = [&](const Node &type) {
    return program.isLibrary(type, "Any AbstractArray AbstractVector AbstractMatrix");
  };
  return fixes +
         copyToDevice(patch, context, *value, "make " + name + " a device array",
                      alone && isBare && isNewArray(*value, program) &&
                          allUses(*value, program, takesIt, {.admits = admits})) +
         forClosure;
}

} // namespace kernlens::syntax
