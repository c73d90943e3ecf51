#include "Versions.h"
#include "Core/Model/RuleId.h"
#include "Core/Support/Format.h"
#include "Core/Support/Release.h"

namespace kernlens::doctor {
namespace {

std::optional<Release> releaseOf(const std::optional<std::string> &version) {
  return kernlens::releaseOf(version.value_or(""));
}

Diagnostic mismatch(const std::string &message, std::string advice) {
  return under(RuleId::VersionMismatch,
               {.message = message, .fixes = {{std::move(advice)}}, .subject = message});
}

std::optional<std::string> versionOf(const Snapshot &snapshot, const std::string &package) {
  const auto loaded = snapshot.find("loaded", package);
  return loaded ? loaded : snapshot.find("packages", package);
}

} // namespace

std::vector<Diagnostic> checkPackageVersions(const Snapshot &snapshot) {
  std::vector<Diagnostic> found;
  const auto julia = snapshot.find("julia", "version");
  const auto resolver = snapshot.find("project", "resolved by");
  if (releaseOf(julia) && releaseOf(resolver) && releaseOf(julia) != releaseOf(resolver))
    found.push_back(mismatch(formatted("the project's manifest was resolved by Julia {}, and this "
                                       "is Julia {}",
                                       *resolver, *julia),
                             "run `Pkg.resolve()` in the project, or use that Julia"));
  // GPUCompiler works on Julia's internals, and its 0.x releases predate those of 1.12.
  const auto compiler = versionOf(snapshot, "GPUCompiler");
  if (releaseOf(julia) >= Release{1, 12} && releaseOf(compiler) &&
      releaseOf(compiler)->getMajor() == 0)
    found.push_back(
        mismatch(formatted("GPUCompiler {} is older than Julia {}", *compiler, *julia),
                 "run `Pkg.update()`; `Pkg.status(outdated=true)` shows what holds it back"));
  for (const std::string package :
       {"CUDA", "GPUArrays", "GPUCompiler", "KernelAbstractions", "LLVM"}) {
    const auto loaded = snapshot.find("loaded", package),
               wanted = snapshot.find("packages", package);
    if (releaseOf(loaded) && wanted && loaded != wanted)
      found.push_back(
          mismatch(formatted("{} {} is loaded, but the project has {}", package, *loaded, *wanted),
                   "restart Julia, and activate the project before anything is loaded"));
  }
  return found;
}

std::vector<Diagnostic> checkDriverVersion(const Snapshot &snapshot, const DriverInfo &driver) {
  std::vector<Diagnostic> found;
  const unsigned supported = driver.version / 1000;
  const auto cuda = versionOf(snapshot, "CUDA");
  if (releaseOf(cuda) >= Release{5, 9} && releaseOf(cuda) < Release{6, 4} && supported < 12) {
    found.push_back(mismatch(formatted("CUDA.jl {} needs a driver for CUDA 12, and this one "
                                       "supports up to {}",
                                       *cuda, driver.cudaVersion()),
                             "update the NVIDIA driver, or CUDA.jl to 6.4 or later"));
    found.back().severity = Severity::Error;
  }
  const auto runtime = snapshot.find("project", "CUDA_Runtime_jll.version");
  if (!releaseOf(runtime))
    return found;
  if (releaseOf(runtime)->getMajor() > supported)
    found.push_back(mismatch(formatted("the project asks for the CUDA {} runtime, and the driver "
                                       "supports up to {}",
                                       *runtime, driver.cudaVersion()),
                             "update the NVIDIA driver, or call `CUDA.reset_runtime_version!()`"));
  // CUDA 13 dropped the architectures before Turing.
  for (const Device &device : driver.devices)
    if (releaseOf(runtime)->getMajor() >= 13 && device.capability < 75)
      found.push_back(mismatch(formatted("the CUDA {} runtime does not support {} ({})", *runtime,
                                         device.name, device.arch()),
                               "choose a CUDA 12 runtime with `CUDA.set_runtime_version!`"));
  return found;
}

} // namespace kernlens::doctor
