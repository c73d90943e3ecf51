// What holds for a program as a whole: whether its files tell all that it does, and whether one run
// stands for all.
#include "Program.h"

#include "Core/Support/Notebook.h"

#include <filesystem>
#include <llvm/ADT/StringExtras.h>
#include <set>

namespace kernlens::syntax {
namespace {

/// The names by which Base and the vendors' packages let in the command line, the environment,
/// files, the clock, the machine, another task, or memory that has another owner.
constexpr std::string_view surroundings =
    "ARGS ENV PROGRAM_FILE DEPOT_PATH LOAD_PATH VERSION stdin read… eachline countlines open peek "
    "eof "
    "prompt getpass run success pipeline download isfile isdir ispath islink stat lstat filesize "
    "mtime walkdir pwd homedir gethostname getpid getenv get_bool_env isinteractive active_project "
    "JLOptions julia_cmd displaysize tempdir expanduser abspath realpath Sys Libc time time_ns "
    "@static @async @spawn @threads Task Channel Timer nthreads "
    "functional has_cuda… ndevices devices capability attribute available_memory free_memory "
    "total_memory runtime_version driver_version unsafe_wrap";

/// These take nothing from the surroundings for a program.
constexpr std::string_view selfContainedPackages =
    "Random Statistics Test StaticArrays SpecialFunctions SparseArrays BenchmarkTools Atomix "
    "GPUArrays GPUArraysCore CUDACore BFloat16s";

/// Whether `node` is the path of a module, not the user's own, in a `using` or an `import`.
bool loadsPackage(const Node &node) {
  return node.is(ImportPath) && !isRelative(node) &&
         (!node.above(ofKind(ImportList)) || node.isChild(0, ImportList));
}

/// Whether `value` becomes an element of a comprehension's array, and goes nowhere else.
bool becomesElement(const Node &value) {
  if (value.isChild(0, Generator))
    return value.parent->parent->is(Comprehension);
  return value.parent->is(Parens, If) && !value.isChild(0, If) && becomesElement(*value.parent);
}

/// Whether `value` is compared, or stands in a condition.
bool decides(const Node &value) {
  const Node *branch = value.above(ofKind(If, ShortCircuit, While));
  return (branch && (*branch)[0].holds(value)) ||
         (value.parent->is(Operator) && isListed(calleeName(*value.parent), "< <= > >= =="));
}

/// The same, or the variable that it goes into is.
bool decidesLater(const Node &value, const Program &program) {
  const Node *assignment = value.above(ofKind(Assign, Update));
  return decides(value) || (assignment && (*assignment)[0].is(Name) &&
                            !select(program.usesOf((*assignment)[0]), decides).empty());
}

/// Whether a random value decides a branch of the host's, or picks one of some values that are
/// written out.
bool choosesAtRandom(const Node &call, const Program &program) {
  if (!isListed(calleeName(call), "rand randn") || insideMacro(call, {"@kernel"}))
    return false;
  const Node *function = functionOf(call);
  if (function && program.isOnlyLaunched(*function))
    return false;
  const bool isOneNumber =
      call.size() == 1 || (call.size() == 2 && isListed(call[1].name, "Float…"));
  return (isOneNumber ? decidesLater(call, program) : decides(call)) ||
         (call.size() == 2 &&
          (call[1].is(Tuple, Vect) ||
           ((call[1].isName("Bool") || calleeName(call[1]) == ":") && !becomesElement(call))));
}

/// The file that an `include` names, without its folder; empty if that is computed.
std::string includedName(const Node &call) {
  const Nodes parts = call.all(ofKind(Text, Name));
  return parts.back()->is(Text) ? std::filesystem::path(parts.back()->text()).filename() : "";
}

std::string fileName(const SyntaxTree &tree) {
  return std::filesystem::path(tree.file().path()).filename();
}

} // namespace

bool Program::isClosed() const {
  if (closed)
    return *closed;
  const std::vector<const SyntaxTree *> trees = workspace.trees();
  std::set<std::string> modules = {"Main", "Base", "Core"};
  for (const Node *module : everywhere(ofKind(Module)))
    modules.insert((*module)[0].name);
  const bool makesCode =
      has([](const Node &node) { return node.is(Macro) || node.isName("@generated"); });
  const auto opens = [&](const Node &node) {
    if (node.is(Macro))
      return node.size() > 1 && isKnownMacro("@" + functionName(node));
    if (!node.is(Name))
      return false;
    // `import .M as N` gives a module another name.
    if (node.parent->is(ImportPath))
      return modules.contains(node.name) && node.parent->parent->is(Other);
    const Node &whole = node.isChild(1, Dot) ? *node.parent : node;
    if (modules.contains(node.name))
      return !whole.isChild(0, Dot, Module);
    if (node.name == "include")
      return !whole.isChild(0, Call) || !isDiscarded(*whole.parent) ||
             std::ranges::none_of(trees, [&](const SyntaxTree *tree) {
               return fileName(*tree) == includedName(*whole.parent);
             });
    // These are the ways that the language has to come to a variable without naming it.
    return isListed(node.name, "eval @eval evalfile include_string @isdefined @locals @__MODULE__ "
                               "parentmodule getglobal setglobal! @__LINE__") ||
           (makesCode && isListed(node.name, "Symbol Meta") &&
            whole.isChild(0, Call, DotCall, Dot));
  };
  closed = !trees.empty() && !has(opens);
  return *closed;
}

bool Program::leavesLibrariesAlone() const {
  if (librariesAlone)
    return *librariesAlone;
  const auto namesOwnStruct = [&](const Node &node) {
    return node.is(Name) && structNamed(node.name);
  };
  librariesAlone = !has([&](const Node &node) {
    if (!node.is(Function, ShortFunction, Macro) || node.size() < 2 ||
        !headOf(node).is(Call, Operator))
      return false;
    const Node &callee = headOf(node)[0];
    const std::string name = baseName(callee);
    // These two see only the user's own values, when they are printed or launched.
    if (!node.is(Macro) && among(name, {"show", "adapt_structure"}) &&
        !headOf(node).all(namesOwnStruct).empty())
      return false;
    if (callee.is(Parens))
      return !callee[0].is(Typed) || !structNamed(baseName(callee[0].last()));
    if (callee.is(Dot))
      return !isOwnModule(baseName(callee[0]));
    const bool isOperator = headOf(node).is(Operator) || name.find_first_of("+-*/^<>=%&|:\\") == 0;
    return node.is(Macro) || isOperator || (!isOwn(node) && !structNamed(name));
  });
  return *librariesAlone;
}

bool Program::runsOneWay() const {
  if (!oneWay)
    oneWay = !has([&](const Node &node) {
      if (loadsPackage(node))
        return !isKnownModule(node[0].name) && !isOwnModule(node[0].name) &&
               !isListed(node[0].name, selfContainedPackages);
      if (isListed(calleeName(node), "@elapsed @timed @belapsed"))
        return decidesLater(node, *this);
      if (node.is(Call))
        return choosesAtRandom(node, *this);
      if (!node.is(Name) || !isListed(node.name, surroundings))
        return false;
      if (node.isChild(1, Dot)) {
        const std::string owner = baseName((*node.parent)[0]);
        return !owner.empty() &&
               (isOwnModule(owner) ? !defines(node.name)
                                   : llvm::isUpper(owner.front()) && !defines(owner));
      }
      return node.name.starts_with('@') || node.parent->is(ImportPath, Quote) ||
             (roleOf(node) == Role::Read && isLibrary(node, surroundings));
    });
  return *oneWay;
}

bool Program::drawsRandomNumbers() const {
  if (!random)
    random = has([](const Node &node) {
      return node.is(Name) && isListed(node.name, "rand… shuffle… bitrand sprand…");
    });
  return *random;
}

bool catchesErrors(const Node &node) {
  return node.is(Try) || isListed(calleeName(node), "@test_throws @test_broken atexit");
}

bool Program::watchesErrors() const { return has(catchesErrors); }

bool Program::tellsArraysApart() const {
  const auto fitsAllOrNone = [&](const Node &type) {
    return (type.is(Name) && structNamed(type.name)) ||
           isLibrary(type, "Any AbstractArray AbstractVector AbstractMatrix Number Real Signed "
                           "Unsigned Int… UInt… Float… AbstractFloat Complex… Bool Nothing Val");
  };
  return has([&](const Node &node) {
    // Behind a constructor, or a method of a library's function, are others that no file shows.
    if (node.is(Function, ShortFunction) && node.size() > 1 && headOf(node).is(Call, Operator))
      return (!isOwn(node) || methodsOf(functionName(node)).size() > 1) &&
             !among(functionName(node), {"show", "adapt_structure"}) &&
             std::ranges::any_of(parametersOf(node), [&](const Node *parameter) {
               const Node *type = declaredType(*parameter);
               return type && !fitsAllOrNone(*type);
             });
    const Node *function = node.is(Name, Subtype) ? functionOf(node) : nullptr;
    if (!function || (*function)[0].holds(node))
      return false;
    const Node &user = *node.parent;
    if (node.isName("isa"))
      return !user.is(Operator, Call) || !fitsAllOrNone(user.last());
    if (among(node.name, {"===", "!==", "≡", "≢"}))
      return !user.last().isName("nothing") && !user.last().is(Quote);
    return node.is(Subtype) || isListed(node.name, "<: >: applicable hasmethod IndexStyle") ||
           (node.isName("typeof") && !user.isChild(0, Call));
  });
}

bool Program::reusesKernel() const {
  const auto isFixed = [&](const Node *name) {
    return roleOf(*name) != Role::Read || definitionOf(*name) || parameterOf(*name) ||
           !std::ranges::any_of(usesOf(*name), [](const Node *use) {
             return isTarget(*use) || roleOf(*use) == Role::Bind;
           });
  };
  const auto isSame = [&](const Node *first, const Node *again) {
    return first->text() == again->text() && functionOf(*first) == functionOf(*again) &&
           std::ranges::all_of(again->all(ofKind(Name)), isFixed);
  };
  return has([&](const Node &node) {
    if (!isLaunchMacro(node) || isDiscarded(node))
      return node.isName("cufunction");
    if (!node.isChild(1, Assign) || !(*node.parent)[0].is(Name))
      return !select(node.children, [](const Node &option) {
                return option.is(Assign) && option[0].isName("launch");
              }).empty();
    return std::ranges::any_of(usesOf((*node.parent)[0]), [&](const Node *use) {
      return use->isChild(0, Call)
                 ? !std::ranges::equal(argumentsOf(node.last()), argumentsOf(*use->parent), isSame)
                 : !use->isChild(0, Assign, Dot) &&
                       !callsLibrary(*use->parent, "registers maxthreads memory");
    });
  });
}

bool Program::isShared() const {
  return std::ranges::any_of(workspace.trees(), [&](const SyntaxTree *tree) {
    return std::ranges::any_of(includersOf(*tree),
                               [&](const Node *call) { return !wasChecked(*call->tree); });
  });
}

bool Program::keepsDefaultLogger() const {
  return !has([&](const Node &node) {
    return (node.is(Name) &&
            isListed(node.name,
                     "CoreLogging with_logger global_logger disable_logging redirect_std…")) ||
           (loadsPackage(node) && !isKnownModule(node[0].name));
  });
}

Nodes Program::includersOf(const SyntaxTree &tree) const {
  return everywhere([&](const Node &node) {
    return node.is(Call) && calleeName(node) == "include" && includedName(node) == fileName(tree);
  });
}

bool Program::isLoadedOnce(const SyntaxTree &tree) const {
  std::vector<const SyntaxTree *> loaders = {&tree};
  for (std::size_t next = 0; next < loaders.size(); ++next)
    for (const Node *call : includersOf(*loaders[next])) {
      if (std::ranges::count(loaders, call->tree) > 0 || functionOf(*call) ||
          call->above(ofKind(For, While, Generator)))
        return false;
      loaders.push_back(call->tree);
    }
  return true;
}

bool Program::wasChecked(const SyntaxTree &tree) const {
  std::vector<const SyntaxTree *> loaders = {&tree};
  for (std::size_t next = 0; next < loaders.size(); ++next)
    for (const Node *call : includersOf(*loaders[next]))
      if (std::ranges::count(loaders, call->tree) == 0)
        loaders.push_back(call->tree);
  const std::vector<const SyntaxTree *> trees = workspace.trees();
  return cellAddress(tree.file().path()) ||
         (!trees.empty() && std::ranges::count(loaders, trees.front()) > 0);
}

} // namespace kernlens::syntax
