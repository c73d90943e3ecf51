// Rewrites one function for the simulator. Afterwards it has no access of its own to any memory but
// the Program's registers and constants, and calls nothing but hooks and mathematics.
#pragma once

#include "Device/Simulator/Hooks.h"
#include "Steps.h"
#include "Taints.h"

#include <bit>

namespace kernlens::sim {

class Translator {
public:
  Translator(llvm::Function &function, Program &program);
  void run(bool isEntry);

private:
  using Value = llvm::Value;

  // Translator.cpp
  /// Whether the instruction has been replaced, and is to be erased.
  bool translate(llvm::Instruction &instruction);
  void translateLoad(llvm::LoadInst &load);
  void translateStore(llvm::StoreInst &store);
  void makeDefined(llvm::Instruction &instruction);
  void chargeLoops();

  /// A new one, at the instruction that is being translated.
  Site &addSite();
  Value *word(const Site &site) { return builder.getInt64(std::bit_cast<Word>(&site)); }
  Value *word(Word value) { return builder.getInt64(value); }
  Value *word(Value *value) { return toWord(builder, value); }
  /// A pointer as the hooks take it. Its taint counts as used.
  Value *address(Value *pointer);
  Value *hostPointer(const void *pointer);
  /// The bytes that a load reads, if they are those of a parameter or a constant.
  const char *constantBytes(const llvm::LoadInst &load) const;
  void use(Value *value);
  void replace(llvm::Instruction &instruction, Value *result, Value *taint = nullptr);
  /// The launch is skipped if it comes here, because "it ...".
  void refuse(llvm::Instruction &instruction, const llvm::Twine &reason);

  template <typename Result, typename... Parameters, typename... Arguments>
  Value *call(Result (*hook)(Parameters...), Arguments &&...arguments) {
    static_assert(sizeof...(Parameters) == sizeof...(Arguments));
    llvm::Type *one = builder.getInt64Ty(), *result = builder.getVoidTy();
    if constexpr (!std::is_void_v<Result>)
      result = std::is_class_v<Result> ? llvm::StructType::get(one, one) : one;
    const llvm::SmallVector<llvm::Type *> types(sizeof...(Parameters), one);
    return builder.CreateCall(llvm::FunctionType::get(result, types, false),
                              hostPointer(reinterpret_cast<const void *>(hook)),
                              {word(std::forward<Arguments>(arguments))...});
  }

  // Calls.cpp
  bool translateCall(llvm::CallInst &call);
  bool translateIntrinsic(llvm::CallInst &call);
  /// False if it is not known.
  bool translateExternal(llvm::CallInst &call, llvm::StringRef name);
  bool translateNvvm(llvm::CallInst &call, llvm::StringRef name);
  bool translateWarpOperation(llvm::CallInst &call, const PtxOperation &operation);
  void translateShuffle(llvm::CallInst &call, const PtxOperation &operation);
  void translateBarrier(llvm::CallInst &call, const PtxOperation &operation);
  bool translateLanes(llvm::CallInst &call, llvm::StringRef operation);
  Value *specialRegister(llvm::StringRef name);
  Site &collective(Collective kind);
  /// One of the two that a collective operation gives.
  Value *outcome(std::size_t index);

  // Faults.cpp
  /// An index, counted from 1, and the extent of its dimension.
  using Dimension = std::pair<Value *, Value *>;
  void translateIndices(llvm::CallInst &marker);
  void translateThrow(llvm::CallInst &thrower);
  /// False if it is not known how `condition`, which is `expected` within bounds, tests indices.
  bool addDimensions(Value *condition, bool expected, std::vector<Dimension> &dimensions);
  /// The address of a parameter that the value is computed from, or 0.
  Word parameterBehind(const Value *value, int depth) const;
  /// The throw that always follows the instruction, or null.
  static llvm::CallInst *throwAfter(llvm::Instruction &instruction);

  llvm::Function &function;
  Program &program;
  const llvm::DataLayout &layout;
  llvm::IRBuilder<> builder;
  Taints taints;
  /// Whether the next barrier orders shared memory, and buffers.
  std::pair<bool, bool> nextOrder{true, true};
  /// The address of each value that is read straight from a parameter.
  llvm::DenseMap<const Value *, Word> parameterAddresses;
};

} // namespace kernlens::sim
