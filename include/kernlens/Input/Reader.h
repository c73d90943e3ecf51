// Parsing a module, and finding out what it holds.
#pragma once

#include "kernlens/Input/IrInput.h"

#include <memory>

namespace llvm {
class Function;
class LLVMContext;
class Module;
} // namespace llvm

namespace kernlens {

/// Parses and verifies text or bitcode. Invalid debug information is dropped. Throws Error.
std::unique_ptr<llvm::Module> readModule(const IrInput &input, llvm::LLVMContext &context);

/// The functions that a calling convention, an attribute or metadata marks as kernels.
std::vector<llvm::Function *> markedKernels(llvm::Module &module);

/// The target that the triple names, if it is a GPU's.
std::optional<Target> targetOf(const llvm::Module &module);

bool isFromJulia(const llvm::Module &module);

} // namespace kernlens
