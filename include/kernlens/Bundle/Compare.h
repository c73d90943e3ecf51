// Comparing what a launch left in its buffers with the reference.
#pragma once

#include "kernlens/Bundle/Bundle.h"

namespace kernlens {

/// Two floats agree if they differ by at most `absolute + relative * |expected|`. With neither
/// given, each has a default for the type; with one given, the other is 0, as in Julia's
/// `isapprox`. NaN agrees with NaN. Integers must be equal.
struct Tolerance {
  std::optional<double> relative, absolute;
};

struct Mismatch {
  /// From 1 in a Julia array, and from 0 in a row-major one.
  std::vector<std::size_t> index;
  /// As in ".re"; empty for a whole element.
  std::string field;
  std::string actual, expected;
};

struct Comparison {
  std::string name, type;
  std::size_t elements = 0, mismatches = 0;
  /// The largest difference between two finite floats.
  double largestDifference = 0;
  std::vector<Mismatch> first;
};

/// One comparison for each array that has a reference, and one for the other bytes of a buffer if
/// they differ. `results` holds the contents of every buffer.
std::vector<Comparison> compareResults(const Bundle &bundle,
                                       const std::vector<std::string> &results,
                                       const Tolerance &tolerance);

} // namespace kernlens
