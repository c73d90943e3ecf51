#include "PackageCache.h"

#include "Core/Support/Format.h"
#include "Julia/Project/Dependencies.h"
#include "Julia/Runtimes/Runtimes.h"
#include "kernlens/Support/Files.h"
#include "kernlens/Support/Installation.h"
#include "kernlens/Support/Text.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
#include <fcntl.h>
#include <sys/file.h>
#include <thread>
#include <unistd.h>
#include <utility>

namespace fs = std::filesystem;

namespace kernlens {
namespace {

constexpr auto unusedLayerLifetime = std::chrono::days(30);

struct Layer {
  std::string name;
  fs::path source, folder;
  /// The folders of its dependencies, direct or not, each after its own.
  std::vector<std::string> beneath;
  /// What its copy has in the file `generation`, which chooses among the releases it stands for.
  std::string generation;
};

std::vector<fs::path> filesUnder(const fs::path &folder) {
  std::vector<fs::path> files;
  for (const fs::directory_entry &entry : fs::recursive_directory_iterator(folder))
    if (entry.is_regular_file())
      files.push_back(entry.path().lexically_relative(folder));
  std::ranges::sort(files);
  return files;
}

std::string sourceDigest(const fs::path &package) {
  std::string all;
  for (const fs::path &file : filesUnder(package))
    all += file.string() + digest(readFile(package / file));
  return digest(all);
}

/// What a finished layer's stamp must say. Julia checks the compiled files' contents itself.
std::string inventory(const Layer &layer) {
  std::string text = sourceDigest(layer.folder / layer.name) + "\n";
  for (const fs::path &file : filesUnder(layer.folder / "compiled"))
    text += formatted("{} {}\n", file.string(), fs::file_size(layer.folder / "compiled" / file));
  return text;
}

/// Packages ask for the version too.
void stampGeneration(const Layer &layer) {
  const fs::path copy = layer.folder / layer.name, project = copy / "Project.toml";
  writeFile(copy / "generation", layer.generation);
  const std::string text = readFile(project),
                    version = formatted("version = \"{}.", layer.generation);
  if (!contains(text, version))
    writeFile(project, llvm::Regex("version = \"[^\"]*").sub(version + "0", text));
}

bool isFinished(const Layer &layer) {
  const fs::path stamp = layer.folder / "finished";
  if (!fs::exists(stamp) || !fs::exists(layer.folder / "compiled") ||
      !fs::exists(layer.folder / layer.name))
    return false;
  std::error_code readOnly;
  fs::last_write_time(stamp, fs::file_time_type::clock::now(), readOnly);
  return readFile(stamp) == inventory(layer);
}

class Preparation {
public:
  explicit Preparation(const ProbeOptions &options)
      : options(options), runtime(runtimeNamed(options.runtime)),
        home(cacheDirectory() / formatted("julia-{}-{}", options.julia.version,
                                          digest(fs::canonical(options.julia.path).string()))) {}

  PreparedPackages prepare(const std::vector<std::string> &names) {
    for (const std::string &name : names)
      plan(name);
    PreparedPackages prepared{home / "layers", home / (options.runtime + "-depot")};
    // Whatever was compiled against a damaged layer is stale too.
    std::vector<std::string> rebuilt;
    for (const Layer &layer : layers) {
      if (std::ranges::find_first_of(layer.beneath, rebuilt) != layer.beneath.end())
        fs::remove(layer.folder / "finished");
      const bool damaged = fs::exists(layer.folder / "finished") && !isFinished(layer);
      if (damaged)
        rebuilt.push_back(layer.folder);
      if (damaged || !fs::exists(layer.folder / "finished"))
        build(layer);
      prepared.layers.push_back(layer.folder);
    }
    return prepared;
  }

private:
  /// Adds a package to `layers` after its dependencies.
  Layer plan(const std::string &name) {
    if (const auto known = std::ranges::find(layers, name, &Layer::name); known != layers.end())
      return *known;
    const std::optional<fs::path> source = runtime.sourceOf(name);
    if (!source)
      throw Error("this installation is incomplete: it lacks the Julia package " + name);
    Layer layer{name, *source};
    if (fs::exists(layer.source / "generation"))
      layer.generation =
          name == "KernelAbstractions" ? options.portableGeneration : options.generation;
    std::string identity = sourceDigest(layer.source) + layer.generation;
    for (const std::string &key : dependenciesOf(layer.source)) {
      if (!runtime.sourceOf(key))
        continue;
      const Layer dependency = plan(key);
      identity += dependency.folder.filename();
      layer.beneath.push_back(dependency.folder);
      layer.beneath.insert(layer.beneath.end(), dependency.beneath.begin(),
                           dependency.beneath.end());
    }
    const std::vector<std::string> needed = std::exchange(layer.beneath, {});
    for (const Layer &earlier : layers)
      if (std::ranges::count(needed, earlier.folder.string()) > 0)
        layer.beneath.push_back(earlier.folder);
    layer.folder = home / "layers" / (name + "-" + digest(identity));
    return layers.emplace_back(std::move(layer));
  }

