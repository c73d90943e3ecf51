// What the names of Julia, its runtime and its GPU packages mean, whether they are met in IR, in
// inference or in a log. Types are named without their modules and parameters.
#pragma once

#include <string_view>

namespace kernlens::vocabulary {

/// A function of the runtime without its prefix "jl_" or "ijl_"; empty for any other symbol.
std::string_view runtimeName(std::string_view symbol);
/// The C function behind the stub "jlplt_NAME_123" or its slot "jlplt_NAME_123_got"; otherwise
/// empty.
std::string_view stubbedFunction(std::string_view symbol);
bool allocatesArray(std::string_view symbol);
/// Whether code calls the symbol only to enter or leave a `try`.
bool handlesExceptions(std::string_view symbol);

bool writesOutput(std::string_view function);
bool makesString(std::string_view function);
/// Whether CUDA.jl exports the name for kernels.
bool isDeviceApi(std::string_view name);

bool isHostArray(std::string_view type);
/// An array that the host holds of a GPU's memory, before it is converted for a kernel.
bool isGpuArray(std::string_view type);
/// Whether making one needs the host's allocator.
bool isContainer(std::string_view type);
bool isBigNumber(std::string_view type);
bool isFloat(std::string_view type);
/// Whether some GPUs have no such number.
bool isWideNumber(std::string_view type);
/// Whether its values are types.
bool isKind(std::string_view type);

} // namespace kernlens::vocabulary
