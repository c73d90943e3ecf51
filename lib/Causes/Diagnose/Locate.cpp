#include "Locate.h"

#include "Flow.h"
#include "Origins.h"

namespace kernlens {
namespace {

std::string_view baseName(std::string_view file) { return file.substr(file.rfind('/') + 1); }

/// Line 0 is what LLVM leaves when it merges instructions of different lines.
bool fits(const Frame &frame, const Location &line) {
  return baseName(frame.file) == baseName(line.file) &&
         (frame.line == 0 || frame.line == line.line);
}

bool readsGlobalAtRunTime(const Operand &operand) {
  return operand.kind == Operand::Kind::Global && operand.binding != Operand::Binding::Constant;
}

/// How likely a statement is to have left `symptom` in the IR.
int likeness(const Statement &statement, const Symptom *symptom) {
  const auto anyOperand = [&](auto test) { return std::ranges::any_of(statement.operands, test); };
  const bool call = statement.kind == Statement::Kind::Call;
  if (!symptom)
    return 2 * throwsHere(statement) + call;

  const std::string_view name =
      std::string_view(symptom->callee).substr(symptom->callee.rfind('.') + 1);
  const bool lostInput = anyOperand(
      [](const Operand &operand) { return operand.type.precision == Precision::Abstract; });
  const bool unresolved = statement.noMethod || statement.generator ||
                          statement.limit != Statement::Limit::None ||
                          (statement.field && !statement.field->declared);
  switch (symptom->kind) {
  case SymptomKind::GlobalAccess:
    return 8 * anyOperand([&](const Operand &operand) {
             return readsGlobalAtRunTime(operand) && operand.text == name;
           }) +
           4 * (anyOperand(readsGlobalAtRunTime) || statement.callee == "setglobal!");
  case SymptomKind::HostAddress:
    return 4 * anyOperand(readsGlobalAtRunTime) +
           2 * anyOperand([](const Operand &operand) { return operand.type.heap; }) + call;
  case SymptomKind::UnsupportedType:
    return call + 4 * (!statement.type.constant && (has(statement.type, Trouble::Wide) ||
                                                    anyOperand([](const Operand &operand) {
                                                      return has(operand.type, Trouble::Wide);
                                                    })));
  case SymptomKind::DynamicCall:
    if (!call)
      return 0;
    return 1 + 8 * (statement.callee == name || calleeName(statement) == name) + 3 * unresolved +
           2 * lostInput + (statement.type.precision != Precision::Concrete);
  default:
    const bool named = !statement.callee.empty() && symptom->callee.ends_with(statement.callee);
    return 8 * named + 4 * (statement.kind == Statement::Kind::ForeignCall) + 3 * unresolved +
           2 * (call && statement.type.precision != Precision::Concrete) + lostInput +
           statement.type.heap + call;
  }
}

class Search {
public:
  Search(const Investigation &kernel, const std::vector<Frame> &innermostFirst,
         const Symptom *symptom)
      : kernel(kernel), trace(innermostFirst.rbegin(), innermostFirst.rend()), symptom(symptom) {}

  struct Match {
    /// How much of the trace it accounts for, then how well its end fits the symptom.
    std::pair<std::size_t, int> quality;
    Path path;
  };

  /// The best path that starts in a frame and follows the trace from `position` on.
  const Match &within(int id, std::size_t position) {
    const auto [entry, added] = known.try_emplace({id, position});
    if (!added)
      return entry->second;
    Match best;
    const InferenceFrame &frame = kernel.inference->frame(id);
    const bool atDefinition = fits(trace[position], frame.method.location);
    const bool prologue =
        atDefinition && position + 1 == trace.size() &&
        std::ranges::none_of(frame.statements, [&](const Statement &statement) {
          return !statement.lines.empty() && fits(trace[position], statement.lines.front());
        });
    for (int index = 0; index < std::ssize(frame.statements); ++index) {
      const Statement &statement = frame.statements[index];
      // Julia 1.10 puts a statement from another file, as a macro makes it, beneath the definition.
      const bool nested = atDefinition && !statement.lines.empty() &&
                          baseName(statement.lines.front().file) != baseName(trace[position].file);
      const std::size_t start = position + nested;
      std::size_t next = start;
      while (next < trace.size() && next - start < statement.lines.size() &&
             fits(trace[next], statement.lines[next - start]))
        ++next;
      // What the optimiser moves into a function's prologue may come from any of its statements.
      if (prologue)
        next = trace.size();
      if (!statement.reached || (next == start && !prologue))
        continue;
      const auto consider = [&](std::pair<std::size_t, int> quality, const Path &rest) {
        if (quality <= best.quality)
          return;
        best = {quality, {{id, index}}};
        best.path.insert(best.path.end(), rest.begin(), rest.end());
      };
      consider({next, likeness(statement, symptom)}, {});
      if (next < trace.size() && next - start == statement.lines.size())
        for (const int callee : statement.callees) {
          const Match &inner = within(callee, next);
          consider(inner.quality, inner.path);
        }
    }
    return entry->second = std::move(best);
  }

  /// A call can carry the line of the code before it, which makes the outer part of a trace false.
  /// This looks for the user's innermost frame among all frames instead, and goes on from there.
  Path recover(const Path &partial, std::size_t matched) {
    const auto user =
        std::find_if(trace.rbegin(), trace.rend(), [](const Frame &frame) { return frame.user; });
    const std::size_t position = trace.rend() - user;
    if (position <= matched)
      return partial;
    const auto isThere = [&](const Statement &statement) {
      return statement.userLine && user->line > 0 && fits(*user, *statement.userLine);
    };
    const std::optional<Site> found = searchKernel(kernel, isThere);
    if (!found)
      return partial;
    const std::size_t depth = std::ranges::find(found->last().lines, *found->last().userLine) -
                              found->last().lines.begin();
    const std::size_t start = position - 1 - std::min(depth, position - 1);
    Path path = found->path;
    // A call may have a frame for its constant arguments beside the one that was compiled.
    const Match *best = &within(path.back().frame, start);
    if (path.size() > 1)
      for (const int callee : kernel.statement(path[path.size() - 2]).callees)
        if (const Match &other = within(callee, start); other.quality > best->quality)
          best = &other;
    const Path &rest = best->path;
    if (!rest.empty()) {
      path.pop_back();
      path.insert(path.end(), rest.begin(), rest.end());
    }
    return path;
  }

private:
  const Investigation &kernel;
  std::vector<Frame> trace;
  const Symptom *symptom;
  std::map<std::pair<int, std::size_t>, Match> known;
};

} // namespace

Path locate(const Investigation &kernel, const std::vector<Frame> &trace, const Symptom *symptom) {
  if (!kernel.inference || trace.empty())
    return {};
  Search search(kernel, trace, symptom);
  const Search::Match &match = search.within(kernel.inference->root(), 0);
  return search.recover(match.path, match.quality.first);
}

} // namespace kernlens
