#include "Doubt.h"
#include "Core/Support/Vendors.h"

namespace kernlens {
namespace {

using namespace syntax;
using Level = Doubt::Level;

bool readsOnlyShape(std::string_view function) {
  return among(function,
               {"length", "size", "axes", "eachindex", "similar", "zero", "eltype", "ndims",
                "sizeof", "typeof", "CartesianIndices", "lastindex", "get_backend"});
}

bool keepsShape(std::string_view function) {
  return vendorOfArray(function) || vendorWith(&Vendor::narrowing, function) ||
         among(function,
               {"Array", "Vector", "Matrix", "copy", "collect", "deepcopy", "convert", "adapt",
                "vec", "view", "reshape", "map", "transpose", "rand", "randn", "ones", "fill"});
}

bool resizes(std::string_view function) {
  return among(function,
               {"push!", "pushfirst!", "append!", "prepend!", "insert!", "pop!", "popfirst!",
                "deleteat!", "delete!", "resize!", "empty!", "filter!", "unique!"});
}

bool writesOnlyFirst(std::string_view function) {
  return resizes(function) || among(function, {"copyto!", "copy!", "fill!", "mul!", "setindex!"});
}

/// What is computed from an array's doubtful elements is doubtful in every way.
Level derived(Level level) { return level == Level::None ? level : Level::Whole; }

/// `a, b = b, a` and its like, which give no variable a new size.
bool onlyRenames(const Node &value) {
  return value.is(Name) ||
         (value.is(Tuple, Parens) &&
          std::ranges::all_of(value.children, [](auto *n) { return onlyRenames(*n); }));
}

} // namespace

Doubt::Doubt(const HostCode &code, const Omissions &omissions, About about)
    : code(code), omissions(omissions), about(about) {
  for (const Node *statement : omissions.passedStatements)
    omit(*statement);
  for (const Node *loop : omissions.leftLoops) {
    omit(*loop);
    if (about == About::SkippedIterations && loop->is(For, Do))
      for (const Node *head : select(loop->children, ofKind(In, Tuple)))
        assign(head->is(In) ? (*head)[0] : *head, Level::Whole);
  }
  for (const Node *branch : omissions.hastened)
    govern(*branch);
  for (const Node *array : omissions.arrays)
    mutate(*array, Level::Contents);
  const Nodes all = code.everywhere([](const Node &) { return true; });
  do {
    changed = false;
    for (const Node *node : all)
      step(*node);
  } while (changed);
}

const HostVariable &Doubt::variable(const Node &name) {
  const auto [entry, added] = variables.try_emplace(&name);
  if (added)
    entry->second = variableOf(name);
  return entry->second;
}

void Doubt::raise(std::map<HostVariable, Level> &levels, const HostVariable &variable,
                  Level level) {
  if (Level &known = levels[variable]; known < level) {
    known = level;
    changed = true;
  }
}

void Doubt::assign(const Node &target, Level level) {
  if (level == Level::None)
    return;
  if (target.is(Ref))
    mutate(target[0], Level::Contents);
  else if (target.is(Dot))
    raise(levels, variable(target.last()), level);
  else if (target.is(Name))
    raise(levels, variable(target), level);
  else if (target.is(Typed, Keyword) && target.size() == 2)
    assign(target[0], level);
  else
    for (const Node *part : target.children)
      assign(*part, level);
}

void Doubt::mutate(const Node &object, Level level) {
  if (level == Level::None)
    return;
  if (object.is(Name, Dot)) {
    const HostVariable &holder = variable(object.is(Name) ? object : object.last());
    raise(levels, holder, level);
    raise(mutated, holder, level);
  } else if (object.is(Ref, Parens) && object.size() > 0) {
    mutate(object[0], level);
  } else if (among(calleeName(object), {"view", "@view", "vec", "reshape"}) && object.size() > 1) {
    mutate(object[1], level);
  }
}

/// Doubts all that `region`, or a function that it calls, would have left behind.
void Doubt::omit(const Node &region) {
  if (!omitted.insert(&region).second)
    return;
  for (const Node *part : code.reach({&region}))
    for (const Node *node : part->all([](const Node &) { return true; })) {
      const std::string callee = calleeName(*node);
      if (node->is(DotAssign, DotUpdate) || (node->is(Assign) && insideMacro(*node, {"@."}))) {
        mutate((*node)[0], Level::Contents);
      } else if (node->is(Assign, Update) && !(node->is(Assign) && onlyRenames(node->last()))) {
        const auto outlives = [&](const Node &target) {
          return isTarget(target) && (target.is(Ref, Dot) || (roleOf(target) == Role::Write &&
                                                              !part->holds(ownerOf(target))));
        };
        for (const Node *target : (*node)[0].all(outlives))
          assign(*target, Level::Whole);
      } else if (node->is(Call) && callee.ends_with('!') && code.methodsCalledBy(*node).empty()) {
        if (const Node *first = argumentAt(*node, 0))
          mutate(*first, resizes(callee) ? Level::Whole : Level::Contents);
        for (const Node *other : writesOnlyFirst(callee) ? Nodes() : argumentsOf(*node))
          mutate(*other, Level::Contents);
      }
    }
}

void Doubt::govern(const Node &branch) {
  changed |= governed.insert(&branch).second;
  omit(branch);
  if (const Node *loop = branch.above(ofKind(For, While));
      loop && !branch.all(ofKind(Break, Continue, Return)).empty())
    omit(*loop);
  for (const Node *jump : branch.all(ofKind(Continue)))
    continued.insert(jump->above(ofKind(For, While)));
  if (const Node *function = functionOf(branch); function && !branch.all(ofKind(Return)).empty())
    raise(results, {nullptr, functionName(*function)}, Level::Whole);
}

void Doubt::passArguments(const Node &call) {
  const Nodes arguments = argumentsOf(call);
  const bool inOrder = std::ranges::none_of(arguments, [](auto *node) { return node->is(Splat); });
  for (const Node *method : code.methodsCalledBy(call)) {
    const Nodes parameters = parametersOf(*method);
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      const bool paired = inOrder && !parameters[index]->is(Splat);
      const Node *name = declaredName(*parameters[index]);
      if (!name || (paired && index >= arguments.size()))
        continue;
      assign(*name, paired ? of(*arguments[index]) : highest(arguments));
      if (paired)
        mutate(*arguments[index], mutated[variable(*name)]);
    }
    for (const Node *list : select(headOf(*method).children, ofKind(Parameters)))
      for (const Node *keyword : list->children)
        if (const Node *name = declaredName(*keyword))
          assign(*name, highest(select(call.children, ofKind(Keyword, Parameters))));
  }
}

