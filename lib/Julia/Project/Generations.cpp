#include "Generations.h"

#include "Core/Support/Release.h"
#include "ProjectFiles.h"
#include "kernlens/Project/Package.h"
#include "kernlens/Support/Error.h"
#include "kernlens/Support/Text.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace kernlens {
namespace {

constexpr Release lastOfFive(5, 9), firstOfSix(6, 0), newest(6, 5);
constexpr unsigned anyMinor = 999;

/// A version's first two numbers, with `missing` for a second that is not written.
Release boundOf(llvm::StringRef text, unsigned missing) {
  text = text.trim().ltrim('v');
  const Release release = releaseOf(text).value_or(Release(0, 0));
  return text.contains('.') ? release : Release(release.getMajor(), missing);
}

/// The first and the last release that one entry of a `[compat]` list admits.
std::pair<Release, Release> rangeOf(llvm::StringRef entry) {
  if (const auto [first, last] = entry.split('-'); !last.empty())
    return {boundOf(first, 0), boundOf(last, anyMinor)};
  if (entry.consume_front(">=") || entry.consume_front("≥"))
    return {boundOf(entry, 0), newest};
  if (entry.consume_front("<")) {
    const Release end = boundOf(entry, 0);
    const unsigned minor = end.getMinor().value_or(0);
    return {Release(),
            minor > 0 ? Release(end.getMajor(), minor - 1) : Release(end.getMajor() - 1, anyMinor)};
  }
  if (entry.consume_front("~") || entry.consume_front("="))
    return {boundOf(entry, 0), boundOf(entry, anyMinor)};
  const Release first = boundOf(entry.ltrim('^'), 0);
  return {first, Release(first.getMajor(), anyMinor)};
}

std::string nearestTo(Release release) {
  return (release < firstOfSix ? lastOfFive : std::min(release, newest)).getAsString();
}

std::string generationWithin(llvm::StringRef bounds) {
  Release first = newest, last;
  for (const llvm::StringRef entry : llvm::split(bounds, ',')) {
    const auto [from, to] = rangeOf(entry.trim());
    first = std::min(first, from);
    last = std::max(last, to);
  }
  return first < firstOfSix && last >= firstOfSix ? "" : nearestTo(last);
}

} // namespace

std::string generationOf(std::string_view version) {
  if (!releaseOf(version))
    throw Error(ticked(version) + " is not a version of CUDA.jl, such as 5.9 or 6.3");
  return nearestTo(boundOf(version, anyMinor));
}

bool hasSeparateBackEnd(std::string_view generation) {
  return releaseOf(generation).value_or(lastOfFive) >= Release(6, 2);
}

std::string generationOfProject(const std::string &project, const std::string &julia) {
  if (project.empty())
    return "";
  const std::filesystem::path folder = projectFolder(project);
  if (const auto file = manifestOf(folder, julia)) {
    const toml::table manifest = readToml(*file);
    if (const auto release = releaseOf(manifest["deps"]["CUDA"][0]["version"].value_or("")))
      return nearestTo(*release);
  }
  const auto file = projectFileIn(folder);
  const auto bounds = file ? readToml(*file)["compat"]["CUDA"].value<std::string>() : std::nullopt;
  return bounds ? generationWithin(*bounds) : "";
}

} // namespace kernlens
