// Gives threads their turns. A fiber runs thread after thread, and only one that has to wait keeps
// its own.
#include "Core/Support/Format.h"
#include "Machine.h"

#include <llvm/Support/MathExtras.h>

namespace kernlens::sim {
namespace {

using Ending = Simulation::Ending;
using State = Thread::State;

/// Each may need a stack.
constexpr std::uint64_t mostResidentThreads = 1 << 16;
/// Threads that change memory while they spin get another block after this many turns each.
constexpr std::size_t busyRounds = 64;

void furnish(Block &block, const SimulatedLaunch &launch) {
  const Coordinates &size = launch.threads;
  block.threads.resize(volumeOf(size));
  block.warps.resize(llvm::divideCeil(block.threads.size(), launch.lanes));
  block.laneBits = llvm::Log2_32(launch.lanes);
  for (std::uint32_t rank = 0; Thread &thread : block.threads) {
    thread.block = &block;
    thread.index = positionOf(rank, size);
    thread.rank = rank++;
  }
}

void reset(Thread &thread) {
  thread.state = State::Ready;
  thread.worked = false;
  thread.fiber = nullptr;
  thread.polled = {};
  thread.clock = 1;
  if (thread.block->communicates)
    thread.knowledge = {};
  if (Locals &locals = thread.locals; !locals.objects.empty()) {
    locals.objects.clear();
    locals.bytes.clear();
    locals.taints.clear();
  }
}

} // namespace

bool Machine::admitBlock() {
  const std::uint64_t count =
      launch.chosenBlocks.empty() ? volumeOf(launch.blocks) : launch.chosenBlocks.size();
  if (blocksStarted == count ||
      (idleBlocks.empty() && (blocks.size() + 1) * volumeOf(launch.threads) > mostResidentThreads))
    return false;
  if (idleBlocks.empty())
    furnish(*idleBlocks.emplace_back(&blocks.emplace_back()), launch);
  Block &block = *idleBlocks.back();
  idleBlocks.pop_back();
  block.serial = blocksStarted++;
  block.index = blockAt(launch, block.serial);
  block.living = block.threads.size();
  block.barrierClock = 1;
  block.acquired.clear();
  memory.clearShared(block);
  for (std::uint32_t rest = block.living; Warp &warp : block.warps) {
    warp.living = warp.eager = llvm::maskTrailingOnes<Lanes>(std::min(rest, launch.lanes));
    rest -= launch.lanes;
  }
  for (Thread &each : block.threads) {
    reset(each);
    ready.push_back(&each);
  }
  block.communicates = false;
  budget.spend(threadSteps * block.living);
  yields = idleYields = 0;
  return true;
}

inline Thread &Machine::next() {
  if (ready.empty() && !admitBlock())
    stop(Ending::Finished);
  if (budget.isDue() && !budget.refuel())
    stop(Ending::Exhausted);
  const Block *previous = thread ? thread->block : nullptr;
  thread = ready.front();
  ready.pop_front();
  refuelled = nullptr;
  Registers &registers = program.registers;
  if (thread->block != previous)
    memory.showShared(*thread->block);
  registers.thread = thread->index;
  registers.block = thread->block->index;
  registers.rank = thread->rank;
  registers.results = thread->results;
  follow();
  return *thread;
}

inline void Machine::pause() {
  Thread &pausing = *thread;
  pausing.fiber = fibers.running();
  if (const Thread &following = next(); &following != &pausing)
    fibers.switchTo(following.fiber, ready.empty() ? nullptr : ready.front()->fiber);
}

inline void Machine::settle() {
  Block &block = *thread->block;
  Warp &warp = block.warps[thread->warp()];
  warp.eager &= ~thread->laneBit();
  if (warp.waiting != 0)
    settleWarp(block, thread->warp());
  if (block.living == 0)
    idleBlocks.push_back(&block);
  else if (block.atBarrier == block.living)
    completeBarrier(block);
  else if (block.atBarrier + block.atWarp == block.living)
    reportDeadlock(block);
}

Thread &Machine::retire() {
  thread->state = State::Ended;
  thread->block->warps[thread->warp()].living &= ~thread->laneBit();
  --thread->block->living;
  progressed = true;
  settle();
  return next();
}

void Machine::endThread() { fibers.leaveFor(retire().fiber); }

void Machine::runThreads() {
  if (!thread)
    next();
  do
    program.entry();
  while (!retire().fiber);
  fibers.leaveFor(thread->fiber);
}

void Machine::waitForWarp(const Site &site) {
  Block &block = *thread->block;
  thread->site = &site;
  thread->state = State::AtWarp;
  thread->worked = true;
  ++block.atWarp;
  block.warps[thread->warp()].waiting |= thread->laneBit();
  budget.spend(waitSteps);
  settle();
  pause();
}

void Machine::waitForBlock(const Site &site, bool vote) {
  Block &block = *thread->block;
  thread->site = &site;
  thread->state = State::AtBarrier;
  thread->worked = true;
  block.barrier = block.atBarrier++ == 0 || block.barrier == &site ? &site : nullptr;
  block.votes += vote;
  budget.spend(waitSteps);
  settle();
  pause();
}

void Machine::yield() {
  budget.spend(waitSteps);
  settle();
  ready.push_back(thread);
  idleYields = std::exchange(progressed, false) ? 0 : idleYields + 1;
  const bool stuck = idleYields > 2 * ready.size();
  if ((stuck || ++yields > busyRounds * ready.size()) && !admitBlock() && stuck &&
      launch.cooperative == true && blocksStarted < volumeOf(launch.blocks))
    stop(Ending::Skipped,
         formatted("it is a cooperative launch of more than {} threads", mostResidentThreads));
  pause();
}

void Machine::refuel() {
  if (ordering.bytes() > mostMemoryBytes / 2)
    stop(Ending::OutOfMemory, outOfMemory);
  if (!budget.refuel())
    stop(Ending::Exhausted);
  if (std::exchange(refuelled, thread) == thread)
    yield();
}

} // namespace kernlens::sim
