// The table of rules. An id never changes once it is published.
#pragma once

#include "kernlens/Model/Diagnostic.h"

#include <span>

namespace kernlens {

struct Rule {
  std::string_view id;
  Severity severity;
  std::string_view summary;
};

/// Each has a page, share/kernlens/rules/ID.md.
std::span<const Rule> allRules();

/// Null if there is no such rule.
const Rule *findRule(std::string_view id);

} // namespace kernlens
