// Functions and places in IR, as the programmer knows them.
#pragma once

#include "kernlens/Model/Diagnostic.h"

namespace llvm {
class Function;
class Instruction;
} // namespace llvm

namespace kernlens {

/// "step!" for `julia_step!_123`, and a C++ function's name without its parameters.
std::string functionName(const llvm::Function &function);

struct KernelName {
  std::string name;
  /// Julia types if GPUCompiler mangled the name, else C++ types, else LLVM's.
  std::vector<std::string> parameters;

  /// "step!(CuDeviceArray{Float32, 1, 1}, Int64)".
  std::string signature() const;
};
KernelName kernelName(const llvm::Function &kernel, bool julia);

/// Splits "A{B, C}, D" at the commas that no bracket encloses.
std::vector<std::string> splitTypeList(std::string_view list);

/// The function with its file and first line, as far as debug information has them.
Frame definitionFrame(const llvm::Function &function);

/// The inlined calls that lead to `instruction`, innermost first. Never empty: the last frame is
/// the instruction's own function.
std::vector<Frame> inlinedFrames(const llvm::Instruction &instruction);

} // namespace kernlens
