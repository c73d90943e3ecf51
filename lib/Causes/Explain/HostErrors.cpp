// Errors that come from outside the compiler: the host's array code, Enzyme, the driver, a running
// kernel, and crashes.
#include "Causes/Rules/Matchers.h"
#include "Core/Model/Subject.h"
#include "Core/Support/Format.h"
#include "Families.h"
#include "kernlens/Model/UserCode.h"
#include "kernlens/Support/Text.h"

#include <algorithm>

namespace kernlens::explain {
namespace {

using Result = std::optional<Reading>;

bool mentionsAny(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return contains(text, word); });
}

Reading readElementType(const LoggedError &error) {
  const StringRef text = error.headline;
  const StringRef type = text.contains("non-concrete") ? after(text, "element type ").rtrim('.')
                                                       : between(text, "resulting in ", " is not");
  const std::string function = error.passedFunction.empty()
                                   ? "the function applied"
                                   : describedFunction(error.passedFunction);
  Reading reading{.rule = RuleId::UnsupportedType,
                  .subject = orElse(functionName(error.passedFunction), citedName(type)),
                  .next = NextStep::Check};
  reading.message =
      formatted("the result of {} has no concrete type{}, so no GPU array can hold it", function,
                type.empty() ? "" : " (" + cited(type) + ")");
  if (type == "Union{}")
    reading.suspicion = "it throws for every input, as when no method matches a call";
  else if (type == "Any" || type.empty())
    reading.suspicion = "it uses a non-constant global, a reassigned captured variable or an "
                        "abstract field";
  else
    reading.suspicion = "its branches return different types";
  return reading;
}

Result readMissingLibrary(const LoggedError &error) {
  const StringRef library = between(error.headline, "\"", "\"");
  if (!namesGpuLibrary(library) || !contains(error.headline, "could not load"))
    return std::nullopt;
  return Reading{.rule = RuleId::DriverError,
                 .subject = citedName(library),
                 .message = formatted("the GPU library {} cannot be loaded", cited(library)),
                 .next = NextStep::Doctor};
}

Reading readDeviceException(const LoggedError &error) {
  const StringRef text = error.headline;
  const auto [place, onDevice] =
      after(text, "kernel execution on thread").rtrim('.').split(" of device ");
  const StringRef type = onDevice.empty()
                             ? text.split(" was thrown").first.rsplit("ERROR: a ").second
                             : between(text, "KernelException: ", " during");
  const std::string reason = onDevice.empty() && !error.details.empty()
                                 ? error.details.front()
                                 : after(onDevice, ": ").str();
  const std::string thread = place.empty() ? "a thread" : "thread" + shortened(place, 80);
  const bool bounds = type == "BoundsError" || type == "bounds error" ||
                      std::ranges::any_of(error.deviceTrace, [](const Frame &frame) {
                        return contains(frame.function, "throw_boundserror");
                      });
  const bool named = !type.empty() && type != "exception";
  Reading reading{RuleId::DeviceException, named ? citedName(type) : "",
                  formatted("{} threw {}", thread, named ? cited(type) : "an exception")};
  if (bounds) {
    reading = {RuleId::OutOfBounds, "", thread + " indexed an array out of bounds",
               "guard the access: a launch often has more threads than the array has elements"};
  } else if (!type.empty() && !reason.empty() &&
             !mentionsAny(reason, {"Stacktrace", "KernelException", "Run Julia"})) {
    const std::string detail = shortened(reason, 200);
    reading.message += ": " + detail;
    reading.subject = orElse(reading.subject, firstQuoted(detail));
  }
  if (error.deviceTrace.empty())
    reading.next = NextStep::Check;
  return reading;
}

Reading readDriverError(const LoggedError &error) {
  const std::string words = ownWords(error), subject = firstQuoted(words);
  if (mentionsAny(words, {"illegal memory access", "misaligned address", "ILLEGAL_ADDRESS"}))
    return {RuleId::DeviceException,
            subject,
            words,
            "",
            "a kernel launched earlier indexes out of bounds under `@inbounds`",
            NextStep::Check};
  if (mentionsAny(words, {"launch timed out", "LAUNCH_TIMEOUT"}))
    return {RuleId::DeviceFault, subject, words,
            "split the work into shorter launches, or use a GPU that drives no display",
            "a kernel ran longer than the system's watchdog allows, or never ends"};
  if (mentionsAny(words, {"too many resources", "LAUNCH_OUT_OF_RESOURCES"}))
    return {RuleId::LaunchConfiguration, subject, words, "launch fewer threads in each block"};
  if (mentionsAny(words, {"out of memory", "Out of GPU memory"}))
    return {RuleId::DriverError, subject, words,
            "allocate less at once, and see what else uses the GPU"};
  return {
      .rule = RuleId::DriverError, .subject = subject, .message = words, .next = NextStep::Doctor};
}

