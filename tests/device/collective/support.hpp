#pragma once

#include <gtest/gtest.h>

#include "device/collective/reference/rehearsal.hpp"
#include "device/simulation/simulation.hpp"

namespace plumb::test {

// Limits so small that a few hundred bytes take every path: segments, pipelines and rendezvous.
inline Settings tiny_limits() {
  return Settings().set("PLUMB_SEGMENT_BYTES", "1024").set("PLUMB_EAGER_LIMIT", "96");
}

inline Task rehearse_on_world(SimulatedRank& rank, Trial trial, Choice choice) {
  Operation operation(rank.world(), Operation::nonblocking);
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
