// The `warntype` command.
#pragma once

#include "kernlens/Report/Json.h"
#include "kernlens/Report/Style.h"
#include "kernlens/Warntype/Collector.h"

namespace kernlens {

struct TypeReport {
  /// What `check` says about the same input.
  Report report;
  std::vector<KernelListing> kernels;
};

/// Takes any input that checkInput takes. Throws Error if standard input cannot be read.
TypeReport inferTypes(const std::string &path, CheckOptions check, const ListingOptions &options);

/// `all` shows the bodies of library functions, which are otherwise folded to a line.
std::string listingText(const KernelListing &kernel, Sources &sources, Painter paint, bool all);

/// The report's JSON, with the listings as "types".
OrderedJson toJson(const TypeReport &types);

} // namespace kernlens
