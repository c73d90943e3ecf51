// What the host's code may do, beside giving its value.
#include "Remedies.h"

namespace kernlens::syntax {
namespace {

/// These call no function that they are given, iterate over nothing, and write to no array.
constexpr std::string_view numberFunctions =
    "+ - * / ^ ÷ % : == != < <= > >= ≈ ≤ ≥ ≠ ! & | ⊻ << >> √ abs abs2 sign sqrt cbrt exp exp2 "
    "exp10 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh sinpi cospi cis "
    "hypot min max clamp floor ceil round trunc div rem mod mod1 cld fld fma muladd ifelse isnan "
    "isinf deg2rad rad2deg sind cosd tand asind acosd atand asinh acosh atanh sinc inv angle isqrt "
    "xor copysign signbit isfinite iszero isodd iseven real imag conj complex float zero one "
    "oftype eltype typeof typemin typemax eps Bool Int… UInt… Float… ComplexF… rand randn length "
    "size axes eachindex firstindex lastindex CartesianIndices print println string error";

constexpr std::string_view reductions = "sum prod maximum minimum extrema any all count";

constexpr std::string_view arrayFunctions =
    "mapreduce reduce map norm dot mean argmax argmin findmax findmin first last only view reshape "
    "vec copy similar zeros ones fill fill! copyto! Array CuArray cu synchronize isapprox push! "
    "enumerate zip";

/// Whether iterating over `collection` runs none of the user's code.
bool isPlainCollection(const Node &collection, const Program &program) {
  if (program.callsLibrary(collection, "enumerate zip"))
    return std::ranges::all_of(argumentsOf(collection),
                               [&](const Node *each) { return isPlainCollection(*each, program); });
  return isDenseArray(collection, program) ||
         std::ranges::all_of(originsOf(collection, program), [&](const Node *origin) {
           return origin->is(Tuple) ||
                  program.callsLibrary(*origin, ": range axes eachindex CartesianIndices");
         });
}

bool isElementary(const Node &node, const Program &program) {
  switch (node.kind) {
  case Call:
  case Operator:
    if (program.callsLibrary(node, reductions))
      return node.size() == 2 && node[1].is(Generator);
    return program.callsLibrary(node, numberFunctions) || program.callsLibrary(node, "push!") ||
           (node.isChild(1, In) && program.callsLibrary(node, "enumerate zip")) ||
           (!isLaunch(node) && program.methodFor(node));
  case MacroCall:
    return isListed(calleeName(node), "@inbounds @printf");
  case Comparison:
    return std::ranges::all_of(node.children, [&](const Node *part) {
      return !part->is(Name) || !isListed(part->name, "in ∈ ∉");
    });
  case In:
    return isPlainCollection(node.last(), program) && node[0].all(ofKind(Ref, Dot)).empty();
  case Generator:
    return node.parent->is(Comprehension) || program.callsLibrary(*node.parent, reductions);
  case Assign:
    return !node[0].is(Tuple) || node.last().is(Tuple);
  case Function:
  case ShortFunction:
    return !functionOf(node) && !functionName(node).empty();
  default:
    return isNumber(node) ||
           node.is(Name, Text, String, Block, Parens, Ref, Dot, Tuple, Update, Global, Local, Typed,
                   Where, Braces, Curly, Subtype, Keyword, Parameters, Comprehension, Filter, For,
                   While, If, ShortCircuit, Juxtapose, Return, Break, Continue);
  }
}

/// Whether `node` may turn a value into text, which calls the user's methods of `show`.
bool makesText(const Node &node) {
  return isInterpolated(node) ||
         (node.is(Name) && isListed(node.name, "print… string repr sprint join error display show "
                                               "Symbol @printf @sprintf @show @info @warn @error"));
}

bool isEffect(const Node &node, const Program &program) {
  if (node.is(MacroCall))
    return !isListed(calleeName(node), "@assert @test @inbounds @fastmath @view @views @.");
  // An option of `@test` looks like an assignment.
  if (isAssignment(node) && (calleeName(*node.parent) != "@test" || node.isChild(1, MacroCall))) {
    const Node *function = functionOf(node);
    return !function || node.is(DotAssign, DotUpdate) ||
           !node[0]
                .all([&](const Node &part) {
                  return part.is(Ref, Dot) ||
                         (roleOf(part) == Role::Write && !function->holds(ownerOf(part)));
                })
                .empty();
  }
  if (node.is(Name) && (node.isChild(1, Dot) || roleOf(node) == Role::Read) &&
      ((node.name.ends_with('!') && node.name != "!") ||
       isListed(node.name, "print println printstyled show display dump write flush exit")))
    return true;
  // A variable or a field may hold any function.
  return node.is(Global) ||
         (node.is(Call, DotCall) && !program.callsLibrary(node, calleeName(node)) &&
          program.methodsOf(calleeName(node)).empty() && !program.structNamed(calleeName(node)) &&
          !(node[0].is(Name) && std::ranges::all_of(originsOf(node[0], program), [&](auto *origin) {
              return origin->is(Lambda) || program.isLibrary(*origin, baseName(*origin));
            })));
}

} // namespace

Nodes reachedFrom(const Node &code, const Program &program) {
  Nodes parts = {&code}, reached;
  const auto add = [&](const Node *part) {
    if (std::ranges::none_of(parts, [&](const Node *known) { return known->holds(*part); }))
      parts.push_back(part);
  };
  // NOLINTNEXTLINE(modernize-loop-convert): the loop adds parts.
  for (std::size_t next = 0; next < parts.size(); ++next)
    for (const Node *node : parts[next]->all([](const Node &) { return true; })) {
      reached.push_back(node);
      if (makesText(*node))
        std::ranges::for_each(program.methodsOf("show"), add);
      if (!node->is(Name) || (node->isChild(0, Call) && isLaunch(*node->parent)))
        continue;
      if (program.defines(node->name))
        std::ranges::for_each(program.methodsOf(node->name), add);
      // A function that is defined in another, or in a `let`.
      if (roleOf(*node) == Role::Read && !isGlobal(*node))
        for (const Node *write : writesOf(*node))
          if (write->isChild(0, Call))
            add(write->above(isFunction));
      if (roleOf(*node) == Role::Read)
        std::ranges::for_each(select(originsOf(*node, program), ofKind(Lambda, Generator)), add);
    }
  return reached;
}

bool worksOnElements(const Node &code, const Program &program) {
  return std::ranges::all_of(reachedFrom(code, program),
                             [&](const Node *node) { return isElementary(*node, program); });
}

bool hasNoFallback(const Node &code, const Program &program) {
  return std::ranges::all_of(reachedFrom(code, program), [&](const Node *node) {
    const std::string callee = calleeName(*node);
    return !node->is(Call, Operator) || isLaunch(*node) || node->isChild(0, Call) ||
           program.structNamed(callee) || !program.methodsOf(callee).empty() ||
           std::ranges::any_of(std::array{numberFunctions, reductions, arrayFunctions},
                               [&](std::string_view names) { return isListed(callee, names); });
  });
}

bool mayHaveEffects(const Node &code, const Program &program) {
  return std::ranges::any_of(reachedFrom(code, program),
                             [&](const Node *node) { return isEffect(*node, program); });
}

bool hasOnlyKnownMacros(const Node &scope) {
  return std::ranges::all_of(scope.all(ofKind(MacroCall)),
                             [](const Node *call) { return isKnownMacro(calleeName(*call)); });
}

bool isOnlyAsserted(const Node &use, const Program &program) {
  const Node *assertion =
      use.above([](const Node &outer) { return among(calleeName(outer), {"@assert", "@test"}); });
  return assertion && !program.drawsRandomNumbers() && surelyRuns(*assertion, program) &&
         !mayHaveEffects(*assertion, program);
}

} // namespace kernlens::syntax
