#include "kernlens/Model/Diagnostic.h"

namespace kernlens {

std::string_view severityName(Severity severity) {
  return severity == Severity::Error ? "error" : severity == Severity::Warning ? "warning" : "note";
}

std::string_view symptomRule(SymptomKind kind) {
  switch (kind) {
  case SymptomKind::DynamicCall:
    return "dynamic-call";
  case SymptomKind::RuntimeCall:
    return "runtime-call";
  case SymptomKind::UnknownFunction:
  case SymptomKind::ExternalCall:
    return "unknown-function";
  case SymptomKind::LiteralPointer:
  case SymptomKind::HostAddress:
    return "literal-pointer";
  case SymptomKind::GlobalAccess:
    return "global-access";
  case SymptomKind::UnsupportedType:
    return "unsupported-type";
  case SymptomKind::InvalidArgument:
    return "invalid-argument";
  case SymptomKind::ReturnsValue:
    return "returns-value";
  case SymptomKind::StaticAssertion:
    break;
  }
  return "static-assertion";
}

} // namespace kernlens
