#include "src/tools/plumbrun/placement.hpp"

#include <algorithm>

#include "device/core/error.hpp"

namespace plumb::launch {
namespace {

std::vector<Processors> places_at(const Topology& topology, HardwareLevel level) {
  std::vector<Processors> places = topology.places(level);
  // Some virtual machines describe no cores or caches.
  return places.empty() ? topology.places(HardwareLevel::hardware_thread) : places;
}

std::vector<Processors> all_cores(const Topology& topology, const Placing& placing) {
  return places_at(topology, placing.count_hardware_threads ? HardwareLevel::hardware_thread
                                                            : HardwareLevel::core);
}

// `asker` and `kind` are for the error.
std::vector<Processors> picked(const std::vector<Processors>& places,
                               const std::vector<int>& numbers, std::string_view asker,
                               std::string_view kind) {
  if (numbers.empty()) return places;
  std::vector<Processors> result;
  for (const int number : numbers) {
    if (number >= std::ssize(places))
      fail(Fault::invalid_argument, "{} names {} {}, but this job may use only those from 0 to {}",
           asker, kind, number, std::ssize(places) - 1);
    result.push_back(places[number]);
  }
  return result;
}

Processors united(const std::vector<Processors>& places) {
  Processors all;
  for (const Processors& place : places) all.insert(all.end(), place.begin(), place.end());
  std::sort(all.begin(), all.end());
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

// What each place has of `allowed`.
std::vector<Processors> confined(std::vector<Processors> places, const Processors& allowed) {
  for (Processors& place : places)
    std::erase_if(place, [&](int one) { return !std::ranges::binary_search(allowed, one); });
  std::erase(places, Processors());
  return places;
}

std::vector<Processors> listed_cores(const Topology& topology, const Placing& placing) {
  return picked(all_cores(topology, placing), placing.cores, "the list of cores", "core");
}

std::vector<Processors> places_for(const Topology& topology, const Placing& placing) {
  std::vector<Processors> cores = listed_cores(topology, placing);
  if (placing.level == HardwareLevel::core) return cores;
  return confined(places_at(topology, placing.level), united(cores));
}

Placement place_by_rank_file(const Placing& placing, int ranks) {
  if (ranks > std::ssize(placing.rank_file))
    fail(Fault::invalid_argument, "the job has {} ranks, but the rank file places only {}", ranks,
         placing.rank_file.size());
  const Topology topology;
  const std::vector<Processors> cores = all_cores(topology, placing);
  const std::vector<Processors> packages = places_at(topology, HardwareLevel::package);
  Placement placement;
  for (const RankEntry& entry : std::span(placing.rank_file).first(ranks)) {
    std::vector<Processors> slot;
    for (const CoreChoice& choice : entry.slot) {
      const std::vector<Processors> among =
          choice.package
              ? confined(cores, picked(packages, {*choice.package}, entry.place, "package")[0])
              : cores;
      slot.push_back(united(picked(among, choice.cores, entry.place, "core")));
    }
    placement.push_back(united(slot));
  }
  return placement;
}

std::vector<Processors> joined(const std::vector<Processors>& places, size_t width) {
  std::vector<Processors> result(std::max<size_t>(places.size() / width, 1));
  for (size_t i = 0; i < std::min(places.size(), result.size() * width); ++i)
    result[i / width].insert(result[i / width].end(), places[i].begin(), places[i].end());
  return result;
}

// The first `run` places of each object of `level`, then the next of each, and so on. An object
// that has fewer gives them again.
std::vector<Processors> dealt(const Topology& topology, HardwareLevel level, size_t run,
                              const std::vector<Processors>& places) {
  std::vector<std::vector<Processors>> hands;
  for (const Processors& place : places) {
    const size_t owner = topology.enclosing(level, place).value_or(0);
    hands.resize(std::max(hands.size(), owner + 1));
    hands[owner].push_back(place);
  }
  std::vector<Processors> result;
  for (size_t first = 0; result.size() < places.size(); first += run)
    for (const std::vector<Processors>& hand : hands)
      for (size_t next = first; first < hand.size() && next < first + run; ++next)
        result.push_back(hand[next % hand.size()]);
  return result;
}

}  // namespace

int default_rank_count(const Options& options, int threads) {
  const Placing& placing = options.placing;
  if (!placing.rank_file.empty()) return static_cast<int>(placing.rank_file.size());
  if (placing.ranks_each != 0 && !placing.spread) return placing.ranks_each;
  if (placing.ranks_each == 0 && placing.cores.empty() && options.slots != 0) return options.slots;

  const Topology topology;
  const std::vector<Processors> cores = listed_cores(topology, placing);
  if (placing.ranks_each != 0)
    return placing.ranks_each *
           static_cast<int>(confined(places_at(topology, *placing.spread), united(cores)).size());
  const int width = placing.places_per_rank != 0 ? placing.places_per_rank : threads;
  return std::max(std::min(static_cast<int>(cores.size()), usable_processor_count()) / width, 1);
}

Placement place_ranks(const Placing& placing, int ranks, int threads) {
  if (!placing.rank_file.empty()) return place_by_rank_file(placing, ranks);
  const auto unbound = [&] {
    if (placing.cores.empty()) return Placement();
    return Placement(ranks, united(listed_cores(Topology(), placing)));
  };
  if (placing.bind == Placing::never) return unbound();
  const bool asked = placing.bind == Placing::always || placing.places_per_rank != 0;
  const int width = asked ? std::max(placing.places_per_rank, 1) : threads;
  if (!asked) {
    // Under a CPU quota the processors are shared with other containers, which would all pick the
    // same first ones.
    const int allowed = static_cast<int>(allowed_processors().size());
    if (ranks > allowed / width || usable_processor_count() < allowed) return unbound();
  }

  const Topology topology;
  std::vector<Processors> places = places_for(topology, placing);
  if (!asked && ranks > static_cast<int>(places.size()) / width) return unbound();
  places = joined(places, width);
  if (placing.spread)
    places = dealt(topology, *placing.spread, std::max(placing.ranks_each, 1), places);

  Placement placement;
  for (int rank = 0; rank < ranks; ++rank) placement.push_back(places[rank % places.size()]);
  return placement;
}

}  // namespace plumb::launch
