#include "kernlens/Lint/Lint.h"

#include "Tally.h"
#include "kernlens/Support/Error.h"
#include "kernlens/Support/Paths.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/ThreadPool.h>

#include <algorithm>

namespace kernlens {
namespace {

/// Each job is a Julia process of some hundred megabytes.
constexpr unsigned mostJobsByDefault = 8;

class Run {
public:
  Run(const Settings &settings, const LintHooks &hooks)
      : settings(settings), hooks(hooks), tally(settings.policy) {}

  Report finish() && {
    std::vector<std::string> inputs;
    for (const std::string &given : settings.inputs)
      std::ranges::move(expand(given), std::back_inserter(inputs));
    checkAll(std::move(inputs), settings.check);
    for (const std::vector<std::string> &round : deferred)
      checkAll(neverLoaded(round), settings.check);
    // A file whose `include` was never reached, as under an `if`, would otherwise pass unchecked.
    // After a stop the run has failed already, and alone such files would only add noise.
    if (std::ranges::none_of(tally.total().inputs,
                             [](const Input &input) { return input.stopped.has_value(); }))
      checkAll(neverLoaded(included), settings.check);
    // Whoever names a package has not asked for what its examples and benchmarks write.
    CheckOptions undoing = settings.check;
    undoing.keepWrites = false;
    if (settings.check.kernels.empty())
      checkAll(neverLoaded(besideTests), undoing);
    for (const Report &part : tally.settleUnreached())
      deliver(part);
    deliver(tally.addUnusedIgnores());
    return tally.total();
  }

private:
  void deliver(const std::optional<Report> &part) const {
    if (part && hooks.onPart)
      hooks.onPart(*part);
  }

  std::vector<std::string> expand(const std::string &given) {
    if (std::error_code missing; given == "-" || !std::filesystem::is_directory(given, missing))
      return {given};
    // What is named is checked, even if it is excluded.
    std::vector<Exclusion> exclusions = settings.exclusions;
    std::erase_if(exclusions, [&](const Exclusion &each) { return each.matches(given); });
    try {
      Discovery found = discover(given, exclusions, [&](const std::string &folder) {
        return hooks.isWhole(folder, settings.check);
      });
      if (hooks.onVisit)
        std::ranges::for_each(found.visited, hooks.onVisit);
      if (found.inputs.empty() && found.included.empty())
        throw Error("no file in " + given + " launches or declares a kernel");
      std::ranges::move(found.included, std::back_inserter(included));
      std::ranges::move(found.besideTests, std::back_inserter(besideTests));
      deferred.resize(std::max(deferred.size(), found.deferred.size()));
      for (std::size_t round = 0; round < found.deferred.size(); ++round)
        std::ranges::move(found.deferred[round], std::back_inserter(deferred[round]));
      return std::move(found.inputs);
    } catch (const Error &error) {
      deliver(tally.add(Report::stopped(given, {error.what()})));
      return {};
    }
  }

  std::vector<std::string> neverLoaded(std::vector<std::string> files) const {
    std::set<std::string> loaded;
    for (const Input &input : tally.total().inputs)
      for (const std::string &file : input.files)
        loaded.insert(realPath(file));
    std::erase_if(files, [&](const std::string &file) { return loaded.contains(realPath(file)); });
    return files;
  }

  void checkAll(std::vector<std::string> inputs, const CheckOptions &options) {
    std::erase_if(inputs,
                  [&](const std::string &in) { return !checked.insert(realPath(in)).second; });
    const unsigned jobs =
        settings.jobs > 0
            ? settings.jobs
            : std::min(llvm::hardware_concurrency().compute_thread_count(), mostJobsByDefault);
    const bool parallel = jobs > 1 && inputs.size() > 1;
    // The pool finishes its queue even when an exception leaves this scope.
    std::atomic<bool> abandoned = false;
    llvm::DefaultThreadPool pool(llvm::hardware_concurrency(jobs));
    const llvm::scope_exit abandon([&] { abandoned = true; });
    std::vector<std::shared_future<Report>> results;
    for (std::size_t index = 0; parallel && index < inputs.size(); ++index)
      results.push_back(pool.async(
          [&, index] { return abandoned ? Report() : hooks.check(inputs[index], options); }));
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      if (hooks.onProgress)
        hooks.onProgress(index, inputs.size(), inputs[index]);
      deliver(tally.add(parallel ? results[index].get() : hooks.check(inputs[index], options)));
    }
  }

  const Settings &settings;
  const LintHooks &hooks;
  Tally tally;
  std::vector<std::vector<std::string>> deferred;
  std::vector<std::string> included, besideTests;
  std::set<std::string> checked;
};

} // namespace

Report lint(const Settings &settings, const LintHooks &hooks) {
  return Run(settings, hooks).finish();
}

void withholdIgnoredFixes(Report &report, const Policy &policy) {
  IgnoreComments comments;
  for (Diagnostic &found : report.diagnostics) {
    const auto level = policy.levels.find(found.rule);
    if ((level != policy.levels.end() && !level->second) || comments.silence(found, report.sources))
      found.fixes.clear();
  }
}

} // namespace kernlens
