#include "Comparison.h"

#include "Core/Support/Format.h"
#include "kernlens/Support/Text.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <ranges>

namespace kernlens {
namespace {

/// Whether the line `after` has another word where `before` and `again` agree.
bool changes(llvm::StringRef before, llvm::StringRef again, llvm::StringRef after) {
  const auto wordsOf = [](llvm::StringRef line) { return llvm::to_vector(llvm::split(line, ' ')); };
  const auto first = wordsOf(before), second = wordsOf(again), edited = wordsOf(after);
  if (first.size() != second.size())
    return false;
  if (edited.size() != first.size())
    return true;
  for (std::size_t index = 0; index < first.size(); ++index)
    if (first[index] == second[index] && edited[index] != first[index])
      return true;
  return false;
}

using Digests = ask::Results::Digests;

/// The first key that `after` lacks, or has otherwise than `before` and `again` both do.
std::optional<std::string> firstChanged(const Digests &before, const Digests &again,
                                        const Digests &after) {
  for (const auto &[key, digest] : before) {
    const auto repeated = again.find(key), edited = after.find(key);
    if (repeated != again.end() && repeated->second == digest &&
        (edited == after.end() || edited->second != digest))
      return key;
  }
  return std::nullopt;
}

/// The same of any result, in words; empty if there is none.
std::string firstChange(const PlainRun &original, const PlainRun &repeated,
                        const PlainRun &edited) {
  const ask::Results &before = original.results, &again = repeated.results, &after = edited.results;
  if (const auto name = firstChanged(before.globals, again.globals, after.globals))
    return ticked(*name) + " then has another value";
  if (const auto path = firstChanged(original.files, repeated.files, edited.files))
    return "the script then writes other content to " + *path;
  for (const std::string &path : std::views::keys(edited.files))
    if (!original.files.contains(path) &&
        std::ranges::equal(std::views::keys(original.files), std::views::keys(repeated.files)))
      return "the script then writes " + path + " too";
  if (firstChanged(before.writes, again.writes, after.writes))
    return "a kernel then writes or prints other values";
  if (again.lines.size() != before.lines.size())
    return "";
  if (after.lines.size() != before.lines.size())
    return "the script then prints another number of lines";
  for (std::size_t index = 0; index < before.lines.size(); ++index)
    if (changes(before.lines[index], again.lines[index], after.lines[index]))
      return formatted("line {} of the script's output then differs", index + 1);
  return "";
}

} // namespace

const PlainRun &Comparison::run(const Buffers &buffers, bool slowly) {
  const std::pair key(buffers, slowly);
  const auto known = runs.find(key);
  return known != runs.end() ? known->second
                             : runs.emplace(key, runner(buffers, slowly)).first->second;
}

Comparison::Outcome Comparison::of(const Buffers &before, const Buffers &after) {
  using enum Outcome::Kind;
  const PlainRun &original = run(before);
  if (!original.results.obstacle.empty())
    return {Unknown, original.results.obstacle};
  if (!original.failure.empty())
    return {Unknown, "as plain Julia " + original.failure};
  const PlainRun &edited = run(after);
  if (!edited.results.obstacle.empty())
    return {Unknown, edited.results.obstacle};
  if (!edited.failure.empty())
    return {Different, edited.failure};
  if (firstChange(original, original, edited).empty())
    return {};
  // Times and unwritten memory differ between any two runs.
  const PlainRun &again = run(before, true);
  const bool isWhole = again.results.obstacle.empty() && again.failure.empty();
  std::string change = firstChange(original, isWhole ? again : original, edited);
  return change.empty() ? Outcome{Unknown, "some of them differ from run to run"}
                        : Outcome{Different, std::move(change)};
}

} // namespace kernlens
