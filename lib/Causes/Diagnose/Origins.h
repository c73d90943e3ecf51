// Follows a value backwards, through variables, arguments and returns, to where it went wrong.
#pragma once

#include "Site.h"

namespace kernlens {

/// What is wrong with the values that are followed.
enum class Trouble {
  /// The type is too wide to compile calls for.
  Abstract,
  /// The type is not concrete, if only a small union.
  Uncertain,
  /// The value lives on the heap. It is followed to the user's call that made it, not into that
  /// call.
  Heap,
  /// The value is or holds a Float64 or a 128-bit integer. It is followed as one on the heap is.
  Wide,
};

bool has(const JuliaType &type, Trouble trouble);

/// Where the troubled operands of the site's last statement come from, nearest first.
std::vector<Site> originsOfOperands(const Site &site, Trouble trouble);
/// The same for that statement's own value, which is troubled.
std::vector<Site> originsOfValue(const Site &site, Trouble trouble);
/// Whether the site's operands lost their types further back than the search goes.
bool originIsOutOfReach(const Site &site);

/// Where the trouble in the kernel's return value comes from.
std::vector<Site> originsOfResult(const Investigation &kernel, Trouble trouble);

/// Extends a path that ends in a call that always throws down to the statement that does.
Site descendToThrow(Site site);

/// The first statement at or beneath the site's last, through any calls, that passes `test`.
std::optional<Site> searchBeneath(const Site &site,
                                  const std::function<bool(const Statement &)> &test);

/// The same, over the whole kernel.
std::optional<Site> searchKernel(const Investigation &kernel,
                                 const std::function<bool(const Statement &)> &test);

} // namespace kernlens
