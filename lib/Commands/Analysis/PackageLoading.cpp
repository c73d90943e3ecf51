#include "PackageLoading.h"

#include "Core/Model/RuleId.h"
#include "Core/Support/Format.h"
#include "Julia/Probe/LoadFailure.h"
#include "Julia/Probe/Questions.h"
#include "kernlens/Support/Text.h"

namespace kernlens {

Reply PackageLoading::handle(const event::Loading &loading, Script & /*script*/) {
  if (loading.precompiles && options.progress)
    options.progress("precompiling " + loading.package);
  findings.probe.suspendLimit();
  start = Deadline::Clock::now();
  return {};
}

Stop PackageLoading::failure(const std::string &what, const std::string &thrown,
                             std::optional<Location> import) {
  LoadFailure cause = readLoadFailure(findings.probe.output(), thrown);
  const bool standsIn = findings.runtime.standsIn();
  return {formatted("{} does not load{}: {}", what, standsIn ? " on the built-in runtime" : "",
                    cause.message),
          cause.location ? std::move(cause.location) : std::move(import),
          standsIn ? Stop::Kind::RuntimeLimit : Stop::Kind::Other};
}

Reply PackageLoading::handle(const event::Loaded &loaded, Script & /*script*/) {
  findings.probe.resumeLimit();
  budget.discount(Deadline::Clock::now() - start);
  for (const std::string &folder : ask::packageFolders(findings.probe))
    findings.notePackage(folder);
  if (loaded.failure.empty())
    return {};
  if (!loaded.needed)
    return {readLoadFailure(findings.probe.output(), loaded.failure).message};
  Stop stop = failure(loaded.package, loaded.failure, loaded.location);
  const std::string &project = findings.probe.options().project;
  stop.message += formatted("; `julia --project{} -e 'using Pkg; Pkg.instantiate()'` installs and "
                            "precompiles what it needs, or shows the whole error",
                            project.empty() ? "" : "=" + shellQuoted(project));
  findings.stop(std::move(stop));
  isHalted = true;
  return {};
}

Reply PackageLoading::handle(const event::FailedExtension &failed, Script & /*script*/) {
  Stop stop = failure(formatted("the extension {} of {}", failed.extension, failed.package), "",
                      failed.location);
  // Without its methods for a GPU, the host's would run in their place and be blamed.
  isHalted |= std::ranges::any_of(failed.triggers, [](const std::string &trigger) {
    return builtinRuntime.sourceOf(trigger).has_value();
  });
  if (isHalted)
    findings.stop(std::move(stop));
  else
    findings.remark(
        under(RuleId::MissingPackage,
              {.message = stop.message, .location = stop.location, .subject = failed.extension}),
        failed.extension);
  return {};
}

} // namespace kernlens
