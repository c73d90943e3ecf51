#include "LoadFailure.h"

#include "kernlens/Support/Files.h"
#include "kernlens/Support/Text.h"

#include <llvm/ADT/StringExtras.h>

namespace kernlens {
namespace {

/// A module is one statement, so the innermost frame in its file has the better line.
void narrow(Location &statement, llvm::ArrayRef<llvm::StringRef> trace) {
  const std::string marker = "/" + std::filesystem::path(statement.file).filename().string() + ":";
  for (const llvm::StringRef frame : trace)
    if (llvm::StringRef line = frame.split(marker).second; !line.consumeInteger(10, statement.line))
      return;
}

} // namespace

std::optional<Location> interruptedStatement(std::string_view output) {
  constexpr std::string_view marker = "in expression starting at /";
  const std::size_t start = output.rfind(marker);
  if (start == std::string_view::npos)
    return std::nullopt;
  std::string_view place = output.substr(start + marker.size() - 1);
  place = place.substr(0, place.find('\n'));
  const std::size_t colon = place.rfind(':');
  if (colon == std::string_view::npos)
    return std::nullopt;
  const std::string line(place.substr(colon + 1));
  return Location{displayPath(std::string(place.substr(0, colon))),
                  static_cast<int>(std::strtol(line.c_str(), nullptr, 10))};
}

LoadFailure readLoadFailure(std::string_view output, std::string_view thrown) {
  const std::string text = std::string(output).append("\nERROR: ").append(thrown);
  // The last reason counts, since the output may hold earlier failures.
  LoadFailure failure{"Julia gives no reason"};
  bool placed = true;
  std::vector<llvm::StringRef> trace;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    if (!placed && line.starts_with("in expression starting at ")) {
      failure.location = interruptedStatement(line);
      if (failure.location)
        narrow(*failure.location, trace);
      placed = true;
    }
    trace.push_back(line);
    // An extension's `__init__` fails in this process, and Julia logs that.
    if (line.contains("InitError: "))
      line = line.substr(line.find("InitError: "));
    else if (!line.consume_front("ERROR: "))
      continue;
    while (line.consume_front("LoadError: ")) {
    }
    // Each package above the one that failed says only that.
    if (line.empty() || line.starts_with("Failed to precompile") ||
        line.starts_with("The following "))
      continue;
    failure = {shortened(line.trim(), 400)};
    placed = false;
    trace.clear();
  }
  return failure;
}

} // namespace kernlens
