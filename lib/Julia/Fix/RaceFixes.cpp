// Fixes for data races.
#include "Remedies.h"

#include <set>

namespace kernlens::syntax {
namespace {

constexpr std::string_view plainMacros =
    "@inbounds @fastmath @unroll @atomic @view @views @cuprint… @cushow @cuassert @print @index "
    "@localmem @private @uniform @groupsize @ndrange @synchronize @cuStaticSharedMem "
    "@cuDynamicSharedMem @mtlprint… @mtlshow @rocprint… @ROCStaticLocalArray";

/// These give every thread of a block the same value, for the same arguments.
constexpr std::string_view uniformCalls =
    "blockIdx blockDim gridDim warpsize size length axes eachindex cld fld div rem mod min max "
    "ceil "
    "floor prod log2 Int… UInt… @groupsize @ndrange @uniform @inbounds @unroll";

bool isBarrier(const Node &node) {
  return isListed(
             calleeName(node),
             "sync_threads… barrier_sync @synchronize sync sync_workgroup… work_group_barrier") ||
         vendorWith(&Vendor::barrier, calleeName(node));
}

/// Whether the value may differ between the threads of a block, given the variables that may.
bool mayVary(const Node &value, const std::set<std::string> &varying) {
  return !value
              .all([&](const Node &node) {
                if (node.is(Name))
                  return varying.contains(node.name);
                if (calleeName(node) == "@index")
                  return !argumentsOf(node).empty() && !argumentsOf(node).front()->isName("Group");
                if (node.is(Ref))
                  return !node[0].is(Call, MacroCall);
                return node.is(Call, DotCall, MacroCall) &&
                       !isListed(calleeName(node), uniformCalls);
              })
              .empty();
}

/// The expression that decides whether and how often the statements in `node` run; null for none.
const Node *controlOf(const Node &node) {
  return node.is(If, While, ShortCircuit, For) ? &node[0] : nullptr;
}

std::set<std::string> varyingVariables(const Node &function) {
  std::set<std::string> varying;
  for (std::size_t known = 1; known != varying.size();) {
    known = varying.size();
    for (const Node *change : function.last().all(ofKind(Assign, Update, In))) {
      const bool guarded = change->above([&](const Node &outer) {
        const Node *control = controlOf(outer);
        return control && mayVary(*control, varying);
      });
      if (!(*change)[0].is(Ref) && (guarded || mayVary(change->last(), varying)))
        for (const Node *name : (*change)[0].all(ofKind(Name)))
          varying.insert(name->name);
    }
  }
  return varying;
}

/// Whether every thread of a block comes to each statement of `block`, and equally often.
bool isUniform(const Node &block, const Node &function) {
  const std::set<std::string> varying = varyingVariables(function);
  for (const Node *outer = &block; outer != &function; outer = outer->parent) {
    const bool loops = outer->is(For, While) && !mayVary((*outer)[0], varying) &&
                       (!outer->is(For) || outer->size() == 2);
    if (!loops && !outer->is(Block, MacroCall))
      return false;
  }
  // A macro may hide a `return` or a condition. The last line's `return` skips nothing.
  return function.last()
      .all([&](const Node &node) {
        if (node.is(MacroCall))
          return !isListed(calleeName(node), plainMacros);
        return node.is(Return, Break, Continue) && &node != &function.last().last();
      })
      .empty();
}

/// Whether a plain variable is used on both sides of a place. On a CPU, KernelAbstractions keeps
/// none across a barrier.
bool keepsVariableAcross(const Node &function, std::size_t place) {
  const std::initializer_list<std::string_view> lasting = {"@index", "@localmem", "@private",
                                                           "@uniform"};
  return std::ranges::any_of(function.last().all(ofKind(Assign, Update)), [&](const Node *change) {
    if (change->begin >= place || (*change)[0].is(Ref) || insideMacro(*change, lasting) ||
        among(calleeName(change->last()), lasting))
      return false;
    return std::ranges::any_of((*change)[0].all(ofKind(Name)), [&](const Node *name) {
      return !function.last()
                  .all(
                      [&](const Node &use) { return use.begin >= place && use.isName(name->name); })
                  .empty();
    });
  });
}

/// Whether nothing takes the value of `node`. A `@kernel` drops that of its body.
bool isUnused(const Node &node) {
  if (passesOn(node))
    return isUnused(*node.parent);
  return isDiscarded(node) ||
         (node.isChild(1, Function) && calleeName(*node.parent->parent) == "@kernel");
}

/// An atomic update converts its term to the element's type before it adds, not after.
bool fitsElement(const Node &term, const std::string &element, const Context &context) {
  if (element == "Float64")
    return true;
  if (isFloat(element) || isListed(element, "Int64 UInt64"))
    return isIntegerOr(element, term, context);
  // A sum of wider integers would wrap around where its store threw.
  return !element.empty() && typeOf(term, context) == element;
}

/// Whether `update` stores the same when it is atomic.
bool updatesAlike(const Node &update, const Context &context) {
  const std::string element = typeOf(update[0], context);
  const bool counts = update.last().text() == "1" && updateOperator(update) == "+";
  // Not every type has atomics.
  const bool addsAlike =
      (counts || fitsElement(update.last(), element, context)) && runsOnlyAsJudged(update, context);
  // `-0.0 + false` keeps its sign, and `-0.0 + 0.0` does not.
  const bool keepsZero = isListed(element, "Int… UInt…") ||
                         isSignedOrFloat(update.last(), context) ||
                         context.program.callsLibrary(update.last(), "+ - /");
  return among(updateOperator(update), {"+", "-"}) && addsAlike && keepsZero;
}

} // namespace

Fixes propose(const remedy::AddBarrier &remedy, const Context &context) {
  const Node *first = context.program.firstNear(remedy.first, isStatement);
  const Node *second = context.program.firstNear(remedy.second, isStatement);
  if (!first || !second || !functionOf(*first) || functionOf(*first) != functionOf(*second))
    return {};
  if (second->begin < first->begin)
    std::swap(first, second);
  const Node *block =
      first->above([&](const Node &outer) { return outer.is(Block) && outer.holds(*second); });
  const Node &function = *functionOf(*first);
  if (!block || !isUniform(*block, function) ||
      !(remedy.portable || context.program.isOnlyLaunched(function)))
    return {};
  const Nodes &statements = block->children;
  const auto holding = [&](const Node &inner) {
    return std::ranges::find_if(statements, [&](const Node *each) { return each->holds(inner); });
  };
  const auto waits = [](const Node *statement) { return isBarrier(*statement); };
  const auto earlier = holding(*first), later = holding(*second);
  if (earlier == later)
    return {};
  if (remedy.portable &&
      std::ranges::any_of(std::array{block->begin, (*later)->begin, block->end},
                          [&](std::size_t place) { return keepsVariableAcross(function, place); }))
    return {};

  Patch patch;
  const std::string barrier = remedy.portable
                                  ? "@synchronize"
                                  : spellFor(patch, context, *block, context.vendor.barrier) +
                                        context.vendor.barrierArguments();
  std::vector<std::string> places;
  if (std::none_of(earlier, later, waits)) {
    patch.statementBefore(**later, barrier);
    places.push_back("before line " + std::to_string((*later)->line()));
  }
  // The next iteration starts with the earlier access again.
  if (block->parent->is(For, While) && std::none_of(statements.begin(), earlier, waits) &&
      std::none_of(later, statements.end(), waits)) {
    patch.statementAfter(block->last(), barrier);
    places.emplace_back("at the end of the loop");
  }
  // The other order may have been meant, or a recurrence that no barrier gives.
  return places.empty() ? Fixes()
                        : patch.fix("put " + ticked(barrier) + " " + listed(places), false);
}

Fixes propose(const remedy::MakeAtomic &remedy, const Context &context) {
  const Nodes updates = context.program.near(
      remedy.update, [](const Node &node) { return node.is(Update) && node[0].is(Ref); });
  if (updates.size() != 1)
    return {};
  const Node &update = *updates.front(), &array = update[0][0];
  const auto isArray = [&](const Node &node) { return node.text() == array.text(); };
  const Node *function = functionOf(update);
  // The update's value would be the old one. With a second mention, more than the sum is at stake.
  if (!among(updateOperator(update), {"+", "-"}) || !function || !isUnused(update) ||
      update.all(isArray).size() > 1)
    return {};
  const std::string macro =
      std::string(remedy.portable ? "KernelAbstractions" : context.vendor.package) + ".@atomic";
  Patch patch;
  // In a branch of `? :` a macro would take the rest as its arguments.
  if (update.parent->is(If))
    patch.wrap(update, "(" + macro + " ", ")");
  else
    patch.before(update, macro + " ");
  // With no barrier between them, another access would still race with the update.
  const bool standsAlone =
      !function->all(isBarrier).empty() ||
      std::ranges::all_of(function->last().all(isArray), [&](const Node *use) {
        return (use->isChild(0, Ref) && use->parent->isChild(0, Update)) ||
               context.program.callsLibrary(*use->parent,
                                            "length size axes eachindex eltype lastindex");
      });
  return patch.fix("make the update atomic, with " + ticked(macro),
                   standsAlone && updatesAlike(update, context) &&
                       (remedy.portable || runsOnlyOnDevice(update, context)));
}

Fixes propose(const remedy::QualifyAtomic &remedy, const Context &context) {
  const std::string package(remedy.portable ? "KernelAbstractions" : context.vendor.package);
  const Node *first = context.program.firstNear(remedy.use, callOf("@atomic"));
  Patch patch;
  bool safe = first && (remedy.portable || runsOnlyOnDevice(*first, context));
  for (const Node *use : first ? topStatementOf(*first).all(callOf("@atomic")) : Nodes())
    if (use->text().starts_with('@') && use->size() == 2 && isStatement(*use) &&
        functionOf(*use) == functionOf(*first) && (*use)[1].is(Update) && (*use)[1][0].is(Ref)) {
      patch.before(*use, package + ".");
      // Base's gives the new value, and a vendor's the old one.
      safe &= isUnused(*use) && updatesAlike((*use)[1], context);
    }
  return patch.fix("use " + ticked(package + ".@atomic"), safe);
}

Fixes propose(const remedy::OrderMemory &remedy, const Context &context) {
  const Nodes calls = context.program.near(
      remedy.barrier, [](const Node &node) { return node.is(Call) && isBarrier(node); });
  if (calls.size() != 1)
    return {};
  Patch patch;
  const Node *flags = argumentAt(*calls.front(), 0);
  if (!flags)
    patch.addArgument(*calls.front(), remedy.flag);
  else if (flags->text() == "0" || baseName(*flags) == "MemoryFlagNone")
    patch.replace(*flags, remedy.flag);
  else
    patch.replace(*flags, operandText(*flags) + " | " + remedy.flag);
  return patch.fix("give the barrier " + ticked(remedy.flag), true);
}

} // namespace kernlens::syntax
