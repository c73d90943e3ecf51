#include "Vocabulary.h"

#include "Core/Support/Vendors.h"
#include "Core/Support/Words.h"
#include "kernlens/Support/Text.h"

#include <llvm/ADT/StringRef.h>

namespace kernlens::vocabulary {

std::string_view runtimeName(std::string_view symbol) {
  llvm::StringRef name = symbol;
  return name.consume_front("ijl_") || name.consume_front("jl_") ? name : "";
}

std::string_view stubbedFunction(std::string_view symbol) {
  llvm::StringRef name = symbol;
  name.consume_back("_got");
  return name.consume_front("jlplt_") ? name.rsplit('_').first : "";
}

bool allocatesArray(std::string_view symbol) {
  const std::string_view name = runtimeName(symbol);
  return isListed(name, "alloc_array… array_grow… new_array array_copy reshape_array") ||
         contains(name, "genericmemory");
}

bool handlesExceptions(std::string_view symbol) {
  return isListed(symbol, "julia.except_enter __sigsetjmp sigsetjmp") ||
         isListed(runtimeName(symbol),
                  "enter_handler excstack_state restore_excstack pop_handler…");
}

bool writesOutput(std::string_view function) {
  return isListed(function, "print println printstyled show display dump write flush");
}

bool makesString(std::string_view function) {
  return isListed(function, "string repr sprint print_to_string format join lpad rpad IOBuffer "
                            "_assert_tostring");
}

bool isDeviceApi(std::string_view name) {
  return isListed(name, "CUDA threadIdx blockIdx blockDim gridDim warpsize laneid sync_threads "
                        "sync_warp CuStaticSharedArray CuDynamicSharedArray shfl_sync "
                        "shfl_up_sync shfl_down_sync shfl_xor_sync threadfence i32");
}

bool isHostArray(std::string_view type) {
  return isListed(type, "Array Vector Matrix BitArray BitVector BitMatrix Memory GenericMemory");
}

bool isGpuArray(std::string_view type) { return vendorOfArray(type) || type == "CLArray"; }

bool isContainer(std::string_view type) {
  return isHostArray(type) || isGpuArray(type) || isListed(type, "Dict IdDict Set");
}

bool isBigNumber(std::string_view type) { return isListed(type, "BigFloat BigInt"); }

bool isFloat(std::string_view type) { return isListed(type, "Float16 Float32 Float64"); }

bool isWideNumber(std::string_view type) { return isListed(type, "Float64 Int128 UInt128"); }

bool isKind(std::string_view type) { return isListed(type, "Type DataType UnionAll"); }

} // namespace kernlens::vocabulary
