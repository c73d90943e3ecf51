#include "JuliaOptions.h"

#include "Output.h"
#include "kernlens/Lint/Settings.h"

#include <CLI/CLI.hpp>
#include <iostream>

namespace kernlens::cli {
namespace {

/// Adds an option whose value is one of the names of `choices`.
template <class Value, class Destination>
void addChoice(CLI::App &parser, const std::string &name, Destination &destination,
               const std::map<std::string, Value> &choices, const std::string &help) {
  const auto store = [&destination, choices](const std::string &chosen) {
    destination = choices.at(chosen);
  };
  parser.add_option_function<std::string>(name, store, help)->check(CLI::IsMember(choices));
}

} // namespace

void addJuliaOptions(CLI::App &parser, CheckOptions &options) {
  options.progress = printNotice;
  parser
      .add_option("--julia", options.julia, "The Julia to run (default: $KERNLENS_JULIA, or julia)")
      ->type_name("PATH");
  parser.add_option("--julia-flag", options.juliaFlags, "Pass a flag to Julia; may be repeated")
      ->type_name("FLAG")
      ->allow_extra_args(false);
  parser
      .add_option("--project", options.project,
                  "The Julia project (default: the nearest at or above the script)")
      ->type_name("DIR");
  addChoice(parser, "--runtime", options.runtime, runtimeNames(),
            "Judge with the built-in stand-in or with the project's CUDA.jl");
  parser
      .add_option("--cuda", options.cuda,
                  "The CUDA.jl that the built-in runtime stands for, if no project decides")
      ->type_name("VERSION");
  parser
      .add_option("--kernel-abstractions", options.kernelAbstractions,
                  "The same for KernelAbstractions")
      ->type_name("VERSION");
  parser.add_option("--timeout", options.timeout, "How long a script may run; 0 for no limit")
      ->type_name("SECONDS")
      ->check(CLI::NonNegativeNumber.description(""))
      ->each([&options](const std::string &) { options.timeoutChosen = true; })
      ->capture_default_str();
  parser.add_flag_callback(
      "--no-cpu-kernels", [&options] { options.judgeCpuKernels = false; },
      "Do not judge KernelAbstractions kernels that are launched on CPU()");
  parser.add_flag_callback(
      "--show-output",
      [&options] { options.scriptOutput = [](std::string_view text) { std::cerr << text; }; },
      "Copy what the script prints to standard error");
  parser.add_flag_callback(
      "-q,--quiet", [&options] { options.progress = nullptr; }, "Print no progress");
}

void addCheckOptions(CLI::App &parser, CheckOptions &options) {
  addJuliaOptions(parser, options);
  parser
      .add_option("--kernel", options.kernels,
                  "Check a function that nothing launches: 'f(CuDeviceVector{Float32}, Int)'")
      ->type_name("CALL")
      ->allow_extra_args(false);
  parser.add_flag_callback(
      "--no-run", [&options] { options.run = false; }, "Do not execute launches on the CPU");
  parser.add_option("--arch", options.arch, "The GPU architecture")
      ->type_name("sm_NN")
      ->each([&options](const std::string &) { options.archChosen = true; })
      ->capture_default_str();
  addChoice(parser, "--target", options.target, targetNames(),
            "Whose rules judge LLVM IR (default: from its target triple)");
}

} // namespace kernlens::cli
