// How Julia's code generator spells calls and host objects in IR. All stages share these readers.
#pragma once

#include "kernlens/Model/IrEvidence.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

namespace llvm {
class CallBase;
class Function;
class Instruction;
class Value;
} // namespace llvm

namespace kernlens {

/// `ptr (i64 size, ptr type)`, defined by lowering: a tagged object on the device heap.
constexpr llvm::StringRef allocateFunction = "kernlens_allocate";
/// `ptr (ptr object)`, defined by lowering: an object's type tag.
constexpr llvm::StringRef typeOfFunction = "kernlens_typeof";

/// The callee, through casts and aliases; null for an indirect call or inline assembly.
const llvm::Function *calledFunction(const llvm::CallBase &call);
/// Its name, or empty.
llvm::StringRef calleeName(const llvm::CallBase &call);

/// "throw" for "jl_throw" and "ijl_throw"; empty for a name outside Julia's runtime.
llvm::StringRef runtimeName(llvm::StringRef symbol);

/// The Julia type that a function such as `ijl_box_float32` puts on the heap, if GPUs have that
/// function; otherwise empty.
llvm::StringRef boxedType(llvm::StringRef symbol);

/// Whether it is the inverse of such a function.
bool isUnbox(llvm::StringRef symbol);

/// Whether this is one of the allocation or exception routines that the compiler links in.
bool isDeviceRuntime(const llvm::Function &function);

/// A call with the signature `(function, arguments, count)`, whose arguments are on the stack.
struct GenericCall {
  const llvm::Value *function = nullptr;
  /// For `invoke`, the method instance.
  const llvm::Value *instance = nullptr;
  /// It chooses or enters a method at run time, as opposed to a builtin or a compiled function.
  bool dynamic = false;
  /// Those whose stores were found.
  llvm::SmallVector<const llvm::Value *, 4> arguments;
};
std::optional<GenericCall> decodeGenericCall(const llvm::CallBase &call);

/// The number behind a constant pointer, through casts, aliases and constant offsets.
std::optional<std::uint64_t> literalAddress(const llvm::Value *pointer);

/// The literal address of host memory that a load, store, atomic operation or copy is based on.
std::optional<std::uint64_t> accessedHostAddress(const llvm::Instruction &access);

/// Julia's alias class of an access, such as "jtbaa_binding"; empty if it has none.
llvm::StringRef aliasClass(const llvm::Instruction &access);

/// Finds the facts' objects by address. The facts must outlive it.
class HostObjects {
public:
  explicit HostObjects(const IrFacts &facts);

  /// The object that `pointer` is the literal address of, or null.
  const HostObject *at(const llvm::Value *pointer) const;
  /// The object whose first few fields hold `address`, or null.
  const HostObject *holding(std::uint64_t address) const;
  /// The name of `at(pointer)`, or empty.
  std::string nameOf(const llvm::Value *pointer) const;
  /// The name of the function that a call dispatches on, or empty.
  std::string nameOf(const GenericCall &call) const;

private:
  std::map<std::uint64_t, const HostObject *> byAddress;
};

/// If `call` puts an object on the device heap, its type, or "" if that is not known.
std::optional<std::string> allocatedType(const llvm::CallBase &call, const HostObjects &objects);

} // namespace kernlens
