// Happens-before among the threads of a launch, after chapter 8 of the PTX manual.
//
// A fence and a later strong write release what came before into a channel, one for each address.
// Any strong read acquires, since NVIDIA's own "last block" pattern has no fence on that side.
// Nothing is copied along the way: the channels are searched only when two accesses conflict.
#pragma once

#include "Threads.h"

#include <map>
#include <span>

namespace kernlens::sim {

/// Who made an access, and when.
struct Moment {
  std::uint64_t block;
  std::uint32_t thread;
  Clock clock;
};

/// What happens before a fence.
struct Release {
  Moment fence;
  Clock barrierClock;
  std::shared_ptr<const LaneClocks> lanes;
  std::vector<Acquired> acquired;
  bool blockOnly;
};

struct Channel {
  template <typename T>
  using History = std::vector<std::pair<std::size_t, T>>;

  std::size_t version = 0;
  /// By the block that made them.
  std::unordered_map<std::uint64_t, History<std::shared_ptr<const Release>>> releases;
  /// How far those who released had seen other channels.
  std::map<const Channel *, History<Acquired>> inherited;
};

class Ordering {
public:
  /// The caller then sets each thread's clock to the block's.
  void passBarrier(Block &block);
  /// For the lanes of one warp that are in `mask`.
  void passWarpBarrier(std::span<Thread> warp, Lanes mask);
  void fence(Thread &thread, bool blockOnly);
  /// After a strong access. `cell` tells its address from every other.
  void communicate(Thread &thread, Word cell, bool writes) {
    if (!channels.empty() || thread.knowledge.release)
      exchange(thread, cell, writes);
  }

  /// Whether `earlier` happens before what `thread` does now.
  bool precedes(const Moment &earlier, const Thread &thread) const;
  /// Roughly the memory that the channels take.
  std::size_t bytes() const { return releaseCount * (sizeof(Release) + sizeof(Channel)); }

private:
  void exchange(Thread &thread, Word cell, bool writes);

  std::unordered_map<Word, Channel> channels;
  std::size_t releaseCount = 0;
};

} // namespace kernlens::sim
