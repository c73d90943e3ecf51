// Gives the values of lowered IR their Julia-level types, and tells where each unknown type began.
//
// Lowered IR has only untyped pointers, so the analysis follows objects from where they are made:
// through phis, memory, the frames of generic calls, parameters and returns. It does not tell one
// call of a function from another, and does not follow branches on an unknown value.
#pragma once

#include "kernlens/Model/IrEvidence.h"
#include "kernlens/Model/IrTypes.h"

#include <memory>
#include <span>

namespace llvm {
class Function;
class Value;
} // namespace llvm

namespace kernlens {

struct InferredType {
  std::string name;
  Stability stability = Stability::Concrete;
};

class TypeInference {
public:
  /// `functions` are definitions, and include all that they call. The facts must outlive this.
  TypeInference(std::span<const llvm::Function *const> functions, const IrFacts &facts);
  ~TypeInference();

  /// Where the type was lost that `value` has or, for a call into the runtime, consumes. That may
  /// be `value` itself. Of several, it is the first in the program. Null if no type was lost.
  const llvm::Value *originOf(const llvm::Value &value) const;
  /// Orders the values of one origin by their distance from it.
  unsigned rankOf(const llvm::Value &value) const;

  InferredType typeOf(const llvm::Value &value) const;
  InferredType returnTypeOf(const llvm::Function &function) const;

private:
  struct Solution;
  std::unique_ptr<Solution> solution;
};

/// Every value of `functions` with its type, in that order.
std::vector<TypedFunction> listTypes(std::span<const llvm::Function *const> functions,
                                     const IrFacts &facts);

} // namespace kernlens
