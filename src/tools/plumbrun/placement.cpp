#include "src/tools/plumbrun/placement.hpp"

#include <algorithm>

namespace plumb::launch {
namespace {

std::vector<Processors> places_for(const Topology& topology, const Placing& placing) {
  const bool threads = placing.count_hardware_threads && placing.level == HardwareLevel::core;
  std::vector<Processors> places =
      topology.places(threads ? HardwareLevel::hardware_thread : placing.level);
  // Some virtual machines describe no cores or caches.
  return places.empty() ? topology.places(HardwareLevel::hardware_thread) : places;
}

std::vector<Processors> joined(const std::vector<Processors>& places, size_t width) {
  std::vector<Processors> result(std::max<size_t>(places.size() / width, 1));
  for (size_t i = 0; i < std::min(places.size(), result.size() * width); ++i)
    result[i / width].insert(result[i / width].end(), places[i].begin(), places[i].end());
  return result;
}

// The first place of each object of `level`, then the second of each, and so on.
std::vector<Processors> dealt(const Topology& topology, HardwareLevel level,
                              const std::vector<Processors>& places) {
  std::vector<std::vector<Processors>> hands;
  for (const Processors& place : places) {
    const size_t owner = topology.enclosing(level, place).value_or(0);
    hands.resize(std::max(hands.size(), owner + 1));
    hands[owner].push_back(place);
  }
  std::vector<Processors> result;
  for (size_t round = 0; result.size() < places.size(); ++round)
    for (const std::vector<Processors>& hand : hands)
      if (round < hand.size()) result.push_back(hand[round]);
  return result;
}

}  // namespace

int default_rank_count(const Placing& placing, int threads) {
  const Placing cores{.count_hardware_threads = placing.count_hardware_threads};
  const int count = static_cast<int>(places_for(Topology(), cores).size());
  const int width = placing.places_per_rank != 0 ? placing.places_per_rank : threads;
  return std::max(std::min(count, usable_processor_count()) / width, 1);
}

Placement place_ranks(const Placing& placing, int ranks, int threads) {
  if (placing.bind == Placing::never) return {};
  const bool asked = placing.bind == Placing::always || placing.places_per_rank != 0;
  const int width = asked ? std::max(placing.places_per_rank, 1) : threads;
  if (!asked) {
    // Under a CPU quota the processors are shared with other containers, which would all pick the
    // same first ones.
    const int allowed = static_cast<int>(allowed_processors().size());
    if (ranks > allowed / width || usable_processor_count() < allowed) return {};
  }

  const Topology topology;
  std::vector<Processors> places = places_for(topology, placing);
  if (!asked && ranks > static_cast<int>(places.size()) / width) return {};
  places = joined(places, width);
  if (placing.spread) places = dealt(topology, *placing.spread, places);

  Placement placement;
  for (int rank = 0; rank < ranks; ++rank) placement.push_back(places[rank % places.size()]);
  return placement;
}

}  // namespace plumb::launch
