#include "Compiler.h"

#include "Device/Ptx/Steps.h"
#include "IR/Input/Traces.h"
#include "IR/Lower/Execution.h"
#include "Steps.h"
#include "kernlens/Input/Names.h"
#include "kernlens/Input/Reader.h"
#include "kernlens/Support/Error.h"

#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/TargetSelect.h>

namespace kernlens::sim {
namespace {

using namespace llvm;

/// The device that kernels are judged for.
constexpr int capability = 80;
/// Unoptimised code keeps each value in a slot of its own.
constexpr std::size_t stackBytesPerInstruction = 16, leastStackBytes = std::size_t{64} << 10;

template <typename T>
T checked(Expected<T> result) {
  if (!result)
    throw Error("LLVM cannot compile it for this machine: " + toString(result.takeError()));
  return std::move(*result);
}

void check(llvm::Error error) {
  if (error)
    checked<int>(std::move(error));
}

/// No pass here removes an access that is used, or adds one.
Function &flatten(LoadedModule &loaded, Program &program) {
  Module &module = *loaded.module;
  useHostMathematics(module);
  linkLibdevice(module);
  answerReflection(module, capability);
  Function &entry = addEntry(*loaded.kernels.front(), program);
  markForInlining(module, entry);
  replaceInlinePtx(module);
  replaceArithmeticIntrinsics(module);
  optimise(module, "always-inline,globaldce,function(sroa,adce)");
  describeRecordedThrows(module);
  program.locking = lockingIn(module);
  for (Function &function : module)
    simplifyAccesses(function);
  optimise(module, "function(instsimplify,simplifycfg,adce),globaldce");
  return entry;
}

} // namespace

struct Compiler::Jit {
  std::unique_ptr<orc::LLJIT> engine;
  std::size_t compiled = 0;
};

Compiler::Compiler() : jit(std::make_unique<Jit>()) {
  [[maybe_unused]] static const bool failed =
      InitializeNativeTarget() || InitializeNativeTargetAsmPrinter();
  orc::JITTargetMachineBuilder machine = checked(orc::JITTargetMachineBuilder::detectHost());
  // Most launches take less time than compiling them, and the hooks take most of the rest.
  machine.setCodeGenOptLevel(CodeGenOptLevel::None);
  machine.getOptions().TrapUnreachable = true;
  jit->engine = checked(orc::LLJITBuilder()
                            .setJITTargetMachineBuilder(std::move(machine))
                            .setPlatformSetUp(orc::setUpInactivePlatform)
                            .create());
  orc::LLJIT &engine = *jit->engine;
  engine.getMainJITDylib().addToLinkOrder(*engine.getProcessSymbolsJITDylib());
  // A failed lookup says what went wrong.
  engine.getExecutionSession().setErrorReporter(consumeError);
  orc::SymbolMap symbols;
  for (const auto &[name, address] : hostSymbols())
    symbols[engine.mangleAndIntern(name)] = {orc::ExecutorAddr::fromPtr(address),
                                             JITSymbolFlags::Exported};
  check(engine.getMainJITDylib().define(orc::absoluteSymbols(std::move(symbols))));
}

Compiler::~Compiler() = default;

std::unique_ptr<Program> Compiler::compile(const IrInput &input) {
  auto owned = std::make_unique<LLVMContext>();
  LLVMContext &context = *owned;
  const auto shared = std::make_shared<orc::ThreadSafeContext>(std::move(owned));
  const ErrorCollector errors(context);
  LoadedModule loaded = loadForExecution(input, context);
  Module &module = *loaded.module;
  // The built-in runtime writes every vendor's kernels with NVIDIA's intrinsics.
  if (loaded.target != Target::Ptx && targetOf(module) != Target::Ptx)
    throw Error("it is not code for an NVIDIA GPU");
  if (!module.ifunc_empty())
    throw Error("it has a function that is chosen at load time");

  auto program = std::make_unique<Program>();
  program->owner = shared;
  program->trace = [kernel = definitionFrame(*loaded.kernels.front())](const Site &site) {
    return site.location ? inlinedFrames(*site.location) : std::vector{kernel};
  };
  Function &entry = flatten(loaded, *program);
  placeVariables(module, *program, loaded.julia, loaded.target == Target::Gcn);
  for (Function &function : module)
    if (!function.isDeclaration())
      translate(function, *program, &function == &entry);
  program->stackBytes = leastStackBytes + (stackBytesPerInstruction * module.getInstructionCount());

  orc::LLJIT &engine = *jit->engine;
  StripDebugInfo(module);
  module.setModuleInlineAsm("");
  while (!module.named_metadata_empty())
    module.named_metadata_begin()->eraseFromParent();
  module.setTargetTriple(engine.getTargetTriple());
  module.setDataLayout(engine.getDataLayout());
  entry.setName("kernlens.entry." + Twine(jit->compiled++));
  const std::string name = entry.getName().str();
  check(engine.addIRModule({std::move(loaded.module), *shared}));
  program->entry = checked(engine.lookup(name)).toPtr<void()>();
  errors.check("compile it for this machine");
  return program;
}

} // namespace kernlens::sim
