#include "kernlens/Report/Fingerprint.h"

#include "kernlens/Support/Text.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace kernlens {
namespace {

/// Drops the numbers that unrelated edits change: those of closures ("#3") and lines ("a.jl:7").
std::string withoutCounters(std::string_view text) {
  std::string out;
  for (const char c : text)
    if (!llvm::isDigit(c) || !(out.ends_with('#') || out.ends_with(':')))
      out += c;
  return out;
}

/// The first piece of code that a message quotes.
std::string_view subjectOf(llvm::StringRef message) {
  return message.split('`').second.split('`').first;
}

} // namespace

std::string fingerprint(const Diagnostic &found, const Report &report) {
  std::string code;
  if (const SourceFile *file = found.location ? report.sources.find(found.location->file) : nullptr)
    code = file->line(found.location->line);
  std::erase_if(code, llvm::isSpace);

  std::string function;
  if (const auto frame = std::ranges::find_if(found.trace, &Frame::user);
      frame != found.trace.end())
    function = frame->function;
  else if (code.empty() && !found.kernels.empty())
    function = report.kernels.at(found.kernels.front()).name;

  const std::string_view subject = code.empty() ? found.message : subjectOf(found.message);
  return digest(
      joined({found.rule, withoutCounters(subject), withoutCounters(function), code}, "\n"));
}

} // namespace kernlens
