#include "Steps.h"
#include "kernlens/Support/Error.h"
#include "kernlens/Support/Text.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/ReplaceConstant.h>

namespace kernlens::sim {
namespace {

using namespace llvm;

std::optional<std::uint64_t> constantAddress(const Value *pointer, const DataLayout &layout) {
  APInt offset(layout.getIndexTypeSizeInBits(pointer->getType()), 0);
  const Value *base = pointer->stripAndAccumulateConstantOffsets(layout, offset, true);
  const auto *cast = dyn_cast<Operator>(base);
  const auto *address = cast && cast->getOpcode() == Instruction::IntToPtr
                            ? dyn_cast<ConstantInt>(cast->getOperand(0))
                            : nullptr;
  if (!address)
    return std::nullopt;
  return address->getLimitedValue() + offset.getSExtValue();
}

void writeBits(std::string &bytes, std::uint64_t offset, const APInt &bits) {
  const unsigned count = divideCeil(bits.getBitWidth(), 8);
  bytes.resize(std::max<std::size_t>(bytes.size(), offset + count));
  StoreIntToMemory(bits, reinterpret_cast<std::uint8_t *>(bytes.data() + offset), count);
}

/// A pointer to a function stays null: nothing is called through one.
void write(std::string &bytes, std::uint64_t offset, const Constant *value,
           const DataLayout &layout) {
  if (value->isNullValue() || isa<UndefValue>(value))
    return;
  Type *type = value->getType();
  if (auto *record = dyn_cast<StructType>(type)) {
    for (const auto [index, field] : enumerate(layout.getStructLayout(record)->getMemberOffsets()))
      write(bytes, offset + field, value->getAggregateElement(index), layout);
  } else if (type->isArrayTy() || type->isVectorTy()) {
    for (unsigned index = 0; const Constant *element = value->getAggregateElement(index); ++index)
      write(bytes, offset + (index * layout.getTypeAllocSize(element->getType())), element, layout);
  } else if (type->isPointerTy()) {
    writeBits(bytes, offset,
              APInt(layout.getPointerTypeSizeInBits(type),
                    constantAddress(value, layout).value_or(0), false, true));
  } else if (const auto *real = dyn_cast<ConstantFP>(value)) {
    writeBits(bytes, offset, real->getValueAPF().bitcastToAPInt());
  } else if (const auto *integer = dyn_cast<ConstantInt>(ConstantFoldConstant(value, layout))) {
    writeBits(bytes, offset, integer->getValue());
  }
}

/// Adds the name and the layout of a variable of C++.
void describe(Variable &variable, const GlobalVariable &global) {
  const std::string name = demangle(global.getName());
  variable.name = StringRef(name).substr(name.rfind(':') + 1);
  Type *type = global.getValueType();
  for (; type->isArrayTy(); type = type->getArrayElementType())
    variable.dims.push_back(static_cast<std::int64_t>(type->getArrayNumElements()));
  variable.elementBytes = global.getDataLayout().getTypeAllocSize(type);
}

} // namespace

Constant *addressOf(const Variable &variable, Type *pointer) {
  return ConstantExpr::getIntToPtr(
      ConstantInt::get(Type::getInt64Ty(pointer->getContext()), variable.address), pointer);
}

void placeVariables(Module &module, Program &program, bool julia, bool zeroesShared) {
  const DataLayout &layout = module.getDataLayout();
  const SmallVector<Constant *> globals(make_pointer_range(module.globals()));
  // Their offsets must be computed with the GPU's layout.
  convertUsersOfConstantsToInstructions(globals);
  std::vector<std::pair<const GlobalVariable *, Variable *>> initialised;
  const Variable *dynamic = nullptr;
  std::uint64_t sharedCount = 0;
  for (GlobalVariable &global : module.globals()) {
    const bool shared = global.getAddressSpace() == sharedSpace;
    if (!shared && global.isDeclaration())
      throw Error("it uses " + ticked(global.getName()) + ", which it does not define");
    const std::uint64_t size = layout.getTypeAllocSize(global.getValueType());
    const bool isDynamic = shared && (global.isDeclaration() || size == 0);
    if (isDynamic && dynamic) {
      global.replaceAllUsesWith(addressOf(*dynamic, global.getType()));
      continue;
    }
    if (size > variableSpacing / 2)
      throw Error("its variable " + ticked(global.getName()) + " is larger than a GPU's memory");
    Variable &variable = program.variables.emplace_back(Variable{
        .space = isDynamic ? Space::DynamicShared
                 : shared  ? Space::Shared
                           : Space::Variable,
        .address = shared ? sharedBase + (++sharedCount * sharedSpacing)
                          : variableBase + (program.variables.size() * variableSpacing),
        .size = size,
        .constant = !shared && global.isConstant(),
        .zeroed = shared && !isDynamic && zeroesShared && global.getInitializer()->isNullValue()});
    if (!julia)
      describe(variable, global);
    if (isDynamic)
      dynamic = &variable;
    if (!shared)
      initialised.emplace_back(&global, &variable);
    global.replaceAllUsesWith(addressOf(variable, global.getType()));
  }
  for (const auto &[global, variable] : initialised)
    write(variable->bytes, 0, global->getInitializer(), layout);
  while (!module.global_empty())
    module.global_begin()->eraseFromParent();
}

std::pair<const Variable *, std::uint64_t> variableAt(const Value *pointer, const Program &program,
                                                      const DataLayout &layout) {
  if (const auto address =
          pointer->getType()->isPointerTy() ? constantAddress(pointer, layout) : std::nullopt)
    for (const Variable &variable : program.variables)
      if (*address - variable.address < variable.size)
        return {&variable, *address - variable.address};
  return {};
}

} // namespace kernlens::sim
