#include "HostCode.h"

#include "Core/Support/Vendors.h"
#include "kernlens/Support/Error.h"

#include <utility>

namespace kernlens {
namespace {

using namespace syntax;

bool any(const Nodes &code, const Predicate &wanted) {
  return std::ranges::any_of(code, [&](const Node *node) { return !node->all(wanted).empty(); });
}

bool isCompound(const Node &node) { return node.is(If, For, While); }

/// What `@cuda f(x)` or `cufunction(f, types)` compiles; null for any other node.
const Node *compiledBy(const Node &node) {
  if (isLaunchMacro(node) && node.size() > 1 && node.last().is(Call))
    return &node.last()[0];
  return node.is(Call) && vendorWith(&Vendor::compiler, calleeName(node)) && node.size() > 1
             ? &node[1]
             : nullptr;
}

bool startsKernel(const Node &node) { return compiledBy(node) || isLaunch(node); }

bool asksForPosition(const Node &node) {
  return isListed(calleeName(node), "threadIdx blockIdx thread_position_in_… workitemIdx "
                                    "workgroupIdx get_global_id get_local_id");
}

bool hasEffect(const Node &node) {
  return (node.is(Ref) && isTarget(node)) || isListed(calleeName(node), "@cu… @mtl… @rocprint…");
}

} // namespace

void HostCode::add(const SourceFile &file, std::string_view tree) {
  std::unique_ptr<SyntaxTree> &entry = trees[file.path()];
  try {
    entry = std::make_unique<SyntaxTree>(file, tree);
  } catch (const Error &) {
    return;
  }
  for (const Node *function : entry->root().all(ofKind(Function, ShortFunction)))
    if (isFunction(*function) && !functionName(*function).empty())
      methods[functionName(*function)].push_back(function);
  for (const Node *module : entry->root().all(ofKind(Module)))
    modules.insert((*module)[0].name);
}

Nodes HostCode::everywhere(const Predicate &wanted) const {
  Nodes found;
  for (const auto &[path, tree] : trees)
    if (tree)
      std::ranges::copy(tree->root().all(wanted), std::back_inserter(found));
  return found;
}

const Nodes &HostCode::methodsOf(const std::string &name) const {
  static const Nodes none;
  const auto found = methods.find(name);
  return found == methods.end() ? none : found->second;
}

const Nodes &HostCode::methodsCalledBy(const Node &call) const {
  const bool foreign = call[0].is(Dot) && !modules.contains(baseName(call[0][0]));
  return methodsOf(foreign ? "" : calleeName(call));
}

Nodes HostCode::statementsAt(const Location &line, bool compound) const {
  const auto tree = trees.find(line.file);
  if (tree == trees.end() || !tree->second)
    return {};
  const Node &root = tree->second->root();
  if (compound)
    if (Nodes starting = root.all(
            [&](const Node &node) { return isCompound(node) && node.line() == line.line; });
        !starting.empty())
      return starting;
  // The innermost statements that span the line.
  const auto spans = [&](const Node &node) {
    return (isStatement(node) || node.isChild(1, ShortFunction)) && node.line() <= line.line &&
           line.line <= node.lastLine();
  };
  return select(root.all(spans), [&](const Node &node) {
    return node.all(spans).size() == 1 || (node.line() == line.line && !isFunction(node));
  });
}

Nodes HostCode::reach(Nodes code) const {
  std::set<std::string> seen;
  for (std::size_t next = 0; next < code.size(); ++next)
    for (const Node *name : code[next]->all(ofKind(Name)))
      if (!name->isChild(0, Keyword) && seen.insert(name->name).second)
        std::ranges::copy(methodsOf(name->name), std::back_inserter(code));
  return code;
}

const Node *HostCode::templateAt(const Location &line) const {
  const auto tree = trees.find(line.file);
  if (tree == trees.end() || !tree->second)
    return nullptr;
  const Nodes around = tree->second->root().all([&](const Node &node) {
    // A symbol is a quotation too, and so is a field's name.
    return (node.is(Macro) || (node.is(Quote) && node.line() < node.lastLine())) &&
           node.line() <= line.line && line.line <= node.lastLine();
  });
  return around.empty() ? nullptr : around.front();
}

std::set<std::string> HostCode::kernelMacros() const {
  std::set<std::string> makers;
  const auto launches = [&](const Node &node) {
    return startsKernel(node) || (node.is(MacroCall) && makers.contains(calleeName(node)));
  };
  const auto definesKernel = [&](const Node &node) {
    return isFunction(node) || makers.contains(calleeName(node));
  };
  const Nodes macros = everywhere(ofKind(Macro));
  for (bool grew = true; std::exchange(grew, false);)
    for (const Node *macro : macros)
      if (const Nodes quoted = macro->all(ofKind(Quote));
          any(quoted, launches) && any(quoted, definesKernel))
        grew |= makers.insert(macroName(*macro)).second;
  return makers;
}

Nodes HostCode::kernelMacroCalls() const {
  const std::set<std::string> makers = kernelMacros();
  return everywhere([&](const Node &node) {
    return node.is(MacroCall) && makers.contains(calleeName(node)) && !node.above(ofKind(Quote));
  });
}

std::vector<SourceKernel> HostCode::kernels() const {
  std::vector<SourceKernel> found;
  std::set<std::string> launched, called;
  for (const Node *launch : everywhere([](const Node &node) { return compiledBy(node); })) {
    const Node &callee = *compiledBy(*launch);
    if (launch->above(ofKind(Quote)))
      continue;
    const std::string name = baseName(callee);
    if (methods.contains(name) && !(callee.is(Name) && parameterOf(callee)))
      launched.insert(name);
    else
      found.push_back({name.empty() ? "closure" : name, launch, false});
  }
  for (const Node *call : everywhere(ofKind(Call)))
    if (callOf(calleeName(*call))(*call) && !compiledBy(*call->parent))
      called.insert(calleeName(*call));
  for (const auto &[name, definitions] : methods) {
    const Node &first = *definitions.front();
    const bool portable = calleeName(*first.parent) == "@kernel";
    const bool looksLikeOne = !called.contains(name) && any(definitions, asksForPosition) &&
                              any(definitions, hasEffect) && !any(definitions, startsKernel);
    if ((portable || launched.contains(name) || looksLikeOne) && !first.above(ofKind(Quote)))
      found.push_back({name, &first, true, portable});
  }
  std::ranges::sort(found, {}, [](const SourceKernel &kernel) { return kernel.node->span(); });
  return found;
}

bool HostCode::leadsTo(const Nodes &code, const SourceKernel &kernel) const {
  return std::ranges::any_of(reach(code), [&](const Node *node) {
    return kernel.defined ? node == kernel.node : node->holds(*kernel.node);
  });
}

bool HostCode::isLast(const Location &line) const {
  const Nodes statements = statementsAt(line, false);
  if (statements.empty())
    return false;
  const Node &top = topStatementOf(*statements.front());
  return std::ranges::all_of(top.tree->root().children, [&](const Node *other) {
    return other->begin <= top.begin || isFunction(*other);
  });
}

bool HostCode::expectsFailure(const Location &line) const {
  const auto givesUp = [](const Node &node) {
    return among(calleeName(node), {"rethrow", "throw", "error", "exit"});
  };
  return std::ranges::any_of(statementsAt(line, false), [&](const Node *statement) {
    const Node *attempt = statement->is(Try) ? statement : statement->above(ofKind(Try));
    const Nodes handlers = attempt ? select(attempt->children, ofKind(Catch)) : Nodes();
    return !handlers.empty() && !any(handlers, givesUp) && !launchesKernel(reach({attempt})) &&
           !handlers.front()->holds(*statement);
  });
}

bool HostCode::mayWriteFiles() const {
  return !everywhere([](const Node &node) {
            const std::string name = calleeName(node);
            return name.find("save") != std::string::npos ||
                   name.find("write") != std::string::npos ||
                   name.find("open") != std::string::npos ||
                   among(name, {"serialize", "rm", "mv", "cp", "run", "truncate", "png", "gif"});
          }).empty();
}

bool HostCode::measuresTime() const { return !everywhere(readsClock).empty(); }

Nodes HostCode::functionsAt(const Location &line) const {
  return everywhere([&](const Node &node) {
    return isFunction(node) && (node.line() == line.line || node.last().line() == line.line) &&
           node.span().file == line.file;
  });
}

HostVariable variableOf(const Node &name) {
  if (name.isChild(1, Dot))
    return {nullptr, "." + name.name};
  return {isGlobal(name) ? nullptr : &ownerOf(name), name.name};
}

std::string macroName(const Node &definition) {
  const Nodes names = definition.all(ofKind(Name));
  return names.empty() ? "" : "@" + names.front()->name;
}

bool makesDeviceArray(const Node &node) {
  const std::string name = baseName(node);
  const bool copies = vendorOfArray(name) || vendorWith(&Vendor::narrowing, name);
  if (node.is(Name))
    return copies;
  return node.is(Dot) && vendorWith(&Vendor::package, node[0].name) &&
         (copies || among(name, {"zeros", "ones", "fill", "rand", "randn"}));
}

bool readsClock(const Node &node) {
  return among(calleeName(node), {"@elapsed", "@timed", "elapsed", "time", "time_ns", "now"});
}

bool launchesKernel(const Nodes &code) { return any(code, startsKernel); }

bool usesGpu(const Nodes &code) {
  return any(code, [](const Node &node) {
    return startsKernel(node) || makesDeviceArray(node) ||
           among(calleeName(node), {"include", "includet"});
  });
}

bool mutates(const Nodes &code) {
  return any(code, [](const Node &node) {
    return node.is(DotAssign, DotUpdate) || (node.is(Ref, Dot) && isTarget(node)) ||
           calleeName(node).ends_with('!') || calleeName(node) == "@." || startsKernel(node);
  });
}

bool endsEarly(const Node &loop) {
  return any({&loop}, [&](const Node &node) {
    if (node.is(Return))
      return functionOf(node) == functionOf(loop);
    return node.is(Break) && node.above(ofKind(For, While)) == &loop;
  });
}

} // namespace kernlens
