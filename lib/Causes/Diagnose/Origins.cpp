#include "Origins.h"

#include "Core/Vocabulary/Vocabulary.h"
#include "Flow.h"

#include <deque>
#include <set>

namespace kernlens {
namespace {

// Far above what real kernels need. They bound the time, the stack and the frames that are fetched.
constexpr std::size_t maxVisits = 2000, maxOrigins = 16, maxSearchedFrames = 400,
                      maxPathLength = 200;

Path moved(Path path, int statement) {
  path.back().statement = statement;
  return path;
}

Path entered(Path path, int frame, int statement) {
  path.push_back({frame, statement});
  return path;
}

/// Whether the trouble lies in a value itself, and not in what is known about its type.
bool isInValue(Trouble trouble) { return trouble == Trouble::Heap || trouble == Trouble::Wide; }

class Tracer {
public:
  Tracer(const Investigation &kernel, Trouble trouble) : kernel(kernel), trouble(trouble) {}

  std::vector<Site> origins;
  /// Where a limit ends the search, the cause lies further on, and the place itself is none.
  std::size_t abandoned = 0;

  /// False if no operand is troubled.
  bool followOperands(const Path &path) {
    bool troubled = false;
    for (const Operand &operand : kernel.statement(path.back()).operands)
      if (has(operand.type, trouble) && !isStringLiteral(operand)) {
        troubled = true;
        follow(path, operand);
      }
    return troubled;
  }

  /// `path` ends in a call that runs `id`, or is empty for the kernel.
  void followReturns(const Path &path, int id) {
    const InferenceFrame &frame = kernel.inference->frame(id);
    const std::vector<int> returns = returnStatements(frame);
    bool troubled = false;
    for (const int index : returns)
      troubled |= followOperands(entered(path, id, index));
    if (!troubled && returns.size() > 1 && !isInValue(trouble))
      found(entered(path, id, returns.front()), Site::Kind::ReturnMerge);
  }

  /// The path ends in a statement whose value is troubled.
  void produce(const Path &path) {
    if (visited.size() >= maxVisits || path.size() > maxPathLength) {
      ++abandoned;
      return;
    }
    if (!visited.insert(path.back()).second)
      return;
    const Statement &statement = kernel.statement(path.back());
    const std::size_t abandonedBefore = abandoned;
    const bool inherited = followOperands(path);
    // A method limit is a cause of its own, even where an argument had already lost its type.
    if (abandoned > abandonedBefore || (inherited && statement.limit != Statement::Limit::Methods))
      return;
    const std::size_t before = origins.size() + abandoned;
    if (statement.limit == Statement::Limit::None && !statement.field)
      followCallees(path, statement);
    if (origins.size() + abandoned == before)
      found(path, Site::Kind::Statement);
  }

private:
  /// A literal message is harmless, so it explains nothing about the call that it is passed to.
  bool isStringLiteral(const Operand &operand) const {
    return operand.kind == Operand::Kind::Literal && operand.type.known() == "String";
  }

  void found(const Path &path, Site::Kind kind, const Operand &operand = {}) {
    if (origins.size() < maxOrigins)
      origins.push_back({&kernel, path, kind, operand});
  }

  void follow(const Path &path, const Operand &operand) {
    switch (operand.kind) {
    case Operand::Kind::Global:
      return found(path, Site::Kind::Global, operand);
    case Operand::Kind::Literal:
      return found(path, Site::Kind::Statement, operand);
    case Operand::Kind::Value:
      return produce(moved(path, operand.index));
    case Operand::Kind::Variable:
      return followVariable(path, operand);
    }
  }

  void followVariable(const Path &path, const Operand &variable) {
    const InferenceFrame &frame = kernel.frame(path.back());
    const auto [assignments, fromEntry] =
        reachingDefinitions(frame, path.back().statement, variable.index);
    const bool passed = fromEntry && variable.index < frame.argumentCount;
    bool anySound = false;
    for (const int index : assignments) {
      if (has(frame.statements[index].type, trouble))
        produce(moved(path, index));
      else
        anySound = true;
    }
    if (passed && !followArgument(path, variable, assignments.empty()))
      anySound = true;
    if (anySound && assignments.size() + passed > 1 && !isInValue(trouble))
      found(moved(path, assignments.front()), Site::Kind::VariableMerge, variable);
  }

  /// False if the caller passed a sound value.
  bool followArgument(Path path, const Operand &parameter, bool onlySource) {
    if (path.size() == 1) {
      if (onlySource || isInValue(trouble))
        found(path, Site::Kind::Argument, parameter);
      return onlySource;
    }
    const InferenceFrame &callee = kernel.frame(path.back());
    path.pop_back();
    const Statement &call = kernel.statement(path.back());
    const bool aligned = !callee.variadic && std::ssize(call.operands) == callee.argumentCount;
    if (aligned && has(call.operands[parameter.index].type, trouble)) {
      follow(path, call.operands[parameter.index]);
      return true;
    }
    if (!aligned && followOperands(path))
      return true;
    // The call itself lost the type, as when inference widens a recursive signature.
    if (onlySource)
      found(path, Site::Kind::Statement);
    return onlySource;
  }

