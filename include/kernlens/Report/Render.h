// Turns a Report into text. docs/output.md describes each format.
#pragma once

#include "kernlens/Model/Report.h"

namespace kernlens {

enum class Format { Text, Json, JsonLines, Short, Sarif, Github };

struct RenderOptions {
  Format format = Format::Text;
  /// In the text format, fold and shorten nothing, and list the symptoms.
  bool all = false;
  /// In the text format, use a terminal's colours.
  bool color = false;
  /// For SARIF: the working directory as a path from its repository's root, or "." for the root.
  /// Empty if it lies in no repository.
  std::string folder;
};

/// The whole report. Equal reports give equal bytes.
std::string render(const Report &report, const RenderOptions &options);

/// As in "1 error in 1 kernel (Julia 1.12.5, built-in runtime)". It says "no errors" only if
/// everything was analysed.
std::string summaryLine(const Report &report);

/// The message, the notes and the fixes' descriptions, a line each, for viewers that show one text.
std::string fullMessage(const Diagnostic &found);

/// As in "face_flux(a::Float32, b::Float32)::Any".
std::string signatureText(const Frame &frame);

} // namespace kernlens
