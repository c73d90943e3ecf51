// Keeps what goes wrong in a launch: each race and each use of unwritten memory once for its source
// lines, and of the faults that end a thread only the first.
#pragma once

#include "Memory.h"

#include <map>

namespace kernlens::sim {

/// An Actor, in a form that costs nothing to make.
struct Deed {
  const Site *site;
  std::uint64_t block;
  std::uint32_t thread;
  /// 0 if it is not an access.
  Word address = 0;
};

inline Deed deedOf(const Thread &thread, const Site *site, Word address = 0) {
  return {site, thread.block->serial, thread.rank, address};
}

/// The position of the block with that serial number.
Coordinates blockAt(const SimulatedLaunch &launch, std::uint64_t serial);

class Incidents {
public:
  Incidents(const Program &program, const SimulatedLaunch &launch, const Memory &memory)
      : program(program), launch(launch), memory(memory) {}

  Actor actorOf(const Deed &deed) const;
  /// Whether the two are the same call in the source, however it was inlined.
  bool isSameCall(const Site &first, const Site &second);

  void add(Incident incident);
  void race(const Deed &earlier, const Deed &later, bool sameValue);
  /// The taint of a value that a load finds unwritten.
  Taint unwritten(const Deed &load);
  void use(Taint taint, const Deed &user);

  /// A thread has ended in a fault, or has passed a barrier wrongly.
  bool faulted() const { return hasFault; }
  bool tolerates() const { return hasWarning; }
  std::vector<Incident> take();

  /// The last barrier that was passed without ordering anything.
  const Site *weakBarrier = nullptr;

private:
  using Line = std::pair<std::string, int>;

  /// The innermost line that is the user's, or else the innermost.
  Line lineOf(const Site &site) const;
  bool areTwins(const Deed &first, const Deed &second) const;

  const Program &program;
  const SimulatedLaunch &launch;
  const Memory &memory;
  std::deque<Incident> found;
  bool hasFault = false, hasWarning = false;
  std::map<std::pair<const Site *, const Site *>, Incident *> racesBySites;
  std::map<std::pair<Line, Line>, Incident *> racesByLines;
  std::map<std::pair<const Site *, const Site *>, bool> sameCalls;
  /// What taints name, and each site's last.
  std::vector<Deed> loads;
  std::unordered_map<const Site *, std::size_t> lastLoads;
  std::set<const Site *> usedLoads;
  std::set<Line> usedLines;
};

} // namespace kernlens::sim
