// From LLVM IR to PTX in two steps, which can happen on different machines.
#pragma once

#include "kernlens/Bundle/KernelCode.h"
#include "kernlens/Input/IrInput.h"

namespace kernlens {

/// Makes self-contained bitcode of each kernel of `input`, in analyseIr's order. That must have
/// survived the input. Throws Error if the IR is not for NVIDIA GPUs.
std::vector<KernelCode> prepareKernels(const IrInput &input);

/// Throws Error unless LLVM knows this architecture, such as "sm_90".
void checkArchitecture(const std::string &arch);

/// The newest architecture that LLVM knows and a device of this capability, such as 90, runs.
std::string architectureFor(int capability);

/// Optimises bitcode from prepareKernels and compiles it, or returns a kernel's PTX as it is.
/// `driverVersion`, as in DriverInfo, limits the version of PTX; 0 is any recent driver.
/// Floating-point operations are fused only where the IR allows it. Throws Error, but LLVM may
/// also end the process: call it in a child.
std::string generatePtx(const KernelCode &kernel, const std::string &arch, int driverVersion = 0);

} // namespace kernlens
