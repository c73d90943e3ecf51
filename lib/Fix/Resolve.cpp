#include "kernlens/Fix/Resolve.h"

namespace kernlens {

Diagnostic resolve(Finding finding, Workspace &) {
  if (!finding.advice.empty())
    finding.diagnostic.fixes.push_back({std::move(finding.advice)});
  return std::move(finding.diagnostic);
}

} // namespace kernlens
