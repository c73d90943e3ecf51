// Reads .kernlens.toml. Anything unknown is an error, since a misspelt key would go unnoticed.
#include "Core/Support/Format.h"
#include "Core/Support/Vendors.h"
#include "kernlens/Lint/Settings.h"
#include "kernlens/Model/Rules.h"
#include "kernlens/Support/Error.h"
#include "kernlens/Support/Files.h"
#include "kernlens/Support/Paths.h"
#include "kernlens/Support/Text.h"

#include <llvm/ADT/StringExtras.h>

#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

namespace kernlens {
namespace {

constexpr std::size_t maxSettingsBytes = std::size_t{1} << 20;

Location startOf(const toml::source_region &region) {
  return {*region.path, static_cast<int>(region.begin.line), static_cast<int>(region.begin.column)};
}

template <class Map>
std::vector<std::string> keysOf(const Map &map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto &entry : map)
    keys.push_back(entry.first);
  return keys;
}

[[noreturn]] void refuseUnknown(std::string_view what, const toml::key &key,
                                const std::vector<std::string> &known, const std::string &help) {
  const auto nearest = nearestName(key.str(), known);
  throw Error(formatted("unknown {} {}: {}", what, ticked(key.str()),
                        nearest ? "did you mean " + ticked(*nearest) + "?" : help),
              startOf(key.source()));
}

/// One value of the file, read as whatever its key calls for.
struct Entry {
  std::string_view key;
  const toml::node &node;

  [[noreturn]] void expected(const std::string &what) const {
    throw Error(formatted("{} must be {}", ticked(key), what), startOf(node.source()));
  }

  template <class T>
  T exactly(const std::string &what) const {
    const std::optional<T> value = node.value_exact<T>();
    if (!value)
      expected(what);
    return *value;
  }

  bool flag() const { return exactly<bool>("true or false"); }
  std::string text() const { return exactly<std::string>("a string"); }

  template <class T>
  T amount(const std::string &what) const {
    const std::optional<T> value = node.is_number() ? node.value<T>() : std::nullopt;
    if (!value || !(*value >= 0))
      expected(what);
    return *value;
  }

  std::vector<std::string> texts() const {
    if (!node.is_array())
      expected("an array of strings");
    std::vector<std::string> values;
    for (const toml::node &item : *node.as_array())
      values.push_back(Entry{key, item}.exactly<std::string>("an array of strings"));
    return values;
  }

  /// An array of names, or a string of them as `--backend` takes it.
  std::vector<std::string> backends() const {
    const std::string list = node.is_string() ? text() : joined(texts(), ",");
    std::vector<std::string> names;
    for (const llvm::StringRef name : llvm::split(list, ',')) {
      if (names.emplace_back(name.trim()) != "all" && !vendorWith(&Vendor::name, names.back()))
        expected(R"("all", or some of "cuda", "metal", "amdgpu" and "oneapi")");
    }
    return names;
  }

  template <class T>
  T choice(const std::map<std::string, T> &choices) const {
    const auto found = choices.find(node.value_exact<std::string>().value_or(""));
    if (found == choices.end())
      expected("one of \"" + joined(keysOf(choices), "\", \"") + "\"");
    return found->second;
  }
};

void readLevels(const Entry &table, Policy &policy) {
  if (!table.node.is_table())
    table.expected("a table");
  const std::map<std::string, std::optional<Severity>> levels = {{"error", Severity::Error},
                                                                 {"warning", Severity::Warning},
                                                                 {"note", Severity::Note},
                                                                 {"off", std::nullopt}};
  std::vector<std::string> ids;
  for (const Rule &rule : allRules())
    ids.emplace_back(rule.id);
  for (const auto &[id, level] : *table.node.as_table()) {
    if (!findRule(id.str()))
      refuseUnknown("rule", id, ids, "`kernlens rules` lists them");
    policy.levels[std::string(id.str())] = Entry{id.str(), level}.choice(levels);
  }
}

void readArguments(const Entry &table, const std::filesystem::path &folder, CheckOptions &check) {
  if (!table.node.is_table())
    table.expected("a table");
  for (const auto &[name, words] : *table.node.as_table()) {
    // TOML reads `train.jl = []` as the key `jl` of a table `train`.
    if (words.is_table())
      throw Error(R"(a path in `[args]` needs quotes, as in `"train.jl" = ["10"]`)",
                  startOf(name.source()));
    const std::filesystem::path script = realPath(folder / name.str());
    if (std::error_code missing; !std::filesystem::is_regular_file(script, missing))
      throw Error(formatted("`[args]` names {}, which is not a file", ticked(name.str())),
                  startOf(name.source()));
    check.arguments[script] = Entry{name.str(), words}.texts();
  }
}

toml::table parse(const std::string &file) {
  try {
    return toml::parse(readFile(file, maxSettingsBytes), file);
  } catch (const toml::parse_error &error) {
    throw Error(std::string(error.description()), startOf(error.source()));
  }
}

} // namespace

Settings readSettings(const std::string &file) {
  Settings settings{.file = displayPath(file)};
  CheckOptions &check = settings.check;
  const std::filesystem::path folder = realPath(std::filesystem::path(file).parent_path());
  const auto path = [&](const std::string &written) {
    return displayPath((folder / written).lexically_normal());
  };
  const std::map<std::string, std::function<void(const Entry &)>> readers = {
      {"inputs",
       [&](const Entry &entry) {
         for (const std::string &input : entry.texts())
           settings.inputs.push_back(path(input));
       }},
      {"exclude",
       [&](const Entry &entry) {
         for (const std::string &pattern : entry.texts())
           settings.exclusions.push_back({folder, pattern});
       }},
      {"rules", [&](const Entry &e) { readLevels(e, settings.policy); }},
      {"baseline", [&](const Entry &e) { settings.policy.baseline = path(e.text()); }},
      {"warnings-as-errors", [&](const Entry &e) { settings.policy.warningsAsErrors = e.flag(); }},
      {"jobs", [&](const Entry &e) { settings.jobs = e.amount<int>("a whole number, 0 or more"); }},
      {"runtime", [&](const Entry &e) { check.runtime = e.choice(runtimeNames()); }},
      {"cuda", [&](const Entry &e) { check.cuda = e.text(); }},
      {"kernel-abstractions", [&](const Entry &e) { check.kernelAbstractions = e.text(); }},
      {"backend", [&](const Entry &e) { check.backends = e.backends(); }},
      {"project", [&](const Entry &e) { check.project = path(e.text()); }},
      {"target", [&](const Entry &e) { check.target = e.choice(targetNames()); }},
      {"arch",
       [&](const Entry &e) {
         check.arch = e.text();
         check.archChosen = true;
       }},
      {"run", [&](const Entry &e) { check.run = e.flag(); }},
      {"args", [&](const Entry &e) { readArguments(e, folder, check); }},
      {"cpu-kernels", [&](const Entry &e) { check.judgeCpuKernels = e.flag(); }},
      {"timeout",
       [&](const Entry &e) {
         check.timeout = e.amount<double>("seconds, 0 or more");
         check.timeoutChosen = true;
       }},
  };
  for (const auto &[key, value] : parse(settings.file)) {
    const auto reader = readers.find(std::string(key.str()));
    if (reader == readers.end())
      refuseUnknown("key", key, keysOf(readers), "the keys are " + listed(keysOf(readers)));
    reader->second({key.str(), value});
  }
  return settings;
}

} // namespace kernlens