void Doubt::step(const Node &node) {
  if (node.is(Assign, Update) && !node.parent->is(MacroCall)) {
    assign(node[0], of(node.last()));
    if (node[0].is(Name) && node.is(Assign))
      mutate(node.last(), mutated[variable(node[0])]);
  } else if (node.is(Assign, Update)) {
    // Before a macro's last argument stand its options.
    if (&node == &node.parent->last())
      assign(node[0], of(node.last()));
  } else if (node.is(DotAssign, DotUpdate)) {
    mutate(node[0], std::min(of(node.last()), Level::Contents));
  } else if (node.is(In)) {
    assign(node[0], derived(of(node.last())));
    if (node.parent->is(For) && of(node.last()) == Level::Whole)
      govern(*node.parent);
  } else if (node.is(If, While, ShortCircuit) && of(node[0]) != Level::None) {
    govern(node);
  } else if (node.is(Do)) {
    assign(node[1], derived(of(node[0])));
  } else if (isFunction(node)) {
    raise(results, {nullptr, functionName(node)}, highest(resultsOf(node)));
  } else if (const std::string callee = calleeName(node); node.is(Call) && callOf(callee)(node)) {
    passArguments(node);
    if (const Node *first = argumentAt(node, 0);
        first && callee.ends_with('!') && code.methodsCalledBy(node).empty())
      mutate(*first, std::min(highest(argumentsOf(node)), Level::Contents));
  }
}

