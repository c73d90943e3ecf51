// The probe judges a signature by its Julia types. Bare IR has only sizes and a mangled name.
#include "Sites.h"

#include "kernlens/Input/Names.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Function.h>

#include <format>

namespace kernlens::check {
namespace {

using namespace llvm;

/// The limit rose with compute capability 7.0 and PTX 8.1.
std::uint64_t parameterLimit(StringRef arch) {
  unsigned capability = 0;
  const bool old = !arch.drop_until(isDigit).consumeInteger(10, capability) && capability < 70;
  return old ? 4096 : 32764;
}

std::uint64_t parameterBytes(const Function &kernel) {
  const DataLayout &layout = kernel.getDataLayout();
  std::uint64_t bytes = 0;
  for (const Argument &argument : kernel.args()) {
    Type *type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
    if (type->isSized())
      bytes = alignTo(bytes, layout.getABITypeAlign(type)) +
              layout.getTypeAllocSize(type).getKnownMinValue();
  }
  return bytes;
}

/// The part of `type` that is certainly not plain data, or empty. A mangled name does not give a
/// struct's fields, so this looks only into wrappers that are known to hold their parameters.
std::string referenceWithin(StringRef type, int depth = 0) {
  constexpr int deepest = 32;
  const auto [name, parameters] = type.split('{');
  if (is_contained<StringRef>({"Array", "CuArray", "GenericMemory", "BitArray", "Dict", "RefValue"},
                              name) &&
      !parameters.empty())
    return type.str();
  if (depth < deepest && !parameters.empty() &&
      is_contained<StringRef>({"Tuple", "NamedTuple", "Broadcasted", "Extruded", "SubArray",
                               "ReshapedArray", "Adjoint", "Transpose"},
                              name))
    for (const std::string &parameter : splitTypeList(parameters.drop_back()))
      if (std::string found = referenceWithin(parameter, depth + 1); !found.empty())
        return found;
  return {};
}

} // namespace

std::vector<Symptom> checkSignature(const LoadedModule &loaded, const Function &kernel,
                                    std::string_view arch) {
  std::vector<Symptom> symptoms;
  const auto add = [&](SymptomKind kind, std::string reason, std::string subject) {
    symptoms.push_back({kind, std::move(reason), std::move(subject), {definitionFrame(kernel)}});
  };
  // Metal's graphics functions return values.
  if (!kernel.getReturnType()->isVoidTy() && (loaded.julia || loaded.target != Target::Metal)) {
    std::string type;
    raw_string_ostream(type) << *kernel.getReturnType();
    add(SymptomKind::ReturnsValue, "kernel returns a value", type);
  }
  if (const std::uint64_t bytes = parameterBytes(kernel), limit = parameterLimit(arch);
      loaded.target == Target::Ptx && bytes > limit)
    add(SymptomKind::InvalidArgument,
        std::format("parameters of {} bytes, where {} allows {}", bytes, arch, limit), "");
  if (loaded.julia)
    for (const std::string &parameter : kernelName(kernel, true).parameters)
      if (std::string type = referenceWithin(parameter); !type.empty())
        add(SymptomKind::InvalidArgument, "passing non-bitstype argument", std::move(type));
  return symptoms;
}

} // namespace kernlens::check
