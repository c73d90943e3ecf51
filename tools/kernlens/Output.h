// Standard output and error, and the options that shape a report.
#pragma once

#include "Commands.h"
#include "kernlens/Report/Render.h"

namespace kernlens::cli {

/// Must outlive the parser that it is added to.
class OutputOptions {
public:
  /// Adds --format, --color and --all, for a command that prints diagnostics.
  void addTo(CLI::App &parser);
  /// Adds --color and a --format of text or json, for a command that prints something else.
  void addTextOrJsonTo(CLI::App &parser);

  Format format() const;
  RenderOptions rendering() const;
  /// Prints the report and gives its exit code.
  int print(const Report &report) const;

  bool all = false;

private:
  void addFormatAndColor(CLI::App &parser, const std::vector<std::string> &formats);

  std::string formatName = "text", color = "auto";
};

/// The format that a value of --format names.
std::optional<Format> formatNamed(std::string_view name);

/// Writes to standard output, at once. False if that has failed, now or earlier.
bool printOut(std::string_view text);

/// Writes one printable line to standard error, after "kernlens: ". Any thread may call it.
void printNotice(std::string_view text);

/// On a terminal, shows a line on standard error until anything else is printed.
void showStatus(std::string_view text);

/// Clears the terminal, if standard output is one.
void clearScreen();

/// Writes a file's own text, such as a patch: byte for byte, but only as text to a terminal.
void printVerbatim(std::string_view text);

/// Lets a write to a closed pipe fail, where it would end the program before it has cleaned up.
void surviveClosedPipes();

/// Flushes standard output and gives the program's exit code: `code`, but not 0 if output was lost.
/// A reader that closed the pipe has all that it wanted, so that changes nothing.
int finishOutput(int code);

} // namespace kernlens::cli