Level Doubt::highest(const Nodes &expressions) {
  Level level = Level::None;
  for (const Node *expression : expressions)
    level = std::max(level, of(*expression));
  return level;
}

Level Doubt::ofCall(const Node &call) {
  const std::string callee = calleeName(call);
  const Level given = highest({call.children.begin() + 1, call.children.end()});
  if (const Nodes &methods = code.methodsCalledBy(call);
      !methods.empty() && calleeName(*methods.front()->parent) != "@kernel")
    return results[{nullptr, callee}];
  if (about == About::SkippedIterations && (readsClock(call) || callee == "rand") &&
      std::ranges::any_of(omissions.leftLoops, [&](auto *loop) { return loop->holds(call); }))
    return Level::Whole;
  if (readsOnlyShape(callee))
    return given == Level::Whole ? given : Level::None;
  return keepsShape(callee) ? given : derived(given);
}

Level Doubt::of(const Node &expression) {
  if (expression.is(Name)) {
    if (roleOf(expression) == Role::None && !expression.isChild(1, Dot))
      return Level::None;
    const bool isRead = std::ranges::any_of(omissions.staleReads, [&](const Node *statement) {
      return statement->holds(expression) && functionOf(*statement) == functionOf(expression);
    });
    return std::max(levels[variable(expression)], isRead ? Level::Contents : Level::None);
  }
  if (expression.is(Call, Operator))
    return ofCall(expression);
  const Level parts = highest(expression.children);
  if (expression.is(Ref))
    return isSlice(expression) ? parts : derived(parts);
  return expression.is(Comparison, Juxtapose) ? derived(parts) : parts;
}

bool Doubt::governs(const Node &node) const {
  return node.above([&](const Node &outer) { return governed.contains(&outer); });
}

bool Doubt::touches(const Nodes &statements) {
  return std::ranges::any_of(code.reach(statements), [&](const Node *region) {
    return governs(*region) ||
           !region->all([&](const Node &node) { return node.is(Name) && of(node) != Level::None; })
                .empty();
  });
}

bool Doubt::mayRebind(const Nodes &statements) {
  std::set<HostVariable> read;
  for (const Node *statement : statements)
    for (const Node *name : statement->all(ofKind(Name)))
      if (roleOf(*name) == Role::Read)
        read.insert(variable(*name));
  const auto rebinds = [&](const Node &node) {
    return node.is(Assign) && !onlyRenames(node.last()) &&
           !node[0]
                .all([&](const Node &target) {
                  return target.is(Name) && roleOf(target) == Role::Write &&
                         read.contains(variable(target));
                })
                .empty();
  };
  return std::ranges::any_of(undecided(), [&](const Node *region) {
    return std::ranges::none_of(statements, [&](auto *each) { return region->holds(*each); }) &&
           !region->all(rebinds).empty();
  });
}

Nodes Doubt::undecided() const {
  Nodes regions;
  for (const Node *region : omitted) {
    // Each iteration of a loop runs the same code, unless a doubtful branch decides otherwise.
    if (about == About::SkippedIterations && !continued.contains(region) &&
        std::ranges::count(omissions.leftLoops, region) > 0)
      continue;
    regions.push_back(region);
    // What follows a doubtful `return` or `exit` might have run, too.
    if (!region->all(callOf("exit")).empty())
      regions.push_back(&region->tree->root());
    else if (const Node *function = functionOf(*region);
             function && !region->all(ofKind(Return)).empty())
      regions.push_back(function);
  }
  return regions;
}

} // namespace kernlens
