// Any other argument that is not plain data.
#include "Rules.h"

namespace kernlens::rules {

Verdict nonisbitsArgument(const BadArgument &argument) {
  const ArgumentPart &part = argument.part();
  const bool mutableStruct = part.kind == ArgumentPart::Kind::Mutable && part.user;
  const std::string what = mutableStruct ? "a " + ticked(part.type.name) + ", a mutable struct"
                                         : "a " + ticked(part.type.text);
  const ArgumentPart *holder = argument.holder();
  const std::string inside = holder && holder->user && holder->kind == ArgumentPart::Kind::Struct
                                 ? " in " + ticked(holder->type.name)
                                 : "";
  Fault fault =
      argument.fault("nonisbits-argument", argument.describe() + inside + " is " + what +
                                               ", and only plain data can be copied to the GPU");
  if (mutableStruct) {
    fault.key = "nonisbits-argument:" + part.type.name;
    fault.remedies = {remedy::MakeImmutable{part.type.name}};
    fault.advice =
        "make " + ticked(part.type.name) + " an immutable `struct`, or pass its fields one by one";
  } else if (isOneOf(part.type.name, {"String", "Symbol"})) {
    fault.advice = "decide on the host, and pass a Bool, an enum or a `Val` instead";
  } else {
    fault.advice = "pass the numbers and CuArrays that the kernel needs from it instead";
  }
  return fault;
}

} // namespace kernlens::rules
