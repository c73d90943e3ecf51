// The formats behind `render`, and the parts that they share.
#pragma once

#include "kernlens/Report/Render.h"
#include "kernlens/Report/Style.h"

namespace kernlens {

std::string renderText(const Report &report, const RenderOptions &options);
std::string renderJson(const Report &report);
std::string renderJsonLines(const Report &report);
std::string renderShort(const Report &report);
/// `folder` is as in RenderOptions.
std::string renderSarif(const Report &report, const std::string &folder);
std::string renderGithub(const Report &report);

/// A trace's numbered lines, each after `indent`.
std::string traceText(const std::vector<Frame> &trace, std::string_view indent,
                      const RenderOptions &options);

/// What the source would read after a fix, as lines such as "heat.jl:3  const rate = 2". None for
/// advice, for a deletion of whole lines, and where the source cannot be read.
std::vector<std::string> editedLines(const Fix &fix, Sources &sources);

/// The parts of `text` between line breaks.
std::vector<std::string_view> linesOf(std::string_view text);

std::string inputPath(const Kernel &kernel, const Report &report);

/// Where to show a diagnostic in a list that needs a file for each.
Location listedAt(const Diagnostic &found, const Report &report);

/// Where an input stopped, or else the input itself. The file is empty for bad usage.
Location stopLocation(const Input &input);

/// Places that a reader of files can open, for the formats that know nothing of cells.
class FilePlaces {
public:
  explicit FilePlaces(Sources &sources) : sources(sources) {}

  /// For a place in a cell, the line of the notebook's JSON that holds it; otherwise `at`.
  Location operator()(const Location &at);

private:
  Sources &sources;
  std::map<std::string, std::map<int, std::vector<int>>> notebooks;
};

/// What a message starts with in those formats: "cell 3, line 4: ", or nothing outside a cell.
std::string cellPrefix(const Location &at);

/// A kernel, with its entries for each back end that it was judged for.
struct KernelRow {
  std::vector<const Kernel *> entries;
  /// The worst of theirs.
  KernelStatus status = KernelStatus::Valid;
};

std::vector<KernelRow> kernelRows(const Report &report);

/// The table of kernels against back ends; empty unless there are several of those.
std::string backendTable(const Report &report, const RenderOptions &options);

/// How many kernels were judged, of those that were met or that the source shows.
struct Coverage {
  std::size_t judged = 0, total = 0;
};

/// Of the input with that index, or else of all.
Coverage coverageOf(const Report &report, std::optional<int> input = std::nullopt);

} // namespace kernlens
