#pragma once

#include <gtest/gtest.h>

#include "device/collective/reference/rehearsal.hpp"
#include "device/simulation/simulation.hpp"

namespace plumb::test {

// Limits so small that a few hundred bytes take every path: segments, pipelines and rendezvous.
inline Settings tiny_limits() {
  return Settings().set("PLUMB_SEGMENT_BYTES", "1024").set("PLUMB_EAGER_LIMIT", "96");
}

// Only a blocking operation uses an area, so an algorithm that is named gets one where it could.
inline Task rehearse_on_world(SimulatedRank& rank, Trial trial, Choice choice) {
  Operation operation(rank.world(), choice.algorithm && rank.device().services().node_memory
                                        ? Operation::blocking
                                        : Operation::nonblocking);
  co_await rehearse(Team(operation), trial, choice);
}

inline void expect_right(Simulation& simulation, const Trial& trial, Choice choice = {}) {
  try {
    simulation.run([&](SimulatedRank& rank) { return rehearse_on_world(rank, trial, choice); });
  } catch (const std::exception& error) {
    throw std::runtime_error((choice.algorithm ? choice.name() : "the rules' choice") + " on " +
                             std::to_string(simulation.size()) + " ranks, " + trial.describe() +
                             "\n" + error.what());
  }
}

}  // namespace plumb::test
