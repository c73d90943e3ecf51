// The way from bytes to an llvm::Module that is ready for checking or for a back end.
#pragma once

#include "kernlens/Input/IrInput.h"

#include <memory>

namespace llvm {
class Function;
class LLVMContext;
class Module;
} // namespace llvm

namespace kernlens {

/// What IR that kernlens lowered calls, and whoever runs it must define:
/// `void (ptr typeName)`, which does not return,
constexpr std::string_view throwFunction = "kernlens_throw";
/// `void (ptr subtype, ptr reason)`, which may precede a throw, and
constexpr std::string_view describeExceptionFunction = "kernlens_describe_exception";
/// `i32 ()`.
constexpr std::string_view randomSeedFunction = "kernlens_random_seed";

struct LoadedModule {
  std::unique_ptr<llvm::Module> module;
  /// Never empty.
  std::vector<llvm::Function *> kernels;
  Target target = Target::Ptx;
  /// Julia generated the IR.
  bool julia = false;
  /// kernlens lowered it. Its kernels then have the target's calling convention, no kernel state,
  /// and take each aggregate by value; Julia's address spaces are gone; objects come from `malloc`;
  /// libdevice is not linked; and it is optimised only as far as the verdict needs.
  bool loweredHere = false;
  /// As backEndFor gives it; 0 for other languages and targets.
  int backEnd = 0;
  /// The input's facts, or what the IR and a dump's typed code tell. After lowering, every host
  /// object is referred to by its `address`, as a literal.
  IrFacts facts;
};

/// Reads, verifies and, where needed, lowers `input`. Throws Error as analyseIr does. LLVM's
/// readers can crash on corrupt bytes: pass only input that analyseIr has survived.
LoadedModule loadModule(const IrInput &input, llvm::LLVMContext &context);

} // namespace kernlens
