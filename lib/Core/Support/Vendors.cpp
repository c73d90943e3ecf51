#include "Vendors.h"

#include "Format.h"
#include "Words.h"
#include "kernlens/Support/Error.h"
#include "kernlens/Support/JuliaText.h"
#include "kernlens/Support/Text.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace kernlens {
namespace {

constexpr Vendor vendors[] = {
    {.name = "cuda",
     .package = "CUDA",
     .prefix = "Cu",
     .launcher = "@cuda",
     .compiler = "cufunction",
     .portableBackEnd = "CUDABackend",
     .narrowing = "cu",
     .print = "@cuprint",
     .println = "@cuprintln",
     .printf = "@cuprintf",
     .show = "@cushow",
     .thread = "threadIdx",
     .block = "blockIdx",
     .blockSize = "blockDim",
     .gridSize = "gridDim",
     .staticShared = "CuStaticSharedArray",
     .dynamicShared = "CuDynamicSharedArray",
     .barrier = "sync_threads",
     .fence = "threadfence"},
    {.name = "metal",
     .package = "Metal",
     .prefix = "Mtl",
     .launcher = "@metal",
     .compiler = "mtlfunction",
     .portableBackEnd = "MetalBackend",
     .narrowing = "mtl",
     .print = "@mtlprint",
     .println = "@mtlprintln",
     .printf = "@mtlprintf",
     .show = "@mtlshow",
     .thread = "thread_position_in_threadgroup",
     .block = "threadgroup_position_in_grid",
     .blockSize = "threads_per_threadgroup",
     .gridSize = "threadgroups_per_grid",
     .staticShared = "MtlThreadGroupArray",
     .barrier = "threadgroup_barrier",
     .sharedFlag = "Metal.MemoryFlagThreadGroup",
     .deviceFlag = "Metal.MemoryFlagDevice",
     .fence = "atomic_thread_fence"},
    {.name = "amdgpu",
     .package = "AMDGPU",
     .prefix = "ROC",
     .launcher = "@roc",
     .compiler = "hipfunction",
     .portableBackEnd = "ROCBackend",
     .narrowing = "roc",
     .printf = "@rocprintf",
     .thread = "workitemIdx",
     .block = "workgroupIdx",
     .blockSize = "workgroupDim",
     .gridSize = "gridGroupDim",
     .staticShared = "@ROCStaticLocalArray",
     .dynamicShared = "@ROCDynamicLocalArray",
     .barrier = "sync_workgroup"},
    {.name = "oneapi",
     .package = "oneAPI",
     .prefix = "one",
     .launcher = "@oneapi",
     .compiler = "zefunction",
     .portableBackEnd = "oneAPIBackend",
     .print = "oneAPI.@print",
     .println = "oneAPI.@println",
     .printf = "oneAPI.@printf",
     .show = "oneAPI.@show",
     .thread = "get_local_id",
     .block = "get_group_id",
     .blockSize = "get_local_size",
     .gridSize = "get_num_groups",
     .staticShared = "oneLocalArray",
     .barrier = "barrier",
     .sharedFlag = "oneAPI.LOCAL_MEM_FENCE",
     .deviceFlag = "oneAPI.GLOBAL_MEM_FENCE",
     .fence = "mem_fence"},
};

const Vendor *vendorOfType(llvm::StringRef type, llvm::StringRef infix) {
  for (const Vendor &vendor : vendors)
    if (llvm::StringRef shape = type; shape.consume_front(vendor.prefix) &&
                                      shape.consume_front(infix) &&
                                      among(shape, {"Array", "Arrays", "Vector", "Matrix"}))
      return &vendor;
  return nullptr;
}

std::string wordOf(const Vendor &vendor, std::string_view word) {
  if (vendorOfArray(word) == &nvidia() || vendorOfDeviceArray(word) == &nvidia())
    return formatted("{}{}", vendor.prefix, word.substr(nvidia().prefix.size()));
  if (among(word, {nvidia().print, nvidia().println, nvidia().show}) && vendor.show.empty())
    return std::string(vendor.printf);
  for (const Vendor::Word each :
       {&Vendor::package, &Vendor::launcher, &Vendor::print, &Vendor::println, &Vendor::show,
        &Vendor::thread, &Vendor::block, &Vendor::blockSize, &Vendor::gridSize,
        &Vendor::staticShared, &Vendor::dynamicShared, &Vendor::barrier, &Vendor::fence})
    if (word == nvidia().*each && !(vendor.*each).empty())
      return std::string(vendor.*each);
  return std::string(word);
}

} // namespace

std::string Vendor::barrierArguments() const {
  return sharedFlag.empty() ? "()" : formatted("({} | {})", sharedFlag, deviceFlag);
}

std::span<const Vendor> allVendors() { return vendors; }

const Vendor &nvidia() { return vendors[0]; }

const Vendor &vendorNamed(std::string_view name) {
  if (const Vendor *vendor = name.empty() ? &nvidia() : vendorWith(&Vendor::name, name))
    return *vendor;
  throw Error(ticked(name) + " is not a back end: they are cuda, metal, amdgpu and oneapi, or all");
}

const Vendor *vendorWith(Vendor::Word word, std::string_view text) {
  const Vendor *found = std::ranges::find(vendors, text, word);
  return text.empty() || found == std::end(vendors) ? nullptr : found;
}

const Vendor *vendorOfArray(std::string_view type) { return vendorOfType(type, ""); }

const Vendor *vendorOfDeviceArray(std::string_view type) { return vendorOfType(type, "Device"); }

std::string inWordsOf(const Vendor &vendor, std::string_view text, std::string_view kept) {
  if (&vendor == &nvidia())
    return std::string(text);
  std::string result;
  for (llvm::StringRef rest = text; !rest.empty();) {
    const std::size_t sigil = rest.starts_with("@") ? 1 : 0;
    const std::string_view word = rest.take_front(
        std::max<std::size_t>(sigil + rest.drop_front(sigil).take_while(isNameByte).size(), 1));
    rest = rest.drop_front(word.size());
    // A folder or a file may have one of these names.
    const bool inPath = result.ends_with('/') || rest.starts_with("/");
    result += word == kept || inPath ? std::string(word) : wordOf(vendor, word);
    if (word == nvidia().barrier && rest.consume_front("()"))
      result += vendor.barrierArguments();
  }
  return result;
}

} // namespace kernlens
