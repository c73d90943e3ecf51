// The steps of compiling for the simulator, in the order in which Compiler.cpp takes them.
#pragma once

#include "Device/Simulator/Program.h"

#include <llvm/IR/IRBuilder.h>

namespace kernlens::sim {

constexpr unsigned sharedSpace = 3;

// Mathematics.cpp

/// Sends the commonest functions of libdevice to the C library, which spares compiling them.
void useHostMathematics(llvm::Module &module);
/// Whether compiled code may call it as it is: it is of the host, and takes nothing but floats.
bool isHostMathematics(const llvm::Function &function);
/// The functions that compiled code may need and that no shared library has.
std::vector<std::pair<const char *, void *>> hostSymbols();

/// An instruction of PTX, or the NVVM intrinsic for one: "fma", with "rn" and "f32".
struct PtxOperation {
  explicit PtxOperation(llvm::StringRef text);
  bool has(llvm::StringRef modifier) const { return llvm::is_contained(modifiers, modifier); }
  bool isSigned() const;

  llvm::StringRef name;
  llvm::SmallVector<llvm::StringRef> modifiers;
};

/// Plain IR for an operation that only computes; null if it is not known.
llvm::Value *emitArithmetic(llvm::IRBuilderBase &builder, const PtxOperation &operation,
                            llvm::ArrayRef<llvm::Value *> operands, llvm::Type *result);
void replaceArithmeticIntrinsics(llvm::Module &module);

// InlinePtx.cpp

/// Replaces inline PTX by IR, where all of its instructions are known.
void replaceInlinePtx(llvm::Module &module);

// Flatten.cpp

/// Adds a function without parameters that calls `kernel`, and the parameters to `program`.
llvm::Function &addEntry(llvm::Function &kernel, Program &program);
/// Has functions inlined as far as is affordable, so that each access has its whole trace.
void markForInlining(llvm::Module &module, const llvm::Function &entry);

// ExceptionRecord.cpp

/// Turns what a kernel writes to its exception record into a description of the throw that follows.
void describeRecordedThrows(llvm::Module &module);

// Accesses.cpp

/// Leaves only copies, and loads and stores of 1, 2, 4 or 8 bytes. An atomic update becomes both.
void simplifyAccesses(llvm::Function &function);
bool isUpdateRead(const llvm::LoadInst &load);
/// See Site::observes.
bool observes(const llvm::StoreInst &store);
RaceFacts::Locking lockingIn(const llvm::Module &module);

// Variables.cpp

/// Replaces the module's variables by addresses, and adds them to `program`. `zeroesShared`: the
/// target honours a zero initialiser of shared memory.
void placeVariables(llvm::Module &module, Program &program, bool julia, bool zeroesShared);
llvm::Constant *addressOf(const Variable &variable, llvm::Type *pointer);
/// The variable that a pointer is known to point into, and the offset; null if there is none.
std::pair<const Variable *, std::uint64_t>
variableAt(const llvm::Value *pointer, const Program &program, const llvm::DataLayout &layout);

// Translator.cpp

/// Turns whatever touches memory or other threads into a call of a hook.
void translate(llvm::Function &function, Program &program, bool isEntry);

/// The bits of a value of at most 64, and the reverse.
llvm::Value *toWord(llvm::IRBuilderBase &builder, llvm::Value *value);
llvm::Value *fromWord(llvm::IRBuilderBase &builder, llvm::Value *word, llvm::Type *type);

} // namespace kernlens::sim
