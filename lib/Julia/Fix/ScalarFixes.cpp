// Fixes for host code that takes a device array one element at a time.
//
// `@allowscalar` runs its code as it is written, in the scope where it stands, with a flag of the
// task set. That changes nothing where the host alone runs the code.
#include "Remedies.h"

namespace kernlens::syntax {
namespace {

/// `code` with the macros before it that only tell how to compile it.
const Node *withHints(const Node *code) {
  while (code->parent->is(MacroCall) &&
         isListed(calleeName(*code->parent), "@inbounds @simd @fastmath"))
    code = code->parent;
  return code;
}

bool isSingleAccess(const Node &array) {
  return array.isChild(1, Call) && array.parent->size() == 2 &&
         among(calleeName(*array.parent), {"first", "last", "only"});
}

/// The code that needs the permission for the use of `array`: a whole loop if that does nothing but
/// work on elements, and otherwise as little as will do. Null if it runs somewhere else.
const Node *extentOf(const Node &array, const Program &program) {
  const Node *extent = array.parent;
  if (isTarget(*extent)) {
    extent = extent->above(isAssignment);
  } else if (!array.isChild(0, Ref) && !isSingleAccess(array)) {
    extent = array.above(ofKind(For, Generator));
    if (extent->is(Generator) && !extent->parent->is(Comprehension, Call))
      return nullptr;
    extent = extent->is(Generator) ? extent->parent : extent;
  }
  for (const Node *outer = extent->parent; outer && !isFunction(*outer); outer = outer->parent) {
    const bool repeats =
        outer->is(Comprehension) || (outer->is(For, While) && isStatement(*withHints(outer)));
    if ((repeats && worksOnElements(*outer, program)) ||
        // A failing assertion quotes its code.
        (calleeName(*outer) == "@assert" && outer->size() == 2 && hasNoFallback(*outer, program)) ||
        (outer->is(MacroCall) && !runsAsWritten(*outer) && isKnownMacro(calleeName(*outer))))
      extent = outer;
  }
  return extent->is(Ref) ? extent : withHints(extent);
}

void permit(Patch &patch, const Node &code, const std::string &macro) {
  // Without parentheses, the macro would take in whatever follows the code.
  const Node &user = *code.parent;
  if (isStatement(code) || user.is(Parens) ||
      (user.is(Assign, Update, Return, ShortFunction) && isStatement(user)))
    patch.before(code, macro + " ");
  else
    patch.wrap(code, macro + "(", ")");
}

Fixes allowScalar(const Nodes &arrays, bool onHost, const Context &context) {
  const Program &program = context.program;
  const std::string macro = std::string(context.vendor.package) + ".@allowscalar";
  Nodes extents;
  bool repeated = false;
  for (const Node *array : arrays) {
    extents.push_back(extentOf(*array, program));
    repeated |= array->above(ofKind(For, While, Generator, Lambda, Do)) != nullptr;
    // A library's function that has no method for the GPU would go unnoticed.
    if (!extents.back() || !hasNoFallback(*extents.back(), program))
      return {};
  }
  Patch patch;
  for (const Node *extent : extents)
    if (std::ranges::none_of(
            extents, [&](const Node *other) { return other != extent && other->holds(*extent); }))
      permit(patch, *extent, macro);
  return patch.fix(
      "permit scalar indexing of " + ticked(shortened(arrays.front()->text(), 40)) + " with " +
          ticked(macro) +
          (repeated ? "; in a loop that is slow, as each access waits for the GPU" : ""),
      onHost);
}

} // namespace

bool isTakenApart(const Node &array) {
  if (array.isChild(0, Ref))
    return std::ranges::none_of(
               argumentsOf(*array.parent),
               [](const Node *index) { return index->isName(":") || calleeName(*index) == ":"; }) &&
           !isArrayLiteral(*array.parent) && !array.parent->isChild(0, DotAssign, DotUpdate) &&
           !isListed(calleeName(*array.parent->parent), "@view @atomic");
  if (!array.is(Name, Dot))
    return false;
  return array.isChild(1, In) || (array.parent->isChild(1, In) && !array.isChild(0, Call) &&
                                  among(calleeName(*array.parent), {"enumerate", "zip"}));
}

Fixes propose(const remedy::AllowScalar &remedy, const Context &context) {
  const Predicate isAccessed = [](const Node &node) {
    return node.parent && (isTakenApart(node) || isSingleAccess(node)) &&
           !insideMacro(node, {"@allowscalar"});
  };
  Nodes suspects = context.program.near(remedy.use, isAccessed);
  if (const Nodes named =
          select(suspects, [&](const Node &node) { return node.isName(remedy.variable); });
      !named.empty())
    suspects = named;
  if (suspects.empty())
    return {};
  // One error stands for all that a function does with the array.
  const Node &first = *suspects.front();
  const Nodes arrays = topStatementOf(first).all([&](const Node &node) {
    return isAccessed(node) && std::ranges::any_of(suspects, [&](const Node *suspect) {
             return functionOf(*suspect) == functionOf(node) && suspect->text() == node.text();
           });
  });
  const auto [onHost, meantAsKernel] = hostUseOf(arrays, context);
  if (meantAsKernel || arrays.empty())
    return {};
  // The line may index the host's arrays too.
  const bool isTheArray = first.isName(remedy.variable) || isDeviceArray(first, context.program);
  return (onHost && isTheArray ? copyToHost(first, context) : Fixes()) +
         allowScalar(arrays, onHost, context);
}

} // namespace kernlens::syntax
