// A CPU array reaches the kernel, directly or inside something else.
#include "Causes/Diagnose/ArrayUses.h"
#include "Causes/Explain/ArrayTypes.h"
#include "Core/Support/Format.h"
#include "Matchers.h"

namespace kernlens::rules {
namespace {

using namespace explain;

constexpr RuleId self = RuleId::HostArrayArgument;

StringRef elementOf(StringRef arrayType) {
  return plainName(after(arrayType, "{").split(',').first.rtrim('}'));
}

/// What to do with a CPU array of this type, if no GPU array can hold its elements; else empty.
std::string adviseOnElements(StringRef type) {
  const StringRef element = elementOf(type);
  if (namesHostArray(element) || namesGpuArray(element) || element == "SubArray")
    return "its elements are arrays, which no GPU array can hold: join them into one with `stack`, "
           "or pass a tuple of a few GPU arrays; to work on each as a whole, loop on the host";
  if (isListed(element, "Any Real Number AbstractFloat Integer String BigFloat BigInt Function"))
    return formatted("no GPU array can hold a {}: convert the elements to one plain type, as in "
                     "`CuArray(Float32.(x))`",
                     cited(element));
  return {};
}

Match hostArrayArgument(const BadArgument &argument) {
  const auto array = std::ranges::find_if(argument.chain, [](const ArgumentPart *part) {
    return part->kind == ArgumentPart::Kind::HostArray || part->type.known() == "BitArray";
  });
  if (array == argument.chain.end())
    return std::nullopt;
  Fault fault = argument.faultNamingIt(self, argument.name(),
                                       " is a CPU array (" + (*array)->type.text +
                                           "), which the GPU cannot read");
  // A broadcast gives its function the elements, and never the operand.
  const bool isOperand = array != argument.chain.begin() && array[-1]->type.is("Extruded");
  // A list of device arrays may become a tuple.
  const std::string type = (*array)->type.text, instead = adviseOnElements(type);
  const bool ofDeviceArrays = namesGpuArray(elementOf(type));
  if (const auto launch = argument.kernel->launch(); launch && (instead.empty() || ofDeviceArrays))
    suggest(fault, remedy::MoveToDevice{
                       *launch, argument.position(), argument.fields(),
                       isOperand || usesOfHostArrays(*argument.kernel, argument.index).onlyRead,
                       ofDeviceArrays});
  fault.advice = orElse(instead, "copy it to the device first, with `CuArray(…)`");
  const ArgumentPart *holder = argument.holder();
  if (holder && holder->user && holder->kind == ArgumentPart::Kind::Struct && !holder->adapted)
    fault.advice += ", and add " + ticked("Adapt.@adapt_structure " + holder->type.name);
  return fault;
}

LogMatch loggedField(const LoggedField &field) {
  if (!vocabulary::isHostArray(plainName(field.type)))
    return std::nullopt;
  return Reading{self, field.subject(field.type),
                 formatted("{} is a CPU array, a {}", field.words, cited(field.type)),
                 orElse(adviseOnElements(field.type),
                        "copy it to the GPU with `CuArray`, or make a small one a tuple")};
}

} // namespace

template <>
Matchers matchersOf<self>() {
  return {.argument = hostArrayArgument, .loggedField = loggedField};
}

} // namespace kernlens::rules
