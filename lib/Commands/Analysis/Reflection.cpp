#include "Reflection.h"

#include "Core/Support/Format.h"
#include "Core/Targets/Targets.h"
#include "Device/Ptx/Isolated.h"
#include "kernlens/Check/IrAnalysis.h"
#include "kernlens/Ptx/Generate.h"

namespace kernlens {

std::string reflectedText(event::Reflect request, const CheckOptions &options) {
  const IrInput ir{.path = request.name,
                   .bytes = std::move(request.bitcode),
                   .facts = std::move(request.facts),
                   .stage = IrStage::Unlowered,
                   .target = factsOf(request.backend).target,
                   .arch = request.arch.empty() ? options.arch : request.arch,
                   .cancelled = options.cancelled};
  try {
    std::string lowered = std::move(loweredIr(ir).at(0).text);
    if (request.stage == "llvm")
      return lowered;
    if (request.stage == "native" && ir.target == Target::Ptx)
      return generatePtxIsolated(prepareKernels(ir).at(0), ir.path, ir.arch);
    return formatted("// kernlens makes no machine code of {} but PTX\n", request.name);
  } catch (const Error &error) {
    return formatted("// kernlens cannot compile {}: {}\n", request.name, error.what());
  }
}

} // namespace kernlens
