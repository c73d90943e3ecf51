// The words for a data race, and its remedy.
#include "Core/Support/Format.h"
#include "Core/Support/Vendors.h"
#include "Incidents.h"
#include "Site.h"
#include "kernlens/Support/Text.h"

namespace kernlens {
namespace {

using Locking = RaceFacts::Locking;
using Reach = RaceFacts::Reach;

std::string verbFor(const Actor &actor) {
  return actor.writes ? (actor.atomic ? "atomically updates" : "writes")
                      : (actor.atomic ? "atomically reads" : "reads");
}

/// The line of the kernel itself through which the trace goes.
std::optional<Location> kernelLine(const std::vector<Frame> &trace) {
  auto frame = trace.rbegin();
  while (std::next(frame) != trace.rend() && std::next(frame)->function == macroFrame)
    ++frame;
  while (frame != trace.rbegin() && !frame->user)
    --frame;
  return frame->user ? std::optional(Location{frame->file, frame->line}) : std::nullopt;
}

class Race {
public:
  Race(const Incident &incident, const Surroundings &surroundings)
      : facts(incident.race), weakBarrier(incident.barrier), surroundings(surroundings),
        first(&incident.actor), second(&*incident.other) {
    // The report is at a plain write, if the user wrote one.
    const auto rank = [](const Actor *actor) {
      return std::tuple(userLocation(actor->trace).has_value(), actor->writes && !actor->atomic,
                        actor->writes);
    };
    if (rank(second) > rank(first))
      std::swap(first, second);
    here = userLocation(first->trace);
    there = userLocation(second->trace);
    memory = nameMemory(*first, surroundings);
    otherMemory = nameMemory(*second, surroundings);
  }

  Fault describe() const {
    Fault fault = faultAt(RuleId::DataRace, first->trace, memory.name, message());
    if (here) {
      const auto [lower, upper] = std::minmax({placeText(*here), placeText(there.value_or(*here))});
      fault.key = keyOf(RuleId::DataRace, lower + " " + upper + (facts.sameValue ? " same" : ""));
    }
    fault.anchor = {Anchor::Kind::Call, first->writes ? "setindex!" : "getindex"};
    fault.diagnostic.notes = {noteFor(*first, memory), noteFor(*second, otherMemory)};
    if (isAliased())
      fault.diagnostic.notes.push_back(formatted("{} and {} share their memory in this launch",
                                                 ticked(memory.name), ticked(otherMemory.name)));
    if (facts.locking == Locking::Unfenced && !facts.sameValue)
      fault.diagnostic.notes.emplace_back(
          "the kernel has no fence, and an atomic operation orders nothing by itself");
    if (!weakBarrier.empty())
      return blameBarrier(std::move(fault.diagnostic.notes));
    advise(fault);
    return fault;
  }

private:
  Fault blameBarrier(std::vector<std::string> notes) const {
    const Vendor &vendor = vendorNamed(surroundings.vendor);
    const bool inBuffer = first->place.space == Space::Buffer;
    const std::string flag(inBuffer ? vendor.deviceFlag : vendor.sharedFlag);
    Fault fault = faultAt(RuleId::DataRace, weakBarrier, memory.name,
                          formatted("this barrier does not order {} memory, so threads race on {}",
                                    inBuffer ? "device" : "shared", memory.element));
    fault.key += flag;
    fault.anchor = {Anchor::Kind::Call, std::string(vendor.barrier)};
    fault.diagnostic.notes = std::move(notes);
    fault.diagnostic.notes.emplace_back(
        "this is undefined, though current GPUs often order that memory all the same");
    fault.advice = "give the barrier the flag " + ticked(flag);
    if (fault.diagnostic.location)
      suggest(fault, remedy::OrderMemory{*fault.diagnostic.location, flag});
    return fault;
  }

  std::string spelt(std::string_view julia, std::string_view cxx) const {
    return ticked(surroundings.julia ? julia : cxx);
  }

  std::string barrier() const {
    return surroundings.portable ? ticked("@synchronize")
                                 : spelt("sync_threads()", "__syncthreads()");
  }

  bool isAliased() const {
    return !memory.name.empty() && !otherMemory.name.empty() && memory.name != otherMemory.name;
  }

  bool isOneLine() const { return here && here == there; }
  bool losesUpdates() const { return isOneLine() && facts.writeAndWrite && facts.readAndWrite; }

