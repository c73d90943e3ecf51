// Fixes to the definition of a struct.
#include "Remedies.h"

namespace kernlens::syntax {
namespace {

/// Whether something gives the type's parameters by hand, and so would miss a new one.
bool hasExplicitConstructor(const Program &program, const Node &definition) {
  const std::string name = baseName(structHead(definition));
  return !definition.last().all(callOf("new")).empty() ||
         !program
              .everywhere([&](const Node &node) {
                return node.is(Curly) && node.isChild(0, Call) && baseName(node) == name;
              })
              .empty();
}

void setFieldType(Patch &patch, const Node &field, const std::string &type) {
  if (const Node *declared = declaredType(field))
    patch.replace(*declared, type);
  else
    patch.after(*declaredName(field), "::" + type);
}

/// A struct with type parameters no longer converts the arguments of its other fields. This is the
/// constructor that does, for a struct whose only parameter is the type of `field`.
std::string convertingConstructor(const Node &definition, const Node &field) {
  std::vector<std::string> names;
  for (const Node *other : fieldsOf(definition))
    names.push_back(declaredName(*other)->text());
  const std::string type = structHead(definition).text(), arguments = "(" + joined(names) + ")";
  return type + arguments + " = " + type + "{typeof(" + declaredName(field)->text() + ")}" +
         arguments;
}

/// The places that name a struct, but for its own head.
Nodes usesOfType(const Node &definition, const Program &program) {
  const std::string name = baseName(structHead(definition));
  return program.everywhere(
      [&](const Node &node) { return node.isName(name) && !definition[0].holds(node); });
}

/// Whether the values of a struct are only taken apart or called, so that nothing sees their type:
/// no `typeof`, no printing, no container, and no choice between methods. With `untilLaunch`, what
/// a kernel does with them does not count.
bool isTypeUnseen(const Node &definition, const Program &program, bool untilLaunch = false) {
  const auto isOpaque = [&](const Node &use) {
    return use.isChild(0, Dot, Call, DotCall, Assign) || (untilLaunch && isLaunched(use));
  };
  return std::ranges::all_of(usesOfType(definition, program), [&](const Node *use) {
    const Node &named = use->isChild(1, Dot) ? *use->parent : *use;
    const Node &type = named.isChild(0, Curly) ? *named.parent : named;
    const Node *function = type.above(isFunction);
    const bool inHead = function && headOf(*function).holds(type);
    // A struct that is called gets its own value.
    if (inHead && headOf(*function)[0].holds(type) && type.isChild(1, Typed))
      return std::ranges::all_of(mentionsOf((*type.parent)[0]), [&](const Node *self) {
        return self->parent == type.parent || isOpaque(*self);
      });
    if (type.isChild(0, Call) && !inHead && !definition.holds(type))
      return allUses(*type.parent, program, isOpaque, {.intoFields = true});
    return inHead || definition.holds(type) || type.parent->is(Typed, ImportPath) ||
           calleeName(*type.parent) == "@adapt_structure";
  });
}

/// Whether the default constructor gives a field of this type its argument as it is, or throws.
bool neverConverts(const Node &field, const Program &program) {
  const Node *type = declaredType(field);
  return !type || (type->is(Name) && program.isLibrary(*type, "Any Function AbstractArray "
                                                              "AbstractVector AbstractMatrix"));
}

/// A struct with type parameters no longer converts its arguments, which only a call that the trial
/// makes can show to be harmless.
bool takesSameArguments(const Node &definition, const Context &context) {
  const Nodes calls = context.program.everywhere(callOf(baseName(structHead(definition))));
  return std::ranges::all_of(
             fieldsOf(definition),
             [&](const Node *field) { return neverConverts(*field, context.program); }) ||
         areAllTried(calls, context) || std::ranges::all_of(calls, [&](const Node *call) {
           return runsOnlyAsJudged(*call, context);
         });
}

/// `cu` leaves a range as it is.
bool mayStayLazy(const Node &value, const Program &program) {
  return std::ranges::any_of(originsOf(value, program), [&](const Node *origin) {
    return origin->is(Call) && vendorWith(&Vendor::narrowing, calleeName(*origin)) &&
           !origin->last().is(DotCall) && !isDenseArray(origin->last(), program);
  });
}

/// A field that is declared a CuArray copies any other array that it is given.
bool isGivenDeviceArrays(const Node &definition, const Nodes &fields, const Program &program) {
  const Nodes all = fieldsOf(definition);
  for (const Node *call : program.everywhere(callOf(baseName(structHead(definition)))))
    for (const Node *field : fields) {
      const Node *keyword = keywordOf(*call, declaredName(*field)->name);
      const Node *given = keyword ? &keyword->last()
                                  : argumentAt(*call, std::ranges::find(all, field) - all.begin());
      if (!given || !isDeviceArray(*given, program) || mayStayLazy(*given, program))
        return false;
    }
  return true;
}

/// Whether only fields are ever read of the values of a struct, so that none is known by identity.
bool isUsedByValue(const Node &definition, const Context &context) {
  return !context.published &&
         std::ranges::all_of(usesOfType(definition, context.program), [&](const Node *use) {
           const Node &type = use->isChild(0, Curly) ? *use->parent : *use;
           return type.parent->is(Typed) ||
                  (type.isChild(0, Call) && allUses(*type.parent, context.program,
                                                    [](const Node &value) {
                                                      return value.isChild(0, Dot) &&
                                                             !isTarget(*value.parent);
                                                    },
                                                    {.intoFields = true}));
         });
}

/// Whether the kernel that was judged may read a field of that name.
bool kernelMayRead(const Node &field, const Context &context) {
  const std::optional<Location> &line = context.diagnostic.launch;
  const Node *launch = line ? context.program.launchNear(*line) : nullptr;
  const Node *kernel = launch ? context.program.methodFor(*launch) : nullptr;
  return !kernel ||
         std::ranges::any_of(reachedFrom(*kernel, context.program), [&](const Node *node) {
           return node->isChild(1, Dot) && node->isName(declaredName(field)->name);
         });
}

/// Adapt exports neither its macro nor the function that it extends.
void importAdapt(Patch &patch, const Node &definition) {
  const Nodes imports = moduleOf(definition).all([&](const Node &node) {
    return node.is(ImportPath) && node.parent->is(Using, Import) && node.text() == "Adapt" &&
           node.begin < definition.begin && &moduleOf(node) == &moduleOf(definition);
  });
  if (imports.empty())
    patch.addImportLine(definition, "import Adapt");
}

} // namespace

std::optional<std::string> abstractArrayType(const Node &type) {
  std::string name = baseName(type);
  for (const std::string_view prefix : {"Dense", "Strided", "Any"})
    if (name.starts_with(prefix))
      name.erase(0, prefix.size());
  if (const Vendor *vendor = vendorOfArray(name))
    name.erase(0, vendor->prefix.size());
  if (!among(name, {"Array", "Vector", "Matrix"}))
    return std::nullopt;
  // A CuArray's last parameter is its kind of memory.
  std::vector<std::string> parameters;
  for (const Node *parameter : type.is(Curly) ? argumentsOf(type) : Nodes{})
    if (parameters.size() < (name == "Array" ? 2U : 1U))
      parameters.push_back(parameter->text());
  return "Abstract" + name + (parameters.empty() ? "" : "{" + joined(parameters, ",") + "}");
}

bool isPlainStruct(const Node &definition, const Context &context) {
  const std::string name = baseName(structHead(definition));
  // Its values are made by the default constructor alone, and its type is named only there and in
  // signatures.
  return !context.published && definition.is(Struct) && context.program.methodsOf(name).empty() &&
         isTypeUnseen(definition, context.program) &&
         std::ranges::all_of(usesOfType(definition, context.program), [](const Node *use) {
           const Node *function = use->above(isFunction);
           return use->isChild(0, Call) || calleeName(*use->parent) == "@adapt_structure" ||
                  (function && headOf(*function).holds(*use) && use->parent->is(Typed));
         });
}

bool parametrise(Patch &patch, const Program &program, const Node &definition,
                 const Nodes &fields) {
  if (hasExplicitConstructor(program, definition))
    return false;
  std::vector<std::string> names, declarations;
  for (const Node *field : fields) {
    const Node *declared = declaredType(*field);
    const std::string bound =
        declared ? abstractArrayType(*declared).value_or(declared->text()) : "Any";
    const std::string stem = bound == "Function"                                         ? "F"
                             : bound.starts_with("Abstract") && bound != "AbstractFloat" ? "A"
                                                                                         : "T";
    std::string name = freshName(stem, definition);
    for (int number = 2; std::ranges::count(names, name) > 0; ++number)
      name = freshName(stem + std::to_string(number), definition);
    names.push_back(name);
    declarations.push_back(bound == "Any" ? name : name + "<:" + bound);
    setFieldType(patch, *field, name);
  }
  if (const Node &head = structHead(definition); head.is(Curly))
    patch.after(head.last(), "," + joined(declarations, ","));
  else
    patch.after(head, "{" + joined(declarations, ",") + "}");
  return true;
}

Fixes propose(const remedy::AddAdaptRule &remedy, const Context &context) {
  const Node *definition = context.program.structNamed(remedy.type);
  if (!definition || definition->is(MutableStruct))
    return {};
  // A field that is declared a CuArray cannot hold the device array that the rule puts there.
  Patch patch;
  const Nodes fixed = select(fieldsOf(*definition), [&](const Node &field) {
    const Node *declared = declaredType(field);
    return declared && abstractArrayType(*declared) &&
           contains(baseName(*declared), context.vendor.prefix);
  });
  if (!fixed.empty() && !parametrise(patch, context.program, *definition, fixed))
    return {};
  const std::string name = baseName(structHead(*definition));
  // The rule calls the constructor again, so one of the user's would do its work twice.
  // The host's `cu` and `adapt` would follow the rule too.
  const auto takesTheFields = [&](const Node *method) {
    const Nodes parameters = parametersOf(*method);
    return definition->holds(*method) || parameters.size() == fieldsOf(*definition).size() ||
           !select(parameters, ofKind(Splat, Keyword)).empty();
  };
  const bool safe =
      fixed.empty()
          ? std::ranges::none_of(context.program.methodsOf(name), takesTheFields) &&
                !context.program.has([&](const Node &node) {
                  return node.is(Curly) && node.isChild(0, Call) && baseName(node) == name;
                }) &&
                isTypeUnseen(*definition, context.program, true)
          : isPlainStruct(*definition, context) && takesSameArguments(*definition, context) &&
                isGivenDeviceArrays(*definition, fixed, context.program) &&
                !showsFieldTypes(*definition, fixed, context);
  importAdapt(patch, *definition);
  return patch.statementAfter(statementOf(*definition), "Adapt.@adapt_structure " + name)
      .fix("give " + ticked(name) + " an Adapt rule", safe);
}

Fixes propose(const remedy::MakeImmutable &remedy, const Context &context) {
  const Node *definition = context.program.structNamed(remedy.type);
  if (!definition || !definition->is(MutableStruct))
    return {};
  const Nodes fields = fieldsOf(*definition);
  const Nodes mutations = context.program.everywhere([&](const Node &node) {
    if (node.is(Dot) && node.isChild(0, DotAssign, DotUpdate))
      return false;
    if (node.is(Dot) && isTarget(node))
      return std::ranges::any_of(
          fields, [&](const Node *field) { return declaredName(*field)->name == baseName(node); });
    return among(calleeName(node), {"setfield!", "setproperty!", "finalizer"});
  });
  if (!mutations.empty() || !select(fields, ofKind(Const, MacroCall)).empty())
    return {};
  return Patch()
      .replace(*definition, definition->begin, (*definition)[0].begin, "struct ")
      .fix("make " + ticked(baseName(structHead(*definition))) + " immutable",
           isUsedByValue(*definition, context));
}

Fixes propose(const remedy::PassByFields &remedy, const Context &context) {
  const Program &program = context.program;
  const Node *definition = program.structNamed(remedy.type);
  if (!definition || &context.vendor != &nvidia() || context.published)
    return {};
  // No kernel can take text. The trial fails if another reads such a field.
  const Nodes kept = select(fieldsOf(*definition), [&](const Node &field) {
    const Node *type = declaredType(field);
    return !type || !program.isLibrary(*type, "String Symbol") || kernelMayRead(field, context);
  });
  const bool keepsAll = kept.size() == fieldsOf(*definition).size();
  if (keepsAll && !definition->is(MutableStruct))
    return {};
  const std::string name = baseName(structHead(*definition));
  std::vector<std::string> fields;
  for (const Node *field : kept)
    fields.push_back(declaredName(*field)->text() + "=Adapt.adapt(to, x." +
                     declaredName(*field)->text() + ")");
  // The fields are read when a value is converted, and may have changed by a later launch.
  const bool convertsAhead = definition->is(MutableStruct) && program.has([](const Node &node) {
    return node.is(Name) &&
           isListed(node.name, "launch cufunction cudaconvert kernel_convert argconvert adapt");
  });
  // Every kernel then gets a named tuple, which no signature names, and whose fields are fixed.
  Nodes needStruct = program.everywhere([&](const Node &node) {
    return node.is(Name) && (node.isChild(1, Dot) || node.parent->is(Parameters, Quote)) &&
           std::ranges::any_of(fieldsOf(*definition), [&](const Node *field) {
             return declaredName(*field)->name == node.name &&
                    ((node.isChild(1, Dot) && isTarget(*node.parent)) ||
                     std::ranges::count(kept, field) == 0);
           });
  });
  bool safe = !convertsAhead && !(*definition)[0].is(Subtype) && isTypeUnseen(*definition, program);
  for (const Node *use : usesOfType(*definition, program))
    if (const Node *function = use->above(isFunction);
        function && headOf(*function).holds(*use) && !use->isChild(0, Call))
      needStruct.push_back(use);
    else
      safe &= use->isChild(0, Call, Curly);
  safe = safe && hostUseOf(needStruct, context).alone;
  Patch patch;
  importAdapt(patch, *definition);
  return patch
      .statementAfter(statementOf(*definition),
                      "Adapt.adapt_structure(to::CUDA.KernelAdaptor, x::" + name + ") = (; " +
                          joined(fields) + ")")
      .fix("give kernels the fields of " + ticked(name) +
               (keepsAll ? " as they are at the launch" : ", but for its text"),
           safe);
}

Fixes propose(const remedy::TypeField &remedy, const Context &context) {
  const Node *definition = context.program.structNamed(remedy.type);
  const Nodes found = select(definition ? fieldsOf(*definition) : Nodes{}, [&](const Node &field) {
    return declaredName(field)->name == remedy.field;
  });
  if (found.empty())
    return {};
  const Node &field = *found.front();
  Fixes fixes;
  // Only a plain name is sure to mean the same type in the user's module, on host and device.
  if (!remedy.concrete.empty() && remedy.concrete.find_first_of("{(#.") == std::string::npos) {
    Patch patch;
    setFieldType(patch, field, remedy.concrete);
    fixes = patch.fix("declare the field " + ticked(remedy.field + "::" + remedy.concrete), false);
  }
  Patch patch;
  if (!parametrise(patch, context.program, *definition, found))
    return fixes;
  const std::string description = "give the field " + ticked(remedy.field) + " a type parameter";
  const Node *declared = declaredType(field);
  const bool plain = isPlainStruct(*definition, context) &&
                     !(declared && abstractArrayType(*declared)) &&
                     !showsFieldTypes(*definition, found, context);
  const bool sameArguments = takesSameArguments(*definition, context);
  if (structHead(*definition).is(Curly) ||
      std::ranges::all_of(fieldsOf(*definition), [&](const Node *other) {
        return other == &field || neverConverts(*other, context.program);
      }))
    return fixes + patch.fix(description, plain && sameArguments);
  // A call that is written later may need the conversions, though none does now.
  const Fixes bare = patch.fix(description, false);
  return fixes +
         patch.statementAfter(statementOf(*definition), convertingConstructor(*definition, field))
             .fix(description + ", with a constructor that converts the other fields",
                  plain && (sameArguments || neverConverts(field, context.program))) +
         bare;
}

} // namespace kernlens::syntax
