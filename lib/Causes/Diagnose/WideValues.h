// Where the Float64 values and 128-bit integers of a kernel first arise, on a GPU that has none.
#pragma once

#include "Site.h"

namespace kernlens {

/// Gathers origins, and makes one fault of those that share a line.
class WideValues {
public:
  explicit WideValues(const Investigation &kernel) : kernel(kernel) {}

  /// Adds the origins of what the symptom at `site` computes with. Returns the key of the first's
  /// fault.
  std::string addUse(const Site &site);
  /// Adds those of the kernel's result.
  void addResult();
  std::vector<Fault> take() && { return std::move(faults); }

private:
  std::string add(const Site &origin, std::string_view type);

  const Investigation &kernel;
  std::vector<Fault> faults;
};

/// The fault of making a device array whose elements, of type `element`, are such values.
Fault wideArray(const Investigation &kernel, const JuliaType &element);

} // namespace kernlens