  std::string message() const {
    if (facts.sameValue)
      return formatted("several threads write the same value to {}", memory.element);
    if (losesUpdates() && !first->atomic && !second->atomic)
      return formatted("several threads read and write {} at once", memory.element);
    if (isOneLine() && second->writes && !second->atomic)
      return formatted("several threads write {} at once", memory.element);
    const std::string where = !there || isOneLine()       ? ""
                              : here->file == there->file ? formatted(" at line {}", there->line)
                                                          : " at " + placeText(*there);
    return formatted("one thread {} {} while another {} it{}", verbFor(*first), memory.element,
                     verbFor(*second), where);
  }

  std::string noteFor(const Actor &actor, const NamedMemory &named) const {
    const std::string trace = traceText(actor.trace);
    return formatted("{} {} {}{}", threadText(actor, surroundings), verbFor(actor), named.element,
                     trace.empty() ? "" : " " + trace);
  }

  void advise(Fault &fault) const {
    const bool inBuffer = first->place.space == Space::Buffer;
    std::string &advice = fault.advice;
    if (facts.sameValue) {
      advice = "current GPUs store that value; to be sure, let one thread write it, or an atomic "
               "operation";
    } else if (first->place.space == Space::DynamicShared &&
               first->place.declaration != second->place.declaration) {
      advice = "give each `CuDynamicSharedArray` its own part of the memory: the third argument is "
               "its offset in bytes";
    } else if (facts.twins && facts.writeAndWrite && !facts.sameValue) {
      advice = "several threads do the very same work, since the launch has blocks or dimensions "
               "whose index the kernel never reads: add it to the index";
    } else if (surroundings.arrayOperation) {
      advice = "the function reads or writes other elements than its own: give the results a new "
               "array";
    } else if (isAliased()) {
      advice = "pass separate arrays, since one is read while the other is written";
    } else if (first->atomic || second->atomic) {
      advice = (first->atomic ? second : first)->writes
                   ? "set the value before the launch, or before a barrier if one block uses it"
                   : "read the value after the launch, or after a barrier if one block updates it";
    } else if (facts.locking != Locking::None && facts.reach == Reach::Grid) {
      advice =
          formatted("if the kernel's lock or ticket is meant for this, make both accesses while "
                    "it is held, with {} before it is handed on; otherwise use a second launch",
                    spelt("threadfence()", "__threadfence()"));
    } else if (losesUpdates()) {
      advice = formatted("if the threads are meant to share the element, update it with {}; "
                         "otherwise give each its own",
                         spelt("@atomic", "atomicAdd"));
      // Other elements have no atomic addition.
      if (first->bytes >= sizeof(std::uint32_t) && first->bytes == memory.elementBytes)
        fault.remedies.emplace_back(remedy::MakeAtomic{*here, surroundings.portable});
    } else if (!facts.readAndWrite && (isOneLine() || facts.reach == Reach::Grid)) {
      advice = facts.reach == Reach::Grid
                   ? "give each thread of each block its own element, or let only one write"
                   : "give each thread its own element, or let only one write";
    } else if (facts.reach == Reach::Grid || !here || !there) {
      advice = "no barrier orders two blocks: write the results to a second array, or do the "
               "second step in a launch of its own";
    } else if (isOneLine()) {
      advice = formatted("{}put {} between the steps, outside any `if`; where a step reads what it "
                         "writes, read into a variable and wait before the write too",
                         inBuffer ? "write the results to a second array; or " : "", barrier());
    } else {
      advice = formatted("put {} between the two, where every thread of the block reaches it{}",
                         barrier(), inBuffer ? "; or write the results to a second array" : "");
      if (const auto one = kernelLine(first->trace), other = kernelLine(second->trace);
          one && other)
        fault.remedies.emplace_back(remedy::AddBarrier{*one, *other, surroundings.portable});
    }
  }

  const RaceFacts &facts;
  const std::vector<Frame> &weakBarrier;
  const Surroundings &surroundings;
  const Actor *first, *second;
  std::optional<Location> here, there;
  NamedMemory memory, otherMemory;
};

} // namespace

Fault describeRace(const Incident &incident, const Surroundings &surroundings) {
  return Race(incident, surroundings).describe();
}

} // namespace kernlens