  void build(const Layer &layer) {
    if (options.progress)
      options.progress(
          formatted("precompiling {} for Julia {} (once only; all packages take a few minutes)",
                    layer.name, options.julia.version));
    fs::create_directories(layer.folder.parent_path());
    const std::string lockPath = layer.folder.string() + ".lock";
    const int lock = open(lockPath.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666);
    if (lock < 0)
      throw fs::filesystem_error("open", lockPath, {errno, std::generic_category()});
    const llvm::scope_exit unlock([&] { close(lock); });
    const Deadline deadline{.cancelled = options.cancelled};
    while (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      if (deadline.passed())
        throw Error("the check was cancelled");
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    if (isFinished(layer))
      return;
    fs::remove_all(layer.folder);
    for (const fs::path &file : filesUnder(layer.source)) {
      fs::create_directories((layer.folder / layer.name / file).parent_path());
      writeFile(layer.folder / layer.name / file, readFile(layer.source / file));
    }
    if (!layer.generation.empty())
      stampGeneration(layer);
    precompile(layer, deadline);
    writeFile(layer.folder / "finished", inventory(layer));
    removeUnusedLayers();
  }

  void precompile(const Layer &layer, const Deadline &deadline) const {
    // Julia looks for a dependency no further along the load path than its dependant, and writes to
    // the first depot.
    std::vector<std::string> loadPath = layer.beneath, depots = layer.beneath;
    loadPath.insert(loadPath.end(), {layer.folder, "@stdlib"});
    depots.insert(depots.begin(), layer.folder);
    // The depots that ship with Julia hold its standard libraries; the user's is left out.
    const std::string code = R"(
        append!(DEPOT_PATH, abspath(Sys.BINDIR, "..", share, "julia") for share in ("local/share", "share"))
        Base.compilecache(Base.identify_package(ARGS[1])) isa Exception && exit(1))";
    Process julia(
        {.command = {options.julia.path, "--startup-file=no", "--color=no", "-e", code, layer.name},
         .environment = {{"JULIA_LOAD_PATH", joined(loadPath, ":")},
                         {"JULIA_DEPOT_PATH", joined(depots, ":")},
                         {"JULIA_PROJECT", std::nullopt}}});
    if (!julia.wait(deadline))
      throw Error("the check was cancelled");
    if (!julia.succeeded())
      throw Error(formatted("Julia {} {} while precompiling {}: {}", options.julia.version,
                            julia.ending(), layer.name, juliaFailure(julia.output())));
    if (!fs::exists(layer.folder / "compiled"))
      throw Error(formatted("{} did not precompile {}", options.julia.path, layer.name));
  }

  void removeUnusedLayers() const {
    for (const fs::directory_entry &entry : fs::directory_iterator(home / "layers")) {
      std::error_code unfinished;
      const auto used = fs::last_write_time(entry.path() / "finished", unfinished);
      if (!unfinished && fs::file_time_type::clock::now() - used > unusedLayerLifetime)
        fs::remove_all(entry.path(), unfinished);
    }
  }

  const ProbeOptions &options;
  const Runtime &runtime;
  fs::path home;
  std::vector<Layer> layers;
};

} // namespace

PreparedPackages preparePackages(const std::vector<std::string> &names,
                                 const ProbeOptions &options) {
  if (contains(cacheDirectory().string(), ":"))
    throw Error("Julia cannot use a cache folder with `:` in its path; set KERNLENS_CACHE_DIR");
  try {
    return Preparation(options).prepare(names);
  } catch (const fs::filesystem_error &error) {
    throw Error(
        formatted("cannot use the cache at {}: {}; KERNLENS_CACHE_DIR chooses another folder",
                  error.path1().string(), error.code().message()));
  }
}

std::string juliaFailure(std::string_view output) {
  llvm::StringRef last;
  for (const llvm::StringRef line : llvm::split(output, '\n')) {
    if (line.starts_with("ERROR"))
      return shortened(line.trim(), 400);
    if (!line.trim().empty())
      last = line.trim();
  }
  return last.empty() ? "it printed nothing" : shortened(last, 400);
}

} // namespace kernlens
