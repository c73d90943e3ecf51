// Launches of bare IR and PTX, from the command line's descriptions; see docs/launch.md.
#pragma once

#include "kernlens/Bundle/Bundle.h"

#include <functional>

namespace kernlens {

/// What descriptions may use.
struct ArgumentSources {
  /// Returns the bytes of a .npy file.
  std::function<std::string(const std::string &path)> readFile;
  /// For all buffers together.
  std::size_t maxBytes = maxBundleBytes;
};

/// "256" or "16,16" or "8x8x4". Throws Error.
Bundle::Extent parseExtent(std::string_view text);

/// A launch of `kernel`, on one thread, with the arguments that `descriptions` give, such as
/// "i32:5", "f32[1024]:random" and "x.npy". Adds CUDA.jl's kernel state where it is needed.
/// Throws Error for a description that is malformed or does not fit its parameter.
Bundle bindArguments(std::shared_ptr<const KernelCode> kernel,
                     const std::vector<std::string> &descriptions, const ArgumentSources &sources);

/// "NAME=REST", where NAME is an array's name, or the position of the argument that holds it.
struct ArrayOption {
  /// An index into Bundle::arrays.
  std::size_t array;
  std::string rest;
};

/// Throws Error if `option` does not name one array of `bundle`.
ArrayOption parseArrayOption(const Bundle &bundle, std::string_view option);

/// Sets an array's reference from an option such as "1=sums.npy" or "out=0.5". Throws Error.
void setExpectation(Bundle &bundle, std::string_view option, const ArgumentSources &sources);

} // namespace kernlens
