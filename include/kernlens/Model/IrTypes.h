// The Julia-level types that kernlens infers for the values of LLVM IR, as data.
#pragma once

#include "kernlens/Model/Diagnostic.h"

namespace kernlens {

enum class Stability {
  /// One type, held in registers or on the stack.
  Concrete,
  /// One of a few known types.
  Union,
  /// One known type, on the heap.
  Boxed,
  Any,
};

/// An argument or an instruction.
struct TypedValue {
  /// As in the IR: "%5"; empty for an instruction with no result.
  std::string name;
  /// The instruction as LLVM prints it, without name and metadata; empty for an argument.
  std::string text;
  /// "Float32", "Union{Float32, Int64}", "Any"; empty for an instruction with no result.
  std::string type;
  Stability stability = Stability::Concrete;
  /// The type is first lost here; other unknown types follow from such a value.
  bool origin = false;
  /// What a call calls, by its Julia name where that is known, also for a dynamic call.
  std::string callee;
  /// The callee's index in KernelTypes::functions, or -1.
  int calleeIndex = -1;
  /// The inlined frames within its function, innermost first; empty without debug information.
  std::vector<Frame> frames;
};

struct TypedBlock {
  std::string label;
  std::vector<TypedValue> instructions;
};

struct TypedFunction {
  /// Its name, file and first line; `type` is the return type.
  Frame definition;
  Stability returnStability = Stability::Concrete;
  std::vector<TypedValue> arguments;
  std::vector<TypedBlock> blocks;
};

struct KernelTypes {
  std::string name;
  std::string signature;
  /// The kernel, then every function that it reaches.
  std::vector<TypedFunction> functions;
};

} // namespace kernlens
