// The results of `emit`, `launch` and `devices`, and their forms for people and programs.
#pragma once

#include "kernlens/Driver/Devices.h"
#include "kernlens/Launch/Verdict.h"
#include "kernlens/Report/Render.h"

namespace kernlens {

struct Emitted {
  Report report;
  std::vector<std::string> files;
};

struct LaunchReport {
  /// Holds the launches' diagnostics too, and so decides the exit code.
  Report report;
  /// None if no launch got as far as needing one.
  std::optional<Device> device;
  std::string cudaVersion;
  std::vector<LaunchResult> launches;
};

/// Text and JSON describe each launch; the other formats have the diagnostics only.
std::string render(const LaunchReport &launched, const RenderOptions &options);

/// Text and JSON list the files; the other formats have the diagnostics only.
std::string render(const Emitted &emitted, const RenderOptions &options);

/// The output of `kernlens devices`, as text or JSON.
std::string render(const DriverInfo &driver, const RenderOptions &options);

} // namespace kernlens
