#include "IR/Lower/Execution.h"
#include "Steps.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include <utility>

namespace kernlens::sim {
namespace {

using namespace llvm;

/// The variable from which an address was made. Julia 1.10 keeps addresses in integers.
GlobalVariable *variableBehind(Value *address) {
  while (auto *step = dyn_cast<Operator>(address)) {
    if (!Instruction::isCast(step->getOpcode()) && !isa<GEPOperator, AddOperator>(step))
      break;
    address = step->getOperand(0);
  }
  return dyn_cast<GlobalVariable>(address);
}

} // namespace

void describeRecordedThrows(Module &module) {
  const GlobalVariable *record = module.getNamedGlobal(exceptionRecord);
  if (!record)
    return;
  IRBuilder<> builder(module.getContext());
  const FunctionCallee describe = module.getOrInsertFunction(
      describeExceptionFunction, builder.getVoidTy(), builder.getPtrTy(), builder.getPtrTy());
  for (Function &function : module) {
    SmallVector<Value *, 2> texts;
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
      auto *store = dyn_cast<StoreInst>(&instruction);
      if (!store || variableBehind(store->getPointerOperand()) != record)
        continue;
      builder.SetInsertPoint(store);
      if (GlobalVariable *text = variableBehind(store->getValueOperand()))
        texts.push_back(builder.CreateAddrSpaceCast(text, builder.getPtrTy()));
      if (texts.size() == 2)
        builder.CreateCall(describe, std::exchange(texts, {}));
      store->eraseFromParent();
    }
  }
}

} // namespace kernlens::sim
