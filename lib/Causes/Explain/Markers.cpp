#include "Markers.h"

#include "Lines.h"
#include "kernlens/Support/Text.h"

#include <bitset>

namespace kernlens::explain {
namespace {

struct Marker {
  StringRef words;
  LineKind kind;
  ErrorKind error = ErrorKind::Other;
};

constexpr LineKind headline = LineKind::Headline, sequel = LineKind::Sequel;

constexpr Marker markers[] = {
    {"Reason: unsupported", LineKind::Reason},
    {"Reason: static assertion", LineKind::Reason},
    {"Stacktrace:", LineKind::Stacktrace},
    {"Hint: catch this exception", LineKind::Hint},
    {"HINT: catch this exception", LineKind::Hint}, // GPUCompiler 0.13.12 to 0.13.14
    {"to your kernel function is", LineKind::Argument},
    {"in expression starting at ", LineKind::Expression},
    {"File \"", LineKind::PythonFrame},
    {"InvalidIRError: compiling", headline, ErrorKind::InvalidIr},
    {"InvalidIRError(GPUCompiler.", headline, ErrorKind::InvalidIr},
    {"InvalidIRError(CompilerJob", headline, ErrorKind::InvalidIr},
    {"GPU compilation of ", headline, ErrorKind::Kernel},
    {"KernelError: ", sequel, ErrorKind::Kernel},
    {"was thrown during kernel execution", headline, ErrorKind::DeviceException},
    {"KernelException: ", sequel, ErrorKind::DeviceException},
    {"GPU Kernel Exception", sequel, ErrorKind::DeviceException}, // AMDGPU.jl
    {"Scalar indexing is disallowed", headline, ErrorKind::ScalarIndexing},
    {"scalar getindex is disallowed", headline, ErrorKind::ScalarIndexing}, // GPUArrays 6
    {"scalar setindex! is disallowed", headline, ErrorKind::ScalarIndexing},
    {"Performing scalar ", headline, ErrorKind::ScalarWarning},
    {"Broadcast operation resulting in ", headline, ErrorKind::ElementType},
    {"Map operation resulting in ", headline, ErrorKind::ElementType},
    {"GPU broadcast resulted in non-concrete", headline, ErrorKind::ElementType}, // GPUArrays 10
    {"mapreduce cannot figure the output", headline, ErrorKind::ElementType},
    {"MethodError: ", headline, ErrorKind::MethodError},
    {"SystemError: opening file", headline, ErrorKind::MissingLibrary},
    {"could not load library", headline, ErrorKind::MissingLibrary},
    {"No augmented forward pass found for", headline, ErrorKind::NoDerivative},
    {"No forward mode derivative found for", headline, ErrorKind::NoDerivative},
    {"No reverse pass found for", headline, ErrorKind::NoDerivative},
    {"Number of threads ", headline, ErrorKind::LaunchLimit},
    {"Number of blocks ", headline, ErrorKind::LaunchLimit},
    {"Amount of dynamic shared memory exceeds", headline, ErrorKind::LaunchLimit},
    {"Total used threadgroupMemoryLength", headline, ErrorKind::LaunchLimit},
    {"Total threads per grid in a dimension", headline, ErrorKind::LaunchLimit},
    {"dimensions should be non-zero", headline, ErrorKind::LaunchLimit},
    {"Metal does not support ", headline, ErrorKind::MissingType},
    {"is not supported on this device", headline, ErrorKind::MissingType},
    {"Compilation to native code failed", headline, ErrorKind::NativeCompiler},
    {"Compilation to AIR failed", headline, ErrorKind::NativeCompiler},
    {"Compilation to Metal library failed", headline, ErrorKind::NativeCompiler},
    {"Module compilation failed", headline, ErrorKind::NativeCompiler},
    {"caused by: NSError: ", sequel, ErrorKind::NativeCompiler},
    {"ZeError: error occurred when building module", sequel, ErrorKind::NativeCompiler},
    {"ZeError: ", headline, ErrorKind::OtherDriver},
    {"HIPError(", headline, ErrorKind::OtherDriver},
    {"Memory access fault by GPU", headline, ErrorKind::OtherDriver},
    {"aborting with error : HSA_STATUS", headline, ErrorKind::OtherDriver},
    {"kIOGPUCommandBufferCallbackError", headline, ErrorKind::OtherDriver},
    {"Array does not yet support isbits-union", headline, ErrorKind::Storage},
    {"Array only supports element types", headline, ErrorKind::Storage},
    {"Kernel invocation uses too much parameter memory", headline, ErrorKind::Storage},
    {"CUDA error: ", headline, ErrorKind::Driver},
    {"CUDA driver not f", headline, ErrorKind::Driver},
    {"CUDA.jl could not find", headline, ErrorKind::Driver},
    {"Out of GPU memory", headline, ErrorKind::Driver},
    {"Segmentation fault", headline, ErrorKind::Crash},
    {"segmentation fault", headline, ErrorKind::Crash},
    {"SIGSEGV", headline, ErrorKind::Crash},
    {"EXCEPTION_ACCESS_VIOLATION", headline, ErrorKind::Crash},
    {"Windows fatal exception: access violation", headline, ErrorKind::Crash},
    {"CompilerJob of ", headline, ErrorKind::Warntype},
};

std::size_t pairAt(StringRef text, std::size_t at) {
  return static_cast<std::size_t>(text.bytes_begin()[at]) << 8 | text.bytes_begin()[at + 1];
}

/// The marker that starts first, in one pass: most positions are ruled out by their first two
/// bytes.
std::optional<MarkedLine> findMarker(StringRef text) {
  static const auto openings = [] {
    std::bitset<1 << 16> pairs;
    for (const Marker &marker : markers)
      pairs.set(pairAt(marker.words, 0));
    return pairs;
  }();
  for (std::size_t at = 0; at + 1 < text.size(); ++at) {
    if (!openings[pairAt(text, at)])
      continue;
    const StringRef rest = text.drop_front(at);
    for (const Marker &marker : markers) {
      if (marker.words.front() != rest.front() || !rest.starts_with(marker.words))
        continue;
      if (marker.kind == LineKind::Reason)
        return MarkedLine{marker.kind, after(rest, ":")};
      const bool whole = marker.kind == headline || marker.kind == sequel;
      return MarkedLine{marker.kind, whole ? text : rest.substr(marker.words.size()), marker.error};
    }
  }
  return std::nullopt;
}

std::optional<MarkedLine> asFrameOrPlace(StringRef text) {
  if (text.starts_with("@ "))
    return MarkedLine{LineKind::Place, text};
  const int number = consumeFrameNumber(text);
  // A crash report starts with the process's number in brackets.
  if (number < 0 || text.starts_with("signal "))
    return std::nullopt;
  return MarkedLine{.kind = LineKind::Frame, .text = text, .number = number};
}

/// The same, behind a prefix of unknown form.
std::optional<MarkedLine> findFrameOrPlace(StringRef text) {
  for (std::size_t at = 1; at < text.size(); ++at)
    if ((text[at] == '[' || text[at] == '@') && (text[at - 1] == ' ' || text[at - 1] == '\t'))
      if (std::optional<MarkedLine> line = asFrameOrPlace(text.drop_front(at)))
        return line;
  return std::nullopt;
}

bool opensOtherError(StringRef text) {
  return contains(text, "ERROR: ") || text.starts_with("caused by:") ||
         text.starts_with("julia>") || text.starts_with("Traceback (most") ||
         contains(text, "Error During Test");
}

} // namespace

MarkedLine markLine(StringRef text) {
  if (const std::optional<MarkedLine> line = asFrameOrPlace(text))
    return *line;
  if (std::optional<MarkedLine> line = findMarker(text)) {
    // After CUDA.jl 6.5 the host's exception says all, and the kernel prints nothing before it.
    if (line->error == ErrorKind::DeviceException && contains(text, "execution on thread"))
      line->kind = headline;
    return *line;
  }
  // code_warntype's output starts with "Variables" before Julia 1.7.
  if (text.starts_with("MethodInstance for ") || text == "Variables" || text.starts_with("Body::"))
    return {sequel, text, ErrorKind::Warntype};
  if (const std::optional<MarkedLine> line = findFrameOrPlace(text))
    return *line;
  if (contains(text, " is of type ") && (text.starts_with(".") || contains(text, " .")))
    return {LineKind::Field, text};
  return {opensOtherError(text) ? headline : LineKind::Plain, text};
}

} // namespace kernlens::explain
