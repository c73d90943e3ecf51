#include "Incidents.h"

#include "Core/Model/Subject.h"
#include "Core/Support/Format.h"
#include "Site.h"
#include "kernlens/Support/Text.h"

#include <utility>

namespace kernlens {
namespace {

using Kind = Incident::Kind;

constexpr std::string_view strayAdvice =
    "if the address is the host's, as in a `const` view of a CPU array, pass a device array in its "
    "place; otherwise look at the offset that gives it";

std::string positionText(const Coordinates &position, const Surroundings &surroundings) {
  const unsigned first = surroundings.julia ? 1 : 0;
  return formatted("({}, {}, {})", position[0] + first, position[1] + first, position[2] + first);
}

Fault advised(Fault fault, std::string_view advice) {
  fault.advice = advice;
  return fault;
}

Fault describeUninitialized(const Incident &incident, const Surroundings &surroundings) {
  const Actor &reader = incident.actor, &user = *incident.other;
  const NamedMemory memory = nameMemory(reader, surroundings);
  Fault fault = faultAt(RuleId::UninitializedRead, reader.trace, memory.name,
                        formatted("this reads {}, which was never given a value", memory.element));
  fault.anchor = {Anchor::Kind::Name, memory.name};
  if (const auto use = userLocation(user.trace); use && use != fault.diagnostic.location)
    fault.diagnostic.notes.push_back("the value is used " + traceText(user.trace));
  if (incident.discardable)
    fault.diagnostic.notes.emplace_back("this does no harm if those results are never used");
  fault.advice = reader.place.space == Space::Buffer
                     ? "start from `CUDA.zeros` or `fill!`, or write each element before it is "
                       "read: `undef` and `similar` give whatever was there"
                     : "write every element that is read, also in the threads past the end of the "
                       "data: shared memory starts as whatever was there";
  return fault;
}

std::string indexMessage(const Incident &incident, const Surroundings &surroundings) {
  const std::string name = nameIndexed(incident, surroundings);
  if (incident.indices.empty())
    return "an index is outside " + (name.empty() ? "its array" : ticked(name));
  const std::string indices = numbersText(incident.indices);
  return formatted("index {} is outside {}",
                   incident.indices.size() > 1 ? "[" + indices + "]" : indices,
                   arrayText(name, incident.extents));
}

std::string addressMessage(const Incident &incident, const Surroundings &surroundings) {
  const MemoryPlace &place = incident.actor.place;
  if (place.space == Space::Unknown)
    return formatted("a pointer access of {} at {:#x} is outside every device array",
                     counted(incident.amount, "byte"), static_cast<std::uint64_t>(place.offset));
  const NamedMemory memory = nameMemory(incident.actor, surroundings);
  if (place.offset >= 0 && place.offset + incident.amount <= place.bytes)
    return formatted("this writes to {}, which is constant", memory.element);
  return memory.index ? formatted("index {} is outside {}", *memory.index, memory.whole)
                      : formatted("an access of {} at byte {} is outside {}",
                                  counted(incident.amount, "byte"), place.offset, memory.whole);
}

constexpr std::string_view roundingAdvice =
    "an integer type takes only whole numbers in its range: use `round`, `clamp` or `%` first, or "
    "a wider type";

std::string exceptionMessage(const Incident &incident) {
  const bool named = !incident.type.empty() && incident.type != "Exception";
  if (incident.reason.empty())
    return "the kernel throws " + (named ? incident.type : "an exception");
  return named ? incident.type + ": " + incident.reason : incident.reason;
}

std::string barrierMessage(const Incident &incident, const Surroundings &surroundings) {
  if (incident.kind == Kind::StrandedLanes)
    return "lanes that this warp operation's mask names wait at a barrier instead";
  const std::string other = "thread " + positionText(incident.other->thread, surroundings);
  if (incident.kind == Kind::SplitWarp || incident.kind == Kind::SplitBlock)
    return formatted("not every thread reaches this barrier; {} waits at another one", other);
  return formatted("only {} of {} threads reach this barrier; {} {}", incident.amount,
                   incident.limit, other,
                   incident.kind == Kind::EarlyExit ? "returns before it" : "ends without it");
}

Fault describe(const Incident &incident, const Surroundings &surroundings) {
  const std::vector<Frame> &trace = incident.actor.trace;
  // Baselines know these faults by no name, whatever their messages name.
  const auto outside = [&](std::string message) {
    return advised(faultAt(RuleId::OutOfBounds, trace, "", std::move(message)), guardAdvice);
  };
  const auto exception = [&](const std::string &message, std::string_view advice) {
    return advised(faultAt(RuleId::DeviceException, trace, firstQuoted(message), message), advice);
  };
  switch (incident.kind) {
  case Kind::Race:
    return describeRace(incident, surroundings);
  case Kind::UninitializedRead:
    return describeUninitialized(incident, surroundings);
  case Kind::IndexOutside:
    return outside(indexMessage(incident, surroundings));
  case Kind::AddressOutside:
    return advised(outside(addressMessage(incident, surroundings)),
                   incident.actor.place.space == Space::Unknown ? strayAdvice : guardAdvice);
  case Kind::SharedShortage:
    return advised(outside(formatted("this array needs {} bytes of dynamic shared memory, but the "
                                     "launch has shmem={}",
                                     incident.amount, incident.limit)),
                   "give `shmem` the size of all the dynamic shared arrays together, in bytes");
  case Kind::MisalignedAddress:
    return advised(
        faultAt(RuleId::DeviceFault, trace, "",
                formatted("the address of {} is not a multiple of {}, which a GPU needs for it",
                          nameMemory(incident.actor, surroundings).element, incident.limit)),
        "start each array at a multiple of its elements' size: put the widest elements first");
  case Kind::SharedExcess:
    return exception(formatted("the kernel declares {} bytes of static shared memory, where at "
                               "most {} are allowed",
                               incident.amount, incident.limit),
                     "use smaller tiles, or dynamic shared memory");
  case Kind::Exception:
    return exception(exceptionMessage(incident),
                     incident.type == "InexactError" ? roundingAdvice : exceptionAdvice);
  case Kind::Trap:
    return exception("the kernel calls `trap`", exceptionAdvice);
  case Kind::GridBarrier:
    return exception("synchronising the grid needs a launch with `cooperative=true`",
                     "add `cooperative=true` to the launch");
  default:
    return advised(
        faultAt(RuleId::DivergentBarrier, trace, "", barrierMessage(incident, surroundings)),
        incident.tolerated() ? earlyExitAdvice : barrierAdvice);
  }
}

} // namespace

Fault faultAt(RuleId rule, const std::vector<Frame> &trace, std::string subject,
              std::string message) {
  Fault fault;
  Diagnostic &found = fault.diagnostic = under(
      rule, {.message = std::move(message), .location = userLocation(trace), .subject = subject});
  std::ranges::copy_if(trace, std::back_inserter(found.trace), &Frame::user);
  fault.key = found.location ? keyOf(rule, placeText(*found.location)) : "";
  return fault;
}

std::string threadText(const Actor &actor, const Surroundings &surroundings) {
  return formatted("thread {} of block {}", positionText(actor.thread, surroundings),
                   positionText(actor.block, surroundings));
}

std::string witnessOf(const Incident &incident, const Surroundings &surroundings) {
  return incident.kind == Kind::Race || incident.kind == Kind::SharedExcess
             ? ""
             : threadText(incident.actor, surroundings);
}

std::string traceText(const std::vector<Frame> &trace) {
  std::vector<std::string> calls;
  std::optional<Location> expanded;
  for (const Frame &frame : trace) {
    if (!frame.user || frame.line == 0)
      continue;
    // A macro's code has a frame of its own, and its line is the exact one.
    expanded = expanded.value_or(Location{frame.file, frame.line});
    if (frame.function != macroFrame)
      calls.push_back(ticked(frame.function) + " at " + placeText(*std::exchange(expanded, {})));
  }
  if (calls.empty())
    return expanded ? "at " + placeText(*expanded) : "";
  return "in " + joined(calls, ", called from ");
}

Fault describeIncident(const Incident &incident, const Surroundings &surroundings) {
  Fault fault = describe(incident, surroundings);
  if (incident.tolerated())
    fault.diagnostic.severity = Severity::Warning;
  return fault;
}

} // namespace kernlens
