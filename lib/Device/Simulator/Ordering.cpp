#include "Ordering.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <algorithm>

namespace kernlens::sim {
namespace {

void learn(std::vector<Acquired> &known, const Acquired &news) {
  const auto same = std::find_if(known.rbegin(), known.rend(),
                                 [&](const Acquired &old) { return old.channel == news.channel; });
  if (same == known.rend())
    known.push_back(news);
  else
    same->version = std::max(same->version, news.version);
}

void learnAll(std::vector<Acquired> &known, const std::vector<Acquired> &news) {
  for (const Acquired &each : news)
    learn(known, each);
}

/// By program order and barriers alone. `later` is of a thread that knows the two clocks.
bool isBefore(const Moment &earlier, const Moment &later, Clock barrierClock,
              const LaneClocks *lanes) {
  if (earlier.block != later.block)
    return false;
  if (earlier.clock < barrierClock ||
      (earlier.thread == later.thread && earlier.clock < later.clock))
    return true;
  return lanes && earlier.thread - lanes->first < lanes->clocks.size() &&
         earlier.clock < lanes->clocks[earlier.thread - lanes->first];
}

/// The part of a history that `version` includes, latest first.
template <typename T>
auto upTo(const Channel::History<T> &history, std::size_t version) {
  const auto end =
      std::ranges::upper_bound(history, version, {}, &std::pair<std::size_t, T>::first);
  return llvm::reverse(llvm::make_range(history.begin(), end));
}

bool releases(const Acquired &seen, const Moment &earlier) {
  const auto history = seen.channel->releases.find(earlier.block);
  return history != seen.channel->releases.end() &&
         llvm::any_of(upTo(history->second, seen.version), [&](const auto &entry) {
           const Release &release = *entry.second;
           return (!release.blockOnly || seen.block == earlier.block) &&
                  isBefore(earlier, release.fence, release.barrierClock, release.lanes.get());
         });
}

std::shared_ptr<const Release> releaseOf(const Thread &thread, bool blockOnly) {
  const Knowledge &own = thread.knowledge;
  const Block &block = *thread.block;
  Release release{{block.serial, thread.rank, thread.clock},
                  block.barrierClock,
                  own.lanes,
                  block.acquired,
                  blockOnly};
  learnAll(release.acquired, own.acquired);
  return std::make_shared<Release>(std::move(release));
}

/// A fence before a barrier serves those who write after it, as in `threadfence(); sync_threads()`.
struct Fences {
  bool any = false, blockOnly = true;

  void add(Knowledge &knowledge) {
    if (!std::exchange(knowledge.fenced, false))
      return;
    any = true;
    blockOnly &= knowledge.release->blockOnly;
  }
};

} // namespace

void Ordering::passBarrier(Block &block) {
  if (!block.communicates) {
    ++block.barrierClock;
    return;
  }
  Fences fences;
  Clock latest = 0;
  for (Thread &thread : block.threads) {
    Knowledge &own = thread.knowledge;
    latest = std::max(latest, thread.clock);
    fences.add(own);
    learnAll(block.acquired, own.acquired);
    own.acquired.clear();
  }
  block.barrierClock = latest + 1;
  if (!fences.any)
    return;
  const auto release = releaseOf(block.threads.front(), fences.blockOnly);
  for (Thread &thread : block.threads)
    thread.knowledge.release = release;
}

void Ordering::passWarpBarrier(std::span<Thread> warp, Lanes mask) {
  auto members = llvm::make_filter_range(
      warp, [=](const Thread &thread) { return (thread.laneBit() & mask) != 0; });
  const auto lanes = std::make_shared<LaneClocks>();
  lanes->first = warp.front().rank;
  const LaneClocks *merged = nullptr;
  std::vector<Acquired> acquired;
  Fences fences;
  Clock latest = 0;
  for (Thread &thread : members) {
    Knowledge &own = thread.knowledge;
    latest = std::max(latest, thread.clock);
    fences.add(own);
    learnAll(acquired, own.acquired);
    if (own.lanes && std::exchange(merged, own.lanes.get()) != own.lanes.get())
      std::ranges::transform(lanes->clocks, own.lanes->clocks, lanes->clocks.begin(),
                             std::ranges::max);
  }
  for (Thread &thread : members) {
    thread.block->communicates = true;
    thread.clock = lanes->clocks[thread.lane()] = latest + 1;
    thread.knowledge.lanes = lanes;
    thread.knowledge.acquired = acquired;
    if (fences.any) {
      thread.knowledge.release = releaseOf(thread, fences.blockOnly);
      thread.knowledge.fenced = true;
    }
  }
}

void Ordering::fence(Thread &thread, bool blockOnly) {
  Knowledge &own = thread.knowledge;
  thread.block->communicates = true;
  ++thread.clock;
  // A narrower fence does not take back what a wider one has released.
  own.release = releaseOf(thread, blockOnly && (!own.release || own.release->blockOnly));
  own.fenced = true;
}

void Ordering::exchange(Thread &thread, Word cell, bool writes) {
  Knowledge &own = thread.knowledge;
  const std::uint64_t block = thread.block->serial;
  thread.block->communicates = true;
  if (const auto found = channels.find(cell); found != channels.end())
    learn(own.acquired, {&found->second, found->second.version, block});
  if (!writes || !own.release)
    return;
  Channel &channel = channels[cell];
  auto &history = channel.releases[block];
  if (!history.empty() && history.back().second == own.release)
    return;
  history.emplace_back(++channel.version, own.release);
  releaseCount += 1 + own.release->acquired.size();
  for (const Acquired &seen : own.release->acquired) {
    if (seen.channel == &channel)
      continue;
    auto &inherited = channel.inherited[seen.channel];
    if (inherited.empty() || inherited.back().second.version < seen.version)
      inherited.emplace_back(channel.version, seen);
  }
}

bool Ordering::precedes(const Moment &earlier, const Thread &thread) const {
  const Knowledge &own = thread.knowledge;
  const Block &block = *thread.block;
  if (isBefore(earlier, {block.serial, thread.rank, thread.clock + 1}, block.barrierClock,
               own.lanes.get()))
    return true;
  llvm::SmallVector<Acquired> pending(block.acquired.begin(), block.acquired.end());
  llvm::append_range(pending, own.acquired);
  llvm::SmallDenseMap<const Channel *, std::size_t> searched;
  while (!pending.empty()) {
    const Acquired seen = pending.pop_back_val();
    std::size_t &version = searched[seen.channel];
    if (seen.version <= version)
      continue;
    version = seen.version;
    if (releases(seen, earlier))
      return true;
    for (const auto &[other, history] : seen.channel->inherited)
      if (const auto known = upTo(history, seen.version); !known.empty())
        pending.push_back(known.begin()->second);
  }
  return false;
}

} // namespace kernlens::sim
