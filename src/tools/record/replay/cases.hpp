#pragma once

#include "device/collective/reference/trial.hpp"
#include "device/transport/sim/network.hpp"
#include "src/audit/record/collection.hpp"
#include "src/tools/plumb/command.hpp"

// This folder is `plumb replay`, which runs a collection's calls again and checks the results.
namespace plumb::record {

// An entry beyond these is scaled down, as the naive reference takes time by ranks squared.
struct Limits {
  void declare(tool::Flags& flags);
  // The flags that differ from their defaults, each after a space.
  std::string as_flags() const;

  int64_t bytes = 1 << 20;
  int64_t ranks = 32;
  int64_t processes = 8;
  double seconds = 120;
};

// One kind of stress.
struct Mode {
  std::string_view name;
  bool on_processes;
  bool forces_algorithms;
  std::vector<std::pair<std::string_view, std::string_view>> settings;
  NetworkModel network;
};
const std::vector<Mode>& modes();

// The unit that is run, partitioned and reproduced.
struct Case {
  static constexpr int16_t as_chosen = -1;

  // Places in the collection's items, `modes` and the registry.
  uint32_t item;
  uint16_t mode;
  int16_t algorithm;

  const Algorithm* forced() const;
};

// A case, worked out. Every process computes the same.
struct Scenario {
  Scenario(const Item& item, uint16_t mode, const Limits& limits);
  Scenario(const Scenario&) = delete;

  Ref<const Job> job() const;
  // Enough of the call to tell which algorithms can serve it. It points into this scenario.
  Call outline() const;
  // In proportion to the time that one case takes.
  uint64_t cost() const;

  const Item& item;
  const Mode& mode;
  // Of the world that it runs in.
  Shape shape;
  // Of a life cycle's communicator; else all of them.
  int ranks;
  int first_group;
  uint64_t seed;
  Trial trial;
  Reduction reduction;
};

// With `thorough`, every mode forces every algorithm.
std::vector<Case> cases_of(const std::vector<Item>& items, const Limits& limits, bool thorough);

std::string describe(const Case& one, const std::vector<Item>& items);

}  // namespace plumb::record
