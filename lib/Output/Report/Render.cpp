#include "Formats.h"

#include <llvm/ADT/StringRef.h>

#include <ranges>

namespace kernlens {
namespace {

/// GitHub Actions obeys "::name::" at the start of any line of a log, and "##[name]" anywhere.
std::string withoutWorkflowCommands(std::string_view text) {
  std::string out;
  for (llvm::StringRef rest = text, line; !rest.empty();) {
    std::tie(line, rest) = rest.split('\n');
    if (line.ltrim().starts_with("::") && line.count("::") > 1) {
      out += line.split(':').first.str() + "\\x3a";
      line = line.split(':').second;
    }
    for (; line.contains("##["); line = line.split("##[").second)
      out += line.split("##[").first.str() + "##\\x5b";
    out += line.str() + "\n";
  }
  return out;
}

} // namespace

std::vector<std::string_view> linesOf(std::string_view text) {
  std::vector<std::string_view> lines;
  for (const auto part : std::views::split(text, '\n')) {
    std::string_view &line = lines.emplace_back(part.begin(), part.end());
    if (line.ends_with('\r'))
      line.remove_suffix(1);
  }
  return lines;
}

std::string inputPath(const Kernel &kernel, const Report &report) {
  return report.inputs.empty() ? "" : report.inputs.at(kernel.input).path;
}

Location listedAt(const Diagnostic &found, const Report &report) {
  if (found.location || found.launch)
    return found.location ? *found.location : *found.launch;
  return {found.kernels.empty() ? inputPath({}, report)
                                : inputPath(report.kernels.at(found.kernels.front()), report)};
}

Location stopLocation(const Input &input) {
  return input.stopped->location.value_or(Location{input.path});
}

Coverage coverageOf(const Report &report, std::optional<int> input) {
  Coverage coverage;
  for (const KernelRow &row : kernelRows(report))
    if (!input || row.entries.front()->input == *input) {
      coverage.judged += row.status == KernelStatus::Unchecked ? 0 : 1;
      ++coverage.total;
    }
  for (const UnreachedKernel &kernel : report.unreached)
    if (!input || kernel.input == *input)
      ++coverage.total;
  return coverage;
}

std::string fullMessage(const Diagnostic &found) {
  std::string text = found.message;
  for (const std::string &note : found.notes)
    text += "\nnote: " + note;
  for (const Fix &fix : found.fixes)
    text += "\nfix: " + fix.description;
  return text;
}

std::string render(const Report &report, const RenderOptions &options) {
  switch (options.format) {
  case Format::Json:
    return renderJson(report);
  case Format::Sarif:
    return renderSarif(report, options.folder);
  case Format::JsonLines:
    return renderJsonLines(report);
  case Format::Short:
    return withoutWorkflowCommands(renderShort(report));
  case Format::Github:
    return renderGithub(report);
  case Format::Text:
    break;
  }
  return withoutWorkflowCommands(renderText(report, options));
}

} // namespace kernlens
