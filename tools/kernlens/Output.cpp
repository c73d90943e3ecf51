#include "Output.h"

#include "kernlens/Support/Installation.h"
#include "kernlens/Support/Text.h"

#include <CLI/CLI.hpp>
#include <llvm/ADT/StringRef.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <iostream>
#include <unistd.h>

namespace kernlens::cli {
namespace {

constexpr std::pair<const char *, Format> formatNames[] = {
    {"text", Format::Text},   {"json", Format::Json},   {"jsonl", Format::JsonLines},
    {"short", Format::Short}, {"sarif", Format::Sarif}, {"github", Format::Github}};

/// The errno of the first write to standard output that failed.
int outputFailure = 0;

std::atomic<bool> statusShown = false;

bool obeysEscapes(int descriptor) {
  return isatty(descriptor) && environmentVariable("TERM") != "dumb";
}

bool terminalWantsColor() {
  return obeysEscapes(STDOUT_FILENO) && environmentVariable("NO_COLOR").value_or("").empty();
}

void eraseStatus() {
  if (statusShown.exchange(false))
    std::cerr << "\r\x1b[K";
}

std::string folderInRepository() {
  const std::filesystem::path here = std::filesystem::current_path();
  for (std::filesystem::path root = here; root.has_relative_path(); root = root.parent_path())
    if (std::error_code unreadable; std::filesystem::exists(root / ".git", unreadable))
      return here.lexically_relative(root);
  return "";
}

} // namespace

void OutputOptions::addFormatAndColor(CLI::App &parser, const std::vector<std::string> &formats) {
  parser.add_option("--format", formatName, "How to print the result")
      ->check(CLI::IsMember(formats))
      ->capture_default_str()
      ->take_last();
  parser.add_option("--color", color, "Colour the text; auto does on a terminal, unless NO_COLOR")
      ->check(CLI::IsMember({"auto", "always", "never"}))
      ->take_last();
}

void OutputOptions::addTo(CLI::App &parser) {
  std::vector<std::string> names;
  for (const auto &[name, format] : formatNames)
    names.emplace_back(name);
  addFormatAndColor(parser, names);
  parser.add_flag("--all", all, "Show library frames, whole signatures and every symptom");
}

void OutputOptions::addTextOrJsonTo(CLI::App &parser) {
  addFormatAndColor(parser, {"text", "json"});
}

Format OutputOptions::format() const { return formatNamed(formatName).value_or(Format::Text); }

RenderOptions OutputOptions::rendering() const {
  return {format(), all, color == "always" || (color == "auto" && terminalWantsColor()),
          format() == Format::Sarif ? folderInRepository() : ""};
}

int OutputOptions::print(const Report &report) const {
  printOut(render(report, rendering()));
  return report.exitCode();
}

std::optional<Format> formatNamed(std::string_view name) {
  for (const auto &[known, format] : formatNames)
    if (name == known)
      return format;
  return std::nullopt;
}

bool printOut(std::string_view text) {
  eraseStatus();
  if (!(std::cout << text << std::flush) && outputFailure == 0)
    outputFailure = errno != 0 ? errno : EIO;
  return outputFailure == 0;
}

void printNotice(std::string_view text) {
  eraseStatus();
  std::cerr << "kernlens: " + printable(text) + "\n";
}

void showStatus(std::string_view text) {
  // Short enough not to wrap, since only one row is erased.
  constexpr std::size_t width = 72;
  if (!obeysEscapes(STDERR_FILENO))
    return;
  eraseStatus();
  std::cerr << shortened(printable(text), width);
  statusShown = true;
}

void clearScreen() {
  if (obeysEscapes(STDOUT_FILENO))
    printOut("\x1b[H\x1b[2J");
}

void printVerbatim(std::string_view text) {
  if (!isatty(STDOUT_FILENO)) {
    printOut(text);
    return;
  }
  for (llvm::StringRef rest = text, line; !rest.empty();) {
    std::tie(line, rest) = rest.split('\n');
    printOut(printable(line.rtrim('\r')) + "\n");
  }
}

// A handler, because children would inherit SIG_IGN.
void surviveClosedPipes() {
  std::signal(SIGPIPE, [](int) {});
}

int finishOutput(int code) {
  if (printOut("") || outputFailure == EPIPE)
    return code;
  printNotice(std::string("cannot write to standard output: ") + std::strerror(outputFailure));
  return code == 0 ? 2 : code;
}

} // namespace kernlens::cli
