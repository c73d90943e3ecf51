// A kernel's code, with what a launch must know about it.
#pragma once

#include "kernlens/Model/Diagnostic.h"

#include <cstdint>

namespace kernlens {

struct Parameter {
  /// PTX often says no more than a scalar's size; it is then Unknown.
  enum class Kind { Unknown, Integer, Float, Pointer, Aggregate };
  Kind kind = Kind::Unknown;
  std::size_t size = 0;

  bool operator==(const Parameter &) const = default;
};

/// A place where the kernel can throw.
struct ThrowSite {
  /// As in "BoundsError"; empty if the code does not say.
  std::string type;
  std::string reason;
  std::vector<Frame> trace;

  bool operator==(const ThrowSite &) const = default;
};

/// The variable in which the first thread to throw leaves its mark. Indices count from 0.
struct ThrowRecord {
  static constexpr std::string_view variable = "kernlens_thrown";

  /// One more than the index into KernelCode::throws; 0 if nothing was thrown.
  std::uint32_t site = 0;
  std::uint32_t thread[3] = {}, block[3] = {};
};

struct KernelCode {
  /// As the user knows it.
  std::string name;
  /// Its symbol.
  std::string entry;
  /// LLVM bitcode that needs no libdevice and suits any architecture, or else PTX.
  std::string code;
  bool isPtx = false;
  /// The code has a ThrowRecord if there are any.
  std::vector<ThrowSite> throws;
  bool usesRandomNumbers = false;
  /// It does something whose result can depend on the order of threads. Integer atomics whose
  /// results are unused, as in a histogram, do not.
  bool orderSensitive = false;

  // The rest serves to bind arguments, and is not stored in a bundle.
  std::vector<Parameter> parameters;
  /// Julia generated it, so its arrays are column-major CuDeviceArrays.
  bool julia = false;
  /// The first parameter has the shape of CUDA.jl's kernel state.
  bool kernelState = false;

  bool operator==(const KernelCode &) const = default;
};

/// Whether CUDA.jl's state could be the first of these: a pointer and, since 5.0, a seed.
bool startsWithKernelState(const std::vector<Parameter> &parameters);

/// The entries of PTX text, in order. Throws Error if there is none, or one is malformed.
std::vector<KernelCode> ptxKernels(std::string_view text);

/// A line of comment that lets ptxKernels recover, from PTX made of `kernel`, what is known here.
std::string ptxHeader(const KernelCode &kernel);

} // namespace kernlens
