#include "kernlens/Lint/Discovery.h"

#include "kernlens/Support/Error.h"
#include "kernlens/Support/Files.h"
#include "kernlens/Support/JuliaText.h"
#include "kernlens/Support/Paths.h"
#include "kernlens/Support/ScriptOutline.h"
#include "kernlens/Support/Source.h"

#include <algorithm>
#include <format>
#include <set>

namespace fs = std::filesystem;

namespace kernlens {
namespace {

/// Which files include which, by real path. It reads a file when it is first asked about it.
class IncludeGraph {
public:
  Sources sources;

  const ScriptOutline &outline(const fs::path &path) {
    const auto [entry, added] = outlines.try_emplace(path);
    if (!added)
      return entry->second;
    // A file that is there but cannot be read is selected, so that its check says why.
    if (const SourceFile *source = sources.find(path); source && !isUtf16(source->bytes()))
      entry->second = outlineScript(path, source->bytes());
    else if (std::error_code missing; fs::is_regular_file(path, missing))
      entry->second.usesGpu = true;
    return entry->second;
  }

  /// The files that `script` includes, directly or not.
  std::set<fs::path> reach(const fs::path &script) {
    std::set<fs::path> found;
    for (std::vector<fs::path> work{script}; !work.empty();) {
      const ScriptOutline &next = outline(work.back());
      work.pop_back();
      for (const fs::path &included : next.includes)
        if (included != script && found.insert(included).second)
          work.push_back(included);
    }
    return found;
  }

  std::set<fs::path> includedByAny(const std::vector<fs::path> &scripts) {
    std::set<fs::path> found;
    for (const fs::path &script : scripts)
      found.merge(reach(realPath(script)));
    return found;
  }

  bool leadsToGpu(const fs::path &script) {
    return outline(script).usesGpu || std::ranges::any_of(reach(script), [&](const fs::path &p) {
             return outline(p).usesGpu;
           });
  }

private:
  std::map<fs::path, ScriptOutline> outlines;
};

bool isExcluded(const fs::path &path, const std::vector<Exclusion> &exclusions) {
  return std::ranges::any_of(exclusions, [&](const Exclusion &e) { return e.matches(path); });
}

/// The entries of a folder that are neither hidden nor excluded, in order.
std::vector<fs::directory_entry> entriesOf(const fs::path &folder,
                                           const std::vector<Exclusion> &exclusions,
                                           std::error_code &failure) {
  std::vector<fs::directory_entry> entries;
  for (const fs::directory_entry &entry : fs::directory_iterator(folder, failure))
    if (!entry.path().filename().string().starts_with('.') && !isExcluded(entry, exclusions))
      entries.push_back(entry);
  std::ranges::sort(entries);
  return entries;
}

bool isFile(const fs::directory_entry &entry, std::string_view extension) {
  std::error_code dangling;
  return entry.path().extension() == extension && entry.is_regular_file(dangling);
}

} // namespace

Discovery discover(const std::string &folder, const std::vector<Exclusion> &exclusions,
                   const WholeFolderTest &isWhole) {
  Discovery found;
  std::vector<fs::path> scripts;
  for (std::vector<fs::path> work{folder}; !work.empty();) {
    const fs::path next = std::move(work.back());
    work.pop_back();
    found.visited.push_back(displayPath(next));
    std::error_code failure;
    const std::vector<fs::directory_entry> entries = entriesOf(next, exclusions, failure);
    if (failure)
      throw Error(std::format("cannot read {}: {}", displayPath(next), failure.message()));
    if (isWhole(next)) {
      found.inputs.push_back(displayPath(next));
      continue;
    }
    for (const fs::directory_entry &entry : entries) {
      if (!entry.is_symlink() && entry.is_directory())
        work.push_back(entry);
      else if (isFile(entry, ".jl"))
        scripts.push_back(entry);
      else if (isFile(entry, ".ll") || isFile(entry, ".bc"))
        found.inputs.push_back(displayPath(entry.path()));
    }
  }

  IncludeGraph graph;
  const std::set<fs::path> included = graph.includedByAny(scripts);
  for (const fs::path &script : scripts) {
    const fs::path real = realPath(script);
    found.visited.push_back(displayPath(script));
    if (!included.contains(real) && graph.leadsToGpu(real))
      found.inputs.push_back(displayPath(script));
    else if (graph.outline(real).usesGpu)
      found.included.push_back(displayPath(script));
  }
  for (std::vector<std::string> *list : {&found.inputs, &found.included, &found.visited})
    std::ranges::sort(*list);
  return found;
}

std::vector<std::string> scriptsReaching(const std::string &file, const fs::path &top,
                                         const std::vector<Exclusion> &exclusions,
                                         const std::map<std::string, std::string> &buffers) {
  const fs::path target = realPath(file), limit = realPath(top);
  if (isExcluded(target, exclusions))
    return {};
  IncludeGraph graph;
  for (const auto &[path, text] : buffers)
    graph.sources.set(path, text);

  std::vector<fs::path> includers;
  for (fs::path folder = target.parent_path();; folder = folder.parent_path()) {
    std::error_code unreadable;
    for (const fs::directory_entry &entry : entriesOf(folder, exclusions, unreadable))
      if (isFile(entry, ".jl") && graph.reach(realPath(entry)).contains(target))
        includers.push_back(realPath(entry));
    if (folder == limit || std::ranges::mismatch(limit, folder).in1 != limit.end())
      break;
  }
  const std::set<fs::path> included = graph.includedByAny(includers);
  std::erase_if(includers, [&](const fs::path &path) { return included.contains(path); });
  if (includers.empty())
    includers.push_back(target);
  std::erase_if(includers, [&](const fs::path &path) { return !graph.leadsToGpu(path); });
  return {includers.begin(), includers.end()};
}

} // namespace kernlens
