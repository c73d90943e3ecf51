// Completes barriers and the operations of warps, and finds those that not every thread reaches.
// As on a GPU, nothing waits for a thread that has ended.
#include "Machine.h"

#include <algorithm>
#include <bit>

namespace kernlens::sim {
namespace {

using State = Thread::State;
using Kind = Incident::Kind;
using enum Collective;

/// The lane that PTX's `shfl.sync` reads, or none if that is out of range. `control` has the mask
/// that splits the warp into segments in its second byte, and the limit in a segment in its first.
std::optional<std::uint32_t> sourceLane(const Thread &thread) {
  const int lane = static_cast<int>(thread.lane()), last = warpSize - 1;
  const int operand = static_cast<int>(thread.operand) & last;
  const int segment = static_cast<int>(thread.control >> 8) & last;
  const int limit = (lane & segment) | (static_cast<int>(thread.control) & last & ~segment);
  const Collective mode = thread.site->collective;
  const int source = mode == ShuffleUp     ? lane - operand
                     : mode == ShuffleDown ? lane + operand
                     : mode == ShuffleXor  ? lane ^ operand
                                           : (lane & segment) | (operand & ~segment);
  if (mode == ShuffleUp ? source < limit : source > limit)
    return std::nullopt;
  return source;
}

/// Bit 32 of the value says whether the source was in range.
WordPair shuffled(const Thread &thread, std::span<const Thread> warp, Lanes members) {
  if (thread.site->collective == LaneRead) {
    const Tainted value = thread.operand < warp.size() && (members >> thread.operand & 1) != 0
                              ? warp[thread.operand].offered
                              : Tainted{};
    return {value.value, value.taint};
  }
  const std::optional<std::uint32_t> source = sourceLane(thread);
  const std::uint32_t lane = source.value_or(thread.lane());
  const Tainted value = (members >> lane & 1) != 0 ? warp[lane].offered : Tainted{};
  return {value.value | Word{source.has_value()} << warpSize, value.taint};
}

/// Integers come sign-extended or not, as the operation treats them.
Word combined(const Thread &thread, std::span<const Thread> warp, Lanes members) {
  const Collective operation = thread.site->collective;
  const auto own = static_cast<std::int64_t>(thread.offered.value);
  std::int64_t total = operation == Minimum || operation == Maximum || operation == And ? own : 0;
  for (const Thread &other : warp) {
    if ((members & other.laneBit()) == 0)
      continue;
    const auto value = static_cast<std::int64_t>(other.offered.value);
    const bool votes = operation == Match ? value == own : value != 0;
    total = operation == Sum       ? total + value
            : operation == Minimum ? std::min(total, value)
            : operation == Maximum ? std::max(total, value)
            : operation == And     ? total & value
            : operation == Or      ? total | value
            : operation == Xor     ? total ^ value
                                   : total | static_cast<std::int64_t>(votes ? other.laneBit() : 0);
  }
  return total;
}

bool isShuffle(Collective operation) {
  return (operation >= ShuffleIndex && operation <= ShuffleXor) || operation == LaneRead;
}

/// Lanes that have parted meet again where their paths do, so those at the earliest site go first.
Lanes hindmost(std::span<const Thread> warp) {
  const Site *earliest = nullptr;
  Lanes lanes = 0;
  for (const Thread &each : warp) {
    if (each.state == State::Ready)
      return 0;
    if (each.state != State::AtWarp || (earliest && earliest->id < each.site->id))
      continue;
    lanes = (std::exchange(earliest, each.site) == each.site ? lanes : 0) | each.laneBit();
  }
  return lanes;
}

} // namespace

inline void Machine::wake(Thread &waiting, WordPair results) {
  waiting.state = State::Ready;
  waiting.results = results;
  ready.push_back(&waiting);
}

void Machine::completeWarpOperation(std::span<Thread> warp, Lanes members) {
  const Thread &first = warp[std::countr_zero(members)];
  if (first.site->collective == WarpBarrier || first.site->collective == LaneBarrier)
    ordering.passWarpBarrier(warp, members | first.mask);
  const Word common = isShuffle(first.site->collective) ? 0 : combined(first, warp, members);
  for (Thread &each : warp) {
    if ((members & each.laneBit()) == 0)
      continue;
    const Collective operation = each.site->collective;
    wake(each,
         isShuffle(operation)
             ? shuffled(each, warp, members)
             : WordPair{operation == Match ? combined(each, warp, members) : common, members});
  }
  first.block->atWarp -= std::popcount(members);
  Warp &state = first.block->warps[first.warp()];
  state.waiting &= ~members;
  state.eager |= members;
}

void Machine::settleWarp(Block &block, std::uint32_t number) {
  const Warp &state = block.warps[number];
  const std::size_t start = std::size_t{number} * launch.lanes;
  const auto warp =
      std::span(block.threads)
          .subspan(start, std::min<std::size_t>(launch.lanes, block.threads.size() - start));
  if (warp[std::countr_zero(state.waiting)].site->collective >= LaneRead) {
    if (const Lanes members = state.eager == 0 ? hindmost(warp) : 0)
      completeWarpOperation(warp, members);
    return;
  }
  // The lanes that run together are those that come to the same place before any goes on.
  const auto converges = [](const Thread &each) { return each.site->collective == ActiveMask; };
  const bool running = thread->state == State::AtWarp && !converges(*thread);
  if (state.eager != 0 && running && (thread->mask & state.living & ~state.waiting) != 0)
    return;
  const bool quiet = state.eager == 0;
  for (Lanes rest = state.waiting; rest != 0;) {
    const Thread &leader = warp[std::countr_zero(rest)];
    Lanes members = 0;
    for (const Thread &each : warp)
      if ((rest & each.laneBit()) != 0 &&
          (converges(leader) ? each.site == leader.site
                             : !converges(each) && each.mask == leader.mask))
        members |= each.laneBit();
    rest &= ~members;
    if (converges(leader) ? quiet : (leader.mask & state.living & ~members) == 0)
      completeWarpOperation(warp, members);
  }
}

/// `i > n && return` at the top of a kernel is tolerated, and so are whole warps at different
/// barriers. A thread that took part in the work and then missed a barrier is not.
void Machine::inspectBarrier(const Block &block) {
  const auto add = [&](Kind kind, const Thread &waiting, const Thread &other) {
    if (kind == Kind::MissedBarrier || kind == Kind::SplitWarp || !incidents.tolerates())
      report({.kind = kind,
              .actor = incidents.actorOf(deedOf(waiting, waiting.site)),
              .other = incidents.actorOf(
                  deedOf(other, other.state == State::Ended ? nullptr : other.site)),
              .amount = block.living,
              .limit = block.threads.size()});
  };
  const auto &threads = block.threads;
  if (block.living < threads.size()) {
    const auto worker = std::ranges::find_if(
        threads, [](const Thread &each) { return each.state == State::Ended && each.worked; });
    const Thread &waiting = *std::ranges::find(threads, State::AtBarrier, &Thread::state);
    return worker != threads.end() ? add(Kind::MissedBarrier, waiting, *worker)
                                   : add(Kind::EarlyExit, waiting,
                                         *std::ranges::find(threads, State::Ended, &Thread::state));
  }
  for (std::size_t rank = 1; rank < threads.size(); ++rank)
    if (const Site &before = *threads[rank - 1].site, &own = *threads[rank].site;
        &before != &own && before.collective == AlignedBarrier &&
        own.collective == AlignedBarrier && !incidents.isSameCall(before, own))
      add(rank % launch.lanes == 0 ? Kind::SplitBlock : Kind::SplitWarp, threads[rank],
          threads[rank - 1]);
}

void Machine::completeBarrier(Block &block) {
  if (!incidents.faulted() && (!block.barrier || block.living < block.threads.size()))
    inspectBarrier(block);
  const bool orders = !block.barrier || block.barrier->orders(doubted);
  if (orders)
    ordering.passBarrier(block);
  else
    incidents.weakBarrier = block.barrier;
  const WordPair results{std::exchange(block.votes, 0), std::exchange(block.atBarrier, 0)};
  for (Thread &each : block.threads)
    if (each.state == State::AtBarrier) {
      each.clock = orders ? block.barrierClock : each.clock;
      wake(each, results);
    }
  for (Warp &warp : block.warps)
    warp.eager = warp.living;
}

void Machine::reportDeadlock(const Block &block) {
  if (block.atBarrier == 0)
    stop(Simulation::Ending::Skipped,
         "lanes of one warp meet with different masks, which is undefined on a GPU");
  const Thread &waiting = *std::ranges::find(block.threads, State::AtWarp, &Thread::state);
  report({.kind = Kind::StrandedLanes, .actor = incidents.actorOf(deedOf(waiting, waiting.site))});
  stop(Simulation::Ending::Faulted);
}

} // namespace kernlens::sim
