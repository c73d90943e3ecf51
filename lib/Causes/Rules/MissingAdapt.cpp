// A struct holds a CuArray, and no Adapt rule converts it for the device.
#include "Core/Support/Format.h"
#include "Matchers.h"

namespace kernlens::rules {
namespace {

using namespace explain;

constexpr RuleId self = RuleId::MissingAdapt;

Match missingAdapt(const BadArgument &argument) {
  // A field that is declared as a CuArray can never hold the converted array.
  if (!vocabulary::isGpuArray(argument.part().type.known()))
    return std::nullopt;
  std::vector<const ArgumentPart *> structs, unadapted;
  for (const ArgumentPart *link : argument.chain)
    if (link->kind == ArgumentPart::Kind::Struct && link->user)
      (link->adapted ? structs : unadapted).push_back(link);
  if (structs.empty() && unadapted.empty())
    return std::nullopt;

  std::vector<std::string> names;
  names.reserve(unadapted.size());
  for (const ArgumentPart *type : unadapted)
    names.push_back(ticked(type->type.name));
  const std::string owner = (unadapted.empty() ? structs : unadapted).back()->type.name;
  const std::string problem =
      unadapted.empty() ? "the Adapt rule of " + ticked(owner) + " leaves it out"
                        : listed(names) + (names.size() == 1 ? " has" : " have") + " no Adapt rule";
  std::string subject = argument.name();
  if (subject.empty())
    subject = unadapted.empty() ? owner : unadapted.front()->type.name;
  Fault fault =
      argument.faultNamingIt(self, subject, " is still a CuArray on the GPU, because " + problem);
  fault.key = keyOf(self, owner);
  for (const ArgumentPart *type : unadapted)
    suggest(fault, remedy::AddAdaptRule{type->type.name});
  fault.advice = "give the array's field a type parameter, and add " +
                 ticked("Adapt.@adapt_structure " + owner);
  return fault;
}

LogMatch loggedField(const LoggedField &field) {
  if (!vocabulary::isGpuArray(plainName(field.type)))
    return std::nullopt;
  return Reading{self, field.subject(plainName(field.type)),
                 formatted("{} is a {} that was not converted for the device", field.words,
                           cited(plainName(field.type))),
                 formatted("give {} a type parameter for it, and add `Adapt.@adapt_structure`",
                           field.owner.empty() ? "its struct" : cited(plainName(field.owner)))};
}

} // namespace

template <>
Matchers matchersOf<self>() {
  return {.argument = missingAdapt, .loggedField = loggedField};
}

} // namespace kernlens::rules