  void followCallees(const Path &path, const Statement &call) {
    std::set<Location> specialized;
    for (const int id : call.callees) {
      const InferenceFrame &callee = kernel.inference->frame(id);
      if (callee.specialized)
        specialized.insert(callee.method.location);
      else if (specialized.contains(callee.method.location))
        continue;
      const bool opaque = isInValue(trouble) && !callee.method.user && call.userLine;
      if (has(callee.returns, trouble) && !opaque)
        followReturns(path, id);
    }
  }

  const Investigation &kernel;
  Trouble trouble;
  std::set<Step> visited;
};

void addStatements(const Investigation &kernel, const Path &call, int id, std::deque<Path> &paths) {
  const InferenceFrame &frame = kernel.inference->frame(id);
  for (int index = 0; index < std::ssize(frame.statements); ++index)
    if (frame.statements[index].reached)
      paths.push_back(entered(call, id, index));
}

/// Breadth first, so that it finds the shortest path. It enters no call that always throws, if that
/// lies deeper than `throwingDepth`.
std::optional<Site> search(const Investigation &kernel, std::deque<Path> pending,
                           const std::function<bool(const Statement &)> &test,
                           std::size_t throwingDepth) {
  for (std::set<int> seen; !pending.empty(); pending.pop_front()) {
    const Path &path = pending.front();
    const Statement &statement = kernel.statement(path.back());
    if (test(statement))
      return Site{&kernel, path};
    if (path.size() > throwingDepth && throwsHere(statement))
      continue;
    for (const int id : statement.callees)
      if (seen.size() < maxSearchedFrames && seen.insert(id).second)
        addStatements(kernel, path, id, pending);
  }
  return std::nullopt;
}

} // namespace

bool has(const JuliaType &type, Trouble trouble) {
  if (trouble == Trouble::Heap)
    return type.heap;
  if (trouble == Trouble::Wide)
    return !vocabulary::isKind(type.known()) && !type.find(vocabulary::isWideNumber).empty();
  return type.precision == Precision::Abstract ||
         (trouble == Trouble::Uncertain && type.precision == Precision::SmallUnion);
}

std::vector<Site> originsOfOperands(const Site &site, Trouble trouble) {
  Tracer tracer(*site.kernel, trouble);
  tracer.followOperands(site.path);
  return std::move(tracer.origins);
}

std::vector<Site> originsOfValue(const Site &site, Trouble trouble) {
  Tracer tracer(*site.kernel, trouble);
  tracer.produce(site.path);
  return std::move(tracer.origins);
}

bool originIsOutOfReach(const Site &site) {
  Tracer tracer(*site.kernel, Trouble::Abstract);
  tracer.followOperands(site.path);
  return tracer.origins.empty() && tracer.abandoned > 0;
}

std::vector<Site> originsOfResult(const Investigation &kernel, Trouble trouble) {
  Tracer tracer(kernel, trouble);
  tracer.followReturns({}, kernel.inference->root());
  return std::move(tracer.origins);
}

Site descendToThrow(Site site) {
  std::set<int> seen;
  while (site.path.size() < maxPathLength) {
    const Statement &call = site.last();
    if (call.noMethod || call.field || call.callees.empty() ||
        !seen.insert(call.callees.front()).second)
      break;
    // A frame may have checks that sometimes throw. The last throw is where the rest ends up.
    const std::vector<Statement> &inner =
        site.kernel->inference->frame(call.callees.front()).statements;
    const auto deliberate = [](const Statement &statement) {
      return statement.callee == "throw" || statement.callee.starts_with("throw_");
    };
    auto thrower = std::find_if(inner.rbegin(), inner.rend(), [&](const Statement &s) {
      return throwsHere(s) && !deliberate(s);
    });
    if (thrower == inner.rend())
      thrower = std::find_if(inner.rbegin(), inner.rend(), throwsHere);
    if (thrower == inner.rend())
      break;
    site.path.push_back({call.callees.front(), static_cast<int>(inner.rend() - thrower) - 1});
  }
  return site;
}

std::optional<Site> searchBeneath(const Site &site,
                                  const std::function<bool(const Statement &)> &test) {
  // CUDA.jl's error paths call themselves, harmlessly, and lie beneath nearly everything.
  return search(*site.kernel, {site.path}, test, site.path.size());
}

std::optional<Site> searchKernel(const Investigation &kernel,
                                 const std::function<bool(const Statement &)> &test) {
  std::deque<Path> start;
  addStatements(kernel, {}, kernel.inference->root(), start);
  return search(kernel, std::move(start), test, SIZE_MAX);
}

} // namespace kernlens
