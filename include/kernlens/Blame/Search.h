// Finds which of many methods break a kernel, by trying it with some of them hidden. It knows
// neither Julia nor IR: a method is a number.
#pragma once

#include <functional>
#include <optional>
#include <vector>

namespace kernlens {

/// Methods by their index, counted from 0 in the order in which trials met them.
using MethodSet = std::vector<int>;

struct Trial {
  bool valid = false;
  /// How many candidates all trials so far have met. Hiding one can uncover others.
  int candidates = 0;
};

/// Judges the kernel with every candidate hidden but those given.
using TrialRunner = std::function<Trial(const MethodSet &visible)>;

struct Partition {
  /// The kernel is valid with all of these visible...
  MethodSet harmless;
  /// ...and invalid with any one of these as well.
  MethodSet culprits;
};

/// A minimal set of methods to hide, or nothing if the kernel is invalid with all of them hidden.
/// Where methods break it only together, the later ones are the culprits. With k culprits among n
/// candidates it takes about 2k log(n/k) trials.
std::optional<Partition> findCulprits(const TrialRunner &run);

/// A minimal set of the harmless methods with which `culprit` breaks the kernel; empty if it does
/// so alone.
MethodSet findAccomplices(const TrialRunner &run, int culprit, const MethodSet &harmless);

} // namespace kernlens
