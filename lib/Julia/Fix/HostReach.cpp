// Whether the host alone runs some code.
#include "Remedies.h"

#include <set>

namespace kernlens::syntax {
namespace {

/// Walks from a place out through its callers, to the top level.
class HostSearch {
public:
  explicit HostSearch(const Context &context) : context(context), program(context.program) {}

  /// Whether no kernel and no array operation can come to `node`, and nothing awaits its error.
  bool from(const Node &node) {
    const Node *function = functionOf(node);
    if (!meansWhatItSays(node) || node.above(catchesErrors))
      return false;
    if (!function || !seen.insert(function).second)
      return true;
    if (functionName(*function).empty())
      return isAppliedOnHost(*function) && from(*function);
    meantAsKernel |= calleeName(*function->parent) == "@kernel" ||
                     !function->all([&](const Node &part) { return asksForThread(part); }).empty();
    bool onHost = !context.published && program.isOwn(*function);
    for (const Node *use : usesOfFunction(*function, program)) {
      const Node &callee = *use;
      const bool called = callee.isChild(0, Call) && !insideMacro(callee, {"@."});
      meantAsKernel |= called && (isLaunch(*callee.parent) || isAwaited(*callee.parent, *function));
      onHost &= (called || isAppliedOnHost(callee)) && from(callee);
    }
    return onHost;
  }

  bool meantAsKernel = false;

private:
  bool asksForThread(const Node &node) const {
    return node.is(Call) && among(calleeName(node), {context.vendor.thread, context.vendor.block});
  }

  /// Whether the call stands where a launch would: it gives nothing, and the host waits for it.
  static bool isAwaited(const Node &call, const Node &function) {
    return calleeName(*call.parent) == "@sync" &&
           std::ranges::all_of(resultsOf(function), [](const Node *result) {
             return result->isName("nothing") || result->is(For, While);
           });
  }

  /// Whether a library's function runs `function` over ranges, of which no device array comes.
  bool isAppliedOnHost(const Node &function) const {
    const Node &call = function.is(Do) ? function[0] : *function.parent;
    return call.is(Call) && (function.is(Do) || function.isChild(1, Call)) &&
           program.callsLibrary(call, "map foreach sum prod maximum minimum any all count") &&
           std::ranges::all_of(argumentsOf(call), [&](const Node *argument) {
             return argument == &function || program.callsLibrary(*argument, ": axes eachindex");
           });
  }

  const Context &context;
  const Program &program;
  std::set<const Node *> seen;
};

} // namespace

HostUse hostUseOf(const Nodes &nodes, const Context &context) {
  HostSearch search(context);
  const bool alone =
      std::ranges::all_of(nodes, [&](const Node *node) { return search.from(*node); });
  return {alone && !search.meantAsKernel, search.meantAsKernel};
}

} // namespace kernlens::syntax
