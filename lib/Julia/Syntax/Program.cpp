#include "Program.h"

namespace kernlens::syntax {
namespace {

bool isUnderLaunchMacro(const Node &call) {
  return call.parent && isLaunchMacro(*call.parent) && &call.parent->last() == &call;
}

/// Adds the calls of the kernel object that `maker` gives. False if it goes elsewhere too.
bool addCallsOfResult(const Node &maker, Nodes &calls) {
  if (maker.isChild(0, Call)) {
    calls.push_back(maker.parent);
    return true;
  }
  if (!maker.isChild(1, Assign) || !valueOf((*maker.parent)[0]))
    return false;
  for (const Node *use : mentionsOf((*maker.parent)[0]))
    if (use->isChild(0, Call))
      calls.push_back(use->parent);
  return true;
}

} // namespace

bool isLaunch(const Node &call) {
  if (!call.is(Call))
    return false;
  const Node *maker = call[0].is(Name) ? valueOf(call[0]) : nullptr;
  const auto passesRange = [](const Node *last) {
    return last->is(Parameters) && !last->all([](auto &n) { return n.isName("ndrange"); }).empty();
  };
  return isUnderLaunchMacro(call) || keywordOf(call, "ndrange") || passesRange(&call.last()) ||
         (maker && isLaunchMacro(*maker));
}

const Node *argumentAt(const Node &call, std::size_t position) {
  const Nodes arguments = argumentsOf(call);
  for (std::size_t index = 0; index < arguments.size() && !arguments[index]->is(Splat); ++index)
    if (index == position)
      return arguments[index];
  return nullptr;
}

Nodes Program::near(const Location &where, const Predicate &wanted) const {
  const SyntaxTree *tree = workspace.tree(where.file);
  if (!tree || where.line < 1 || where.line > tree->file().lineCount())
    return {};
  const std::size_t first = tree->file().offsetOf(where.line, 1);
  const std::size_t last = first + tree->file().line(where.line).size();
  const Nodes touching = tree->root().all(
      [&](const Node &node) { return node.parent && node.begin <= last && node.end >= first; });
  const Nodes starting = select(touching, [&](const Node &node) { return node.begin >= first; });
  Nodes found = select(starting, wanted);
  for (const Node *statement : select(starting, isStatement))
    if (found.empty())
      found = statement->all(wanted);
  return found.empty() ? select({touching.rbegin(), touching.rend()}, wanted) : found;
}

const Node *Program::firstNear(const Location &where, const Predicate &wanted) const {
  const Nodes found = near(where, wanted);
  return found.empty() ? nullptr : found.front();
}

Nodes Program::everywhere(const Predicate &wanted) const {
  Nodes found;
  for (const SyntaxTree *tree : workspace.trees())
    std::ranges::copy(tree->root().all(wanted), std::back_inserter(found));
  return found;
}

const Node *Program::structNamed(const std::string &type) const {
  std::string name = type.substr(0, type.find('{'));
  name.erase(0, name.rfind('.') + 1);
  const Nodes found = everywhere([&](const Node &node) {
    return node.is(Struct, MutableStruct) && baseName(structHead(node)) == name;
  });
  return found.size() == 1 ? found.front() : nullptr;
}

Nodes Program::methodsOf(const std::string &name) const {
  return everywhere([&](const Node &node) {
    return !name.empty() && isFunction(node) && functionName(node) == name;
  });
}

const Node *Program::launchNear(const Location &where) const { return firstNear(where, isLaunch); }

std::optional<Nodes> Program::callsOf(const Node &function) const {
  const std::string name = functionName(function);
  if (methodsOf(name).size() != 1)
    return std::nullopt;
  const bool portable = calleeName(*function.parent) == "@kernel";
  Nodes calls;
  for (const Node *use : everywhere([&](const Node &node) { return node.isName(name); })) {
    const bool qualified = use->isChild(1, Dot);
    if (!qualified && (roleOf(*use) != Role::Read || use->parent->text().starts_with("export")))
      continue;
    const Node &callee = qualified ? *use->parent : *use;
    if (!callee.isChild(0, Call, DotCall) || callee.parent->isChild(0, Do))
      return std::nullopt;
    const Node &call = *callee.parent;
    if (portable) {
      if (!addCallsOfResult(call, calls))
        return std::nullopt;
      continue;
    }
    calls.push_back(&call);
    if (isUnderLaunchMacro(call))
      addCallsOfResult(*call.parent, calls);
  }
  return calls;
}

} // namespace kernlens::syntax