/// An error without a marker concerns a GPU if it was thrown inside the GPU compiler.
Result readOther(const LoggedError &error) {
  if (!passesThroughPackage(error, "GPUCompiler") || passesThroughPackage(error, "Enzyme") ||
      contains(error.headline, "InterruptException"))
    return std::nullopt;
  if (error.headline.empty())
    return Reading{.rule = RuleId::CompileFailure,
                   .message = "a kernel does not compile, but the log starts after the message",
                   .advice = "include the lines above the stack trace",
                   .next = NextStep::Check};
  return Reading{.rule = RuleId::CompileFailure,
                 .subject = firstQuoted(ownWords(error)),
                 .message = "the GPU compiler failed: " + ownWords(error),
                 .next = NextStep::Check};
}

Result readError(const LoggedError &error) {
  if (Result cause = rules::firstMatch(&rules::Matchers::loggedError, error))
    return cause;
  if (Result reading = readVendorError(error))
    return reading;
  switch (error.kind) {
  case ErrorKind::ElementType:
    return readElementType(error);
  case ErrorKind::MissingLibrary:
    return readMissingLibrary(error);
  case ErrorKind::MissingType:
  case ErrorKind::MethodError:
  case ErrorKind::NoDerivative:
    return std::nullopt;
  case ErrorKind::DeviceException:
    return readDeviceException(error);
  case ErrorKind::Driver:
    return readDriverError(error);
  case ErrorKind::LaunchLimit:
    if (!mentionsAny(error.headline, {"exceeds kernel limit", "exceeds device limit"}))
      return std::nullopt;
    return Reading{RuleId::LaunchConfiguration, firstQuoted(ownWords(error)), ownWords(error),
                   "ask `launch_configuration` for a size that fits"};
  default:
    return readOther(error);
  }
}

} // namespace

std::optional<Diagnostic> diagnoseHostError(const LoggedError &error) {
  Result reading = readError(error);
  if (!reading)
    return std::nullopt;
  const bool onDevice = error.kind == ErrorKind::DeviceException;
  Diagnostic found =
      diagnosticOf(std::move(*reading), error, onDevice ? error.deviceTrace : hostTraceOf(error));
  if (error.kind == ErrorKind::ScalarWarning)
    found.severity = Severity::Warning;
  if (onDevice && error.deviceTrace.empty())
    found.notes.emplace_back("the host learns of it later, when it next waits for the GPU; "
                             "`julia -g2` prints the kernel's own line");
  if (error.kind == ErrorKind::MethodError && error.candidate)
    found.notes.push_back(
        formatted("the closest method is at {}:{}", error.candidate->file, error.candidate->line));
  return found;
}

std::optional<Diagnostic> diagnoseCrash(const LoggedError &error, std::string_view log) {
  // Only Julia's own signal handler prints these.
  const bool handled =
      mentionsAny(log, {"\nAllocations: ", "] signal (11", "] signal 11 (",
                        "signal (11): Segmentation", "EXCEPTION_ACCESS_VIOLATION at"});
  const bool python = mentionsAny(log, {"python", "Python", "juliacall", "JuliaCall"});
  if (python && !handled)
    return diagnosticOf(
        {RuleId::HostSignals, "", "Python crashed with a segmentation fault",
         "set `PYTHON_JULIACALL_HANDLE_SIGNALS=yes` before `import juliacall`",
         "it runs Julia through juliacall, which leaves signal handling off,\nwhile Julia's "
         "collector stops threads with a deliberate SIGSEGV",
         NextStep::DoctorHost},
        error);
  if (!mentionsAny(log, {"CUDA", "libcuda", "nvcuda", "AMDGPU", "GPUCompiler", "libhip"}))
    return std::nullopt;
  return diagnosticOf({RuleId::DriverError, "", "Julia crashed with a segmentation fault", "",
                       "a GPU library crashed, as when its version does not match the driver's",
                       NextStep::Doctor},
                      error);
}

} // namespace kernlens::explain
