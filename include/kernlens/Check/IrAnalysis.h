// Everything that kernlens learns from LLVM IR, for callers that do not use LLVM themselves.
// Each function may run on several threads at once. Each throws Error for IR that is malformed,
// empty or has no kernel.
#pragma once

#include "kernlens/Input/IrInput.h"
#include "kernlens/Model/IrTypes.h"

namespace kernlens {

/// Lowers the module if it needs that, and checks its kernels, in the module's order.
std::vector<KernelEvidence> analyseIr(const IrInput &input);

struct LoweredKernel {
  /// Demangled, as in KernelEvidence.
  std::string name;
  /// LLVM assembly: the kernel and all that it refers to.
  std::string text;
};

/// The IR that analyseIr judges, as one module per kernel.
std::vector<LoweredKernel> loweredIr(const IrInput &input);

/// The Julia-level types in each kernel of that IR.
std::vector<KernelTypes> inferIrTypes(const IrInput &input);

} // namespace kernlens
