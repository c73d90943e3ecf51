#include "kernlens/Lint/Discovery.h"

#include "Core/Support/Format.h"
#include "Core/Support/Notebook.h"
#include "Core/Support/Vendors.h"
#include "kernlens/Project/Package.h"
#include "kernlens/Support/Error.h"
#include "kernlens/Support/Files.h"
#include "kernlens/Support/JuliaText.h"
#include "kernlens/Support/Paths.h"
#include "kernlens/Support/ScriptOutline.h"
#include "kernlens/Support/Source.h"

#include <algorithm>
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
    // A file that is there but cannot be read is selected, so that its check says why. The copy
    // lets go of each file again, since notebooks are large.
    Sources reader = sources;
    if (const SourceFile *source = reader.find(path); source && !isUtf16(source->bytes()))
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
    return anyReached(script, [](const ScriptOutline &each) { return each.usesGpu; });
  }

  bool mentionsGpu(const fs::path &script) {
    return anyReached(script, [](const ScriptOutline &each) {
      return each.usesGpu || std::ranges::any_of(each.imports, [](const std::string &package) {
               return vendorWith(&Vendor::package, package) || package == "KernelAbstractions";
             });
    });
  }

  /// The computed includes of `script` and of what it includes.
  std::vector<ComputedInclude> computedIncludes(const fs::path &script) {
    std::vector<ComputedInclude> all = outline(script).computedIncludes;
    for (const fs::path &included : reach(script))
      std::ranges::copy(outline(included).computedIncludes, std::back_inserter(all));
    return all;
  }

private:
  bool anyReached(const fs::path &script, bool (*test)(const ScriptOutline &)) {
    return test(outline(script)) ||
           std::ranges::any_of(reach(script), [&](const fs::path &p) { return test(outline(p)); });
  }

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

bool isFile(const fs::directory_entry &entry) {
  std::error_code dangling;
  return entry.is_regular_file(dangling);
}

/// A script that could be run by itself.
struct Program {
  std::string path;
  fs::path real;
  bool hasEntryPoint = false;
  /// The real paths of the other scripts that its computed includes could mean.
  std::set<fs::path> meant;

  bool waitsFor(const Program &other) const {
    return !hasEntryPoint && other.meant.contains(real) && !meant.contains(other.real);
  }
};

/// Groups the programs so that each comes after those that may load it.
std::vector<std::vector<std::string>> inRounds(std::vector<Program> programs) {
  std::vector<std::vector<std::string>> rounds;
  while (!programs.empty()) {
    std::set<std::string> ready;
    for (const Program &program : programs)
      if (std::ranges::none_of(programs, std::bind_front(&Program::waitsFor, &program)))
        ready.insert(program.path);
    // They wait for one another in a circle.
    if (ready.empty())
      ready.insert(programs.front().path);
    std::erase_if(programs, [&](const Program &program) { return ready.contains(program.path); });
    rounds.emplace_back(ready.begin(), ready.end());
  }
  return rounds;
}

/// Sorts the scripts and notebooks into the lists of `found`.
void selectScripts(const std::vector<fs::path> &scripts, Discovery &found) {
  IncludeGraph graph;
  const std::set<fs::path> included = graph.includedByAny(scripts);
  std::vector<fs::path> includable;
  for (const fs::path &script : scripts)
    if (!isNotebook(script))
      includable.push_back(realPath(script));

  std::vector<Program> programs;
  for (const fs::path &script : scripts) {
    Program program{displayPath(script), realPath(script)};
    program.hasEntryPoint = graph.outline(program.real).hasEntryPoint;
    if (included.contains(program.real) && !program.hasEntryPoint) {
      if (graph.outline(program.real).usesGpu)
        found.included.push_back(program.path);
      continue;
    }
    const std::vector<ComputedInclude> computed = graph.computedIncludes(program.real);
    for (const ComputedInclude &include : computed)
      for (const fs::path &file : includable)
        if (file != program.real && include.couldMean(file))
          program.meant.insert(file);
    const auto mentionsGpu = std::bind_front(&IncludeGraph::mentionsGpu, &graph);
    if (computed.empty()
            ? graph.leadsToGpu(program.real)
            : mentionsGpu(program.real) || std::ranges::any_of(program.meant, mentionsGpu))
      programs.push_back(std::move(program));
  }
  found.deferred = inRounds(std::move(programs));
  if (!found.deferred.empty()) {
    std::ranges::move(found.deferred.front(), std::back_inserter(found.inputs));
    found.deferred.erase(found.deferred.begin());
  }
}

/// Whether a package's folder holds code that only runs as part of the package.
bool holdsPackageSource(const fs::path &folder) {
  return folder.filename() == "src" || folder.filename() == "ext";
}

/// Adds the scripts of a package whose tests are run. A folder with a project of its own is left
/// out, and a file of the tests counts only if it loads the package itself.
void selectBesideTests(const Package &package, const std::vector<Exclusion> &exclusions,
                       Discovery &found) {
  std::vector<fs::path> scripts;
  for (std::vector<fs::path> work{package.folder}; !work.empty();) {
    const fs::path next = std::move(work.back());
    work.pop_back();
    std::error_code unreadable;
    for (const fs::directory_entry &entry : entriesOf(next, exclusions, unreadable)) {
      const fs::path &path = entry.path();
      if (entry.is_symlink() || !entry.is_directory()) {
        if ((isJuliaFile(path) || isNotebook(path)) && isFile(entry))
          scripts.push_back(path);
      } else if (const bool isTop = next == package.folder;
                 (isTop && path.filename() == "test") ||
                 (!(isTop && holdsPackageSource(path)) && fs::path(nearestProject(path)) != path)) {
        work.push_back(path);
      }
    }
  }
  Discovery own;
  selectScripts(scripts, own);
  for (const std::vector<std::string> &round : own.deferred)
    std::ranges::copy(round, std::back_inserter(own.inputs));
  IncludeGraph graph;
  for (const std::string &script : own.inputs)
    if (script != package.tests &&
        (!packageTestedBy(script) ||
         std::ranges::count(graph.outline(realPath(script)).imports, package.name) > 0))
      found.besideTests.push_back(script);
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
      throw Error(formatted("cannot read {}: {}", displayPath(next), failure.message()));
    const bool whole = isWhole(next);
    const std::optional<Package> package = readPackage(next);
    if (whole) {
      found.inputs.push_back(displayPath(next));
      if (package && !package->tests.empty())
        selectBesideTests(*package, exclusions, found);
      continue;
    }
    for (const fs::directory_entry &entry : entries) {
      const fs::path &path = entry.path();
      if (package && holdsPackageSource(path))
        continue;
      if (!entry.is_symlink() && entry.is_directory())
        work.push_back(path);
      else if ((isJuliaFile(path) || isNotebook(path)) && isFile(entry))
        scripts.push_back(path);
      else if ((path.extension() == ".ll" || path.extension() == ".bc") && isFile(entry))
        found.inputs.push_back(displayPath(path));
    }
  }

  selectScripts(scripts, found);
  for (const fs::path &script : scripts)
    found.visited.push_back(displayPath(script));
  for (std::vector<std::string> *list :
       {&found.inputs, &found.included, &found.visited, &found.besideTests})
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
      if (isJuliaFile(entry.path()) && isFile(entry) &&
          graph.reach(realPath(entry)).contains(target))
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
