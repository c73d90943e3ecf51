#include "SettingsOptions.h"

#include "JuliaOptions.h"

#include <CLI/CLI.hpp>

namespace kernlens::cli {

void SettingsOptions::addTo(CLI::App &command) {
  parser = &command;
  addCheckOptions(command, given.check);
  command
      .add_option("--backend", given.check.backends,
                  "Also judge portable kernels for these, separated by commas")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"cuda", "metal", "amdgpu", "oneapi", "all"}));
  CLI::Option *file =
      command.add_option("--config", given.file, "Settings (default: the nearest .kernlens.toml)")
          ->type_name("FILE");
  command.add_flag("--no-config", noFile, "Read no settings file")->excludes(file);
  command.add_option("--exclude", patterns, "Leave matching paths out of folders; may be repeated")
      ->type_name("GLOB")
      ->allow_extra_args(false);
  command
      .add_option("--baseline", given.policy.baseline, "Report only what this file does not list")
      ->type_name("FILE");
  command.add_flag("--warnings-as-errors", given.policy.warningsAsErrors, "Fail on warnings too");
}

Settings SettingsOptions::resolve(const std::vector<std::string> &inputs) const {
  const std::string file = noFile || !given.file.empty() ? given.file : findSettingsFile(inputs);
  Settings settings = file.empty() ? Settings() : readSettings(file);
  const CheckOptions written = std::exchange(settings.check, given.check);
  const auto unlessGiven = [&](const char *flag, auto member) {
    if (parser->count(flag) == 0)
      settings.check.*member = written.*member;
  };
  unlessGiven("--runtime", &CheckOptions::runtime);
  unlessGiven("--cuda", &CheckOptions::cuda);
  unlessGiven("--project", &CheckOptions::project);
  unlessGiven("--target", &CheckOptions::target);
  unlessGiven("--arch", &CheckOptions::arch);
  unlessGiven("--arch", &CheckOptions::archChosen);
  unlessGiven("--kernel-abstractions", &CheckOptions::kernelAbstractions);
  unlessGiven("--backend", &CheckOptions::backends);
  unlessGiven("--no-run", &CheckOptions::run);
  unlessGiven("--timeout", &CheckOptions::timeout);
  unlessGiven("--timeout", &CheckOptions::timeoutChosen);
  unlessGiven("--no-cpu-kernels", &CheckOptions::judgeCpuKernels);
  if (given.check.arguments.empty())
    settings.check.arguments = written.arguments;
  if (parser->count("--baseline") > 0)
    settings.policy.baseline = given.policy.baseline;
  if (parser->count("--warnings-as-errors") > 0)
    settings.policy.warningsAsErrors = given.policy.warningsAsErrors;
  for (const std::string &pattern : patterns)
    settings.exclusions.push_back({".", pattern});
  if (!inputs.empty())
    settings.inputs = inputs;
  return settings;
}

} // namespace kernlens::cli
