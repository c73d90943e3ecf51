#include "Fuzz.h"
#include "kernlens/Input/TypedCode.h"

void fuzz(std::string_view bytes) {
  for (const kernlens::TypedStatement &statement : kernlens::parseTypedCode(bytes))
    expect(statement.name.size() <= bytes.size());
}
