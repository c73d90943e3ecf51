// A struct's field has no concrete type. All such fields of one struct are one fault.
#include "Core/Support/Format.h"
#include "Matchers.h"

namespace kernlens::rules {
namespace {

using namespace explain;

constexpr RuleId self = RuleId::AbstractField;

std::string declaredAs(const JuliaType &type) {
  return type.known() == "Any" ? "has no declared type"
                               : "has the abstract type " + ticked(type.text);
}

void advise(Fault &fault, const std::string &owner, const std::string &field) {
  fault.key = keyOf(self, owner);
  suggest(fault, remedy::TypeField{owner, field});
  fault.advice = "give " + ticked(field) + " a concrete type, or a type parameter: " +
                 ticked("struct " + owner + "{T}; " + field + "::T");
}

Match abstractField(const Site &site) {
  const std::optional<FieldAccess> &field = site.last().field;
  if (!field || !field->declared || field->declared->precision == Precision::Concrete ||
      (!field->user && site.inLibrary()) || site.kind != Site::Kind::Statement)
    return std::nullopt;
  // A CuArray can only have come from the host, inside an argument that lacks an Adapt rule.
  if (vocabulary::isGpuArray(field->declared->known()))
    return std::nullopt;
  Fault fault =
      site.fault(self, field->name,
                 "the field " + ticked(field->name) + " of " + ticked(field->owner) + " " +
                     declaredAs(*field->declared) + ", so its value's type is unknown on the GPU",
                 {Anchor::Kind::Field, field->name});
  fault.diagnostic.label = "::" + field->declared->text;
  advise(fault, field->owner, field->name);
  return fault;
}

Match abstractFieldArgument(const BadArgument &argument) {
  const auto isAbstract = [](const ArgumentPart &part) {
    return part.kind == ArgumentPart::Kind::Abstract || part.kind == ArgumentPart::Kind::TypeValue;
  };
  const ArgumentPart *owner = argument.holder();
  if (!isAbstract(argument.part()) || !owner || owner->kind != ArgumentPart::Kind::Struct)
    return std::nullopt;
  std::vector<std::string> fields;
  for (const ArgumentPart &part : owner->parts)
    if (isAbstract(part))
      fields.push_back(ticked(part.name));
  const std::string problem = fields.size() == 1
                                  ? "the field " + fields[0] + " of " + ticked(owner->type.name) +
                                        " " + declaredAs(argument.part().type)
                                  : "the fields " + listed(fields) + " of " +
                                        ticked(owner->type.name) + " have no concrete type";
  Fault fault = argument.fault(self, std::ranges::find_if(owner->parts, isAbstract)->name,
                               problem + ", so the struct cannot be copied to the GPU");
  advise(fault, owner->type.name, argument.part().name);
  // A parameter for the field's type would only be `DataType`.
  if (isListed(argument.part().type.known(), "DataType Type UnionAll")) {
    fault.remedies.clear();
    fault.advice = "keep the type as a parameter in place of the field, as in " +
                   ticked("struct " + owner->type.name + "{T}") +
                   ", and take it out with `where {T}`";
  }
  return fault;
}

std::optional<Loss> lostResult(const Statement &statement, const std::string & /*target*/) {
  const std::optional<FieldAccess> &field = statement.field;
  if (!field || field->name.empty() || !field->declared)
    return std::nullopt;
  return Loss{"the field " + ticked(field->name) + " is declared " + ticked(field->declared->text),
              statement.callee};
}

LogMatch loggedField(const LoggedField &field) {
  if (!isListed(plainName(field.type), "Abstract… Any Function Number Real Integer Signed"))
    return std::nullopt;
  return Reading{plainName(field.owner) == "RefValue" ? RuleId::InvalidArgument : self,
                 field.subject(field.type),
                 formatted("{} has the abstract type {}", field.words, cited(field.type)),
                 "give the field a concrete type, or a type parameter"};
}

} // namespace

template <>
Matchers matchersOf<self>() {
  return {.statement = abstractField,
          .argument = abstractFieldArgument,
          .lostResult = lostResult,
          .loggedField = loggedField};
}

} // namespace kernlens::rules
