// A kernel, compiled for the host. Its code touches memory only through the functions of Hooks.h.
#pragma once

#include "Core/Model/Incident.h"

#include <deque>
#include <functional>
#include <memory>
#include <set>

namespace llvm {
class DILocation;
}

namespace kernlens::sim {

/// No process has memory at these addresses. Shared memory also fits pointers of 32 bits.
constexpr std::uint64_t sharedBase = 0x60ULL << 56, sharedSpacing = 1 << 22;
constexpr std::uint64_t variableBase = 0x68ULL << 56, variableSpacing = 1ULL << 36;
constexpr std::uint64_t heapBase = 0x70ULL << 56;
constexpr std::uint64_t localBase = 0x78ULL << 56;

/// PTX calls atomic and volatile accesses strong. Two of those never race.
enum class Access : std::uint8_t {
  Read,
  StrongRead,
  StrongWrite,
  Write,
  /// The read of an atomic update, whose write stands for both.
  UpdateRead,
};

enum class Collective : std::uint8_t {
  None,
  /// Every thread of the block must come to this very barrier.
  AlignedBarrier,
  Barrier,
  WarpBarrier,
  ActiveMask,
  Ballot,
  Match,
  ShuffleIndex,
  ShuffleUp,
  ShuffleDown,
  ShuffleXor,
  Sum,
  Minimum,
  Maximum,
  And,
  Or,
  Xor,
  /// No mask names the lanes of these: they are those that come together.
  LaneRead,
  LaneVotes,
  LaneBarrier,
};

/// One instruction that calls a hook.
struct Site {
  std::uint32_t id = 0;
  /// The region that it touched last.
  std::uint32_t region = 0;
  Access access = Access::Read;
  /// The bytes that it accesses, and the alignment that it promises.
  std::uint8_t bytes = 0, alignment = 1;
  /// Code with volatile accesses counts on the lanes of a warp keeping step.
  bool isVolatile = false;
  /// It is an update whose result is used, so the updates before it are known to have happened.
  bool observes = false;
  Collective collective = Collective::None;
  /// The memory that it orders, if it is a barrier of the block.
  bool ordersShared = true, ordersBuffers = true;
  /// Null without debug information.
  const llvm::DILocation *location = nullptr;
  /// The exception that it throws, or in `reason` what cannot be executed.
  std::string type, reason;

  bool orders(Space space) const {
    return space == Space::Shared ? ordersShared : space != Space::Buffer || ordersBuffers;
  }
};

/// Memory that belongs to the kernel: a variable of its module, or a parameter.
struct Variable {
  Space space = Space::Variable;
  std::string name;
  std::uint64_t address = 0, size = 0;
  /// What it starts as; zeros follow.
  std::string bytes;
  bool constant = false;
  /// It is shared memory that starts as zeros.
  bool zeroed = false;
  /// Its layout, if it is an array of another language than Julia.
  std::uint64_t elementBytes = 0;
  std::vector<std::int64_t> dims;
};

/// What compiled code reads and writes directly.
struct Registers {
  /// Steps until `hook::refuel` is due.
  std::int64_t fuel = 0;
  Coordinates thread{}, block{}, threads{}, blocks{};
  /// The running thread's number in its block.
  std::uint32_t rank = 0;
  std::uint32_t dynamicShared = 0, seed = 0, lanes = 0;
  /// What the running thread's last barrier or warp operation gave.
  std::array<std::uint64_t, 2> results{};
};

struct Program {
  void (*entry)() = nullptr;
  Registers registers;
  std::deque<Site> sites;
  /// The parameters come first.
  std::deque<Variable> variables;
  /// Enough for its calls, if none recurs.
  std::size_t stackBytes = 0;
  /// 1 for each axis along which it reads the position of its thread, and of its block.
  Coordinates threadAxes{}, blockAxes{};
  RaceFacts::Locking locking = RaceFacts::Locking::None;
  std::function<std::vector<Frame>(const Site &)> trace;
  /// The buffers, by position, that it has been seen to read and then write.
  std::set<std::size_t> updatedBuffers;
  /// Keeps the code and the debug information.
  std::shared_ptr<void> owner;
};

} // namespace kernlens::sim
