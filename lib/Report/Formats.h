// The formats behind `render`, and the parts that they share.
#pragma once

#include "kernlens/Report/Render.h"
#include "kernlens/Report/Style.h"

namespace kernlens {

std::string renderText(const Report &report, const RenderOptions &options);
std::string renderJson(const Report &report);
std::string renderJsonLines(const Report &report);
std::string renderShort(const Report &report);
std::string renderSarif(const Report &report);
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

} // namespace kernlens
