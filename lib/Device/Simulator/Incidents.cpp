#include "Incidents.h"

#include <algorithm>

namespace kernlens::sim {
namespace {

using Reach = RaceFacts::Reach;

constexpr Taint taintedBit = Taint{1} << 63;
/// Past this many, a load shares the record of its site's last.
constexpr std::size_t mostLoads = 1 << 20;

bool writes(const Site &site) {
  return site.access == Access::Write || site.access == Access::StrongWrite;
}

} // namespace

Coordinates blockAt(const SimulatedLaunch &launch, std::uint64_t serial) {
  return positionOf(launch.chosenBlocks.empty() ? serial : launch.chosenBlocks.at(serial),
                    launch.blocks);
}

Actor Incidents::actorOf(const Deed &deed) const {
  Actor actor{.thread = positionOf(deed.thread, launch.threads),
              .block = blockAt(launch, deed.block)};
  if (!deed.site)
    return actor;
  const Site &site = *deed.site;
  actor.trace = program.trace(site);
  actor.writes = writes(site);
  actor.bytes = site.bytes;
  actor.atomic = site.access != Access::Read && site.access != Access::Write && !site.isVolatile;
  if (deed.address != 0)
    actor.place = memory.placeOf(deed.address, site.bytes);
  return actor;
}

Incidents::Line Incidents::lineOf(const Site &site) const {
  const std::vector<Frame> trace = program.trace(site);
  const auto own = std::ranges::find_if(trace, &Frame::user);
  const Frame &frame = own == trace.end() ? trace.front() : *own;
  return {frame.file, frame.line};
}

bool Incidents::isSameCall(const Site &first, const Site &second) {
  const auto [known, fresh] = sameCalls.try_emplace({&first, &second});
  if (fresh)
    known->second = std::ranges::equal(program.trace(first), program.trace(second),
                                       [](const Frame &left, const Frame &right) {
                                         return left.line == right.line && left.file == right.file;
                                       });
  return known->second;
}

void Incidents::add(Incident incident) {
  // What follows a fault may be no more than its consequence.
  if (hasFault || (incident.tolerated() && hasWarning))
    return;
  (incident.tolerated() ? hasWarning : hasFault) = true;
  found.push_back(std::move(incident));
}

bool Incidents::areTwins(const Deed &first, const Deed &second) const {
  const auto seenBy = [&](const Deed &deed) {
    std::array position{positionOf(deed.thread, launch.threads), blockAt(launch, deed.block)};
    for (std::size_t axis = 0; axis < position[0].size(); ++axis) {
      position[0][axis] *= program.threadAxes[axis];
      position[1][axis] *= program.blockAxes[axis];
    }
    return position;
  };
  return (program.threadAxes != Coordinates{} || program.blockAxes != Coordinates{}) &&
         seenBy(first) == seenBy(second);
}

void Incidents::race(const Deed &earlier, const Deed &later, bool sameValue) {
  Incident *&known = racesBySites[{earlier.site, later.site}];
  if (!known) {
    Incident *&ofLines = racesByLines[std::minmax({lineOf(*earlier.site), lineOf(*later.site)})];
    if (!ofLines)
      ofLines = &found.emplace_back(
          Incident{.kind = Incident::Kind::Race,
                   .race = {.locking = program.locking},
                   .barrier = weakBarrier ? program.trace(*weakBarrier) : std::vector<Frame>()});
    known = ofLines;
  }
  RaceFacts &facts = known->race;
  const Reach reach = earlier.block != later.block                                   ? Reach::Grid
                      : earlier.thread / launch.lanes != later.thread / launch.lanes ? Reach::Block
                                                                                     : Reach::Warp;
  // The example is the first that is as harmful, and reaches as far, as any.
  if (!known->other || std::pair(!sameValue, reach) > std::pair(!facts.sameValue, facts.reach)) {
    known->actor = actorOf(later);
    known->other = actorOf(earlier);
    facts.reach = reach;
    facts.sameValue = sameValue;
  }
  facts.twins = facts.twins || areTwins(earlier, later);
  (writes(*earlier.site) && writes(*later.site) ? facts.writeAndWrite : facts.readAndWrite) = true;
}

Taint Incidents::unwritten(const Deed &load) {
  const auto [last, fresh] = lastLoads.try_emplace(load.site);
  if (fresh || loads.size() < mostLoads) {
    last->second = loads.size();
    loads.push_back(load);
  }
  return taintedBit | last->second << 1;
}

void Incidents::use(Taint taint, const Deed &user) {
  const Deed &load = loads.at((taint & ~taintedBit) >> 1);
  if (!hasFault && usedLoads.insert(load.site).second &&
      usedLines.insert(lineOf(*load.site)).second)
    found.push_back({.kind = Incident::Kind::UninitializedRead,
                     .actor = actorOf(load),
                     .other = actorOf(user)});
}

std::vector<Incident> Incidents::take() {
  // Memory that a racing thread had yet to write is part of that race.
  std::set<std::pair<Space, std::size_t>> racing;
  for (const Incident &incident : found)
    if (incident.kind == Incident::Kind::Race && incident.race.readAndWrite)
      racing.insert({incident.actor.place.space, incident.actor.place.index});
  std::vector<Incident> kept;
  for (Incident &incident : found)
    if (incident.kind != Incident::Kind::UninitializedRead ||
        !racing.contains({incident.actor.place.space, incident.actor.place.index}))
      kept.push_back(std::move(incident));
  return kept;
}

} // namespace kernlens::sim
