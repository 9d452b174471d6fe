#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "device/bootstrap/bootstrap.hpp"
#include "device/platform/topology.hpp"

namespace plumb::launch {

// Most ranks of one job on one node.
constexpr int most_ranks = 4096;

struct Placing {
  enum Bind { when_they_fit, never, always };
  Bind bind = when_they_fit;
  HardwareLevel level = HardwareLevel::core;
  // Deal the ranks round the objects of this level.
  std::optional<HardwareLevel> spread;
  int places_per_rank = 0;
  bool count_hardware_threads = false;
  bool report = false;
};

struct Options {
  // A count of 0 means one rank for each core.
  std::vector<SpawnCommand> programs;
  // NAME=value, for every program.
  std::vector<std::string> environment;
  Placing placing;
  int ranks_per_node = 0;
  // -1 for none.
  int stdin_rank = 0;
  int timeout_seconds = 0;
  bool tag_output = false;
  bool merge_stderr = false;
  bool valgrind = false;
  bool serve = false;
  bool help = false;
  bool version = false;

  bool names_hosts = false;
  // For each program, the flags that mean something to mpirun, as they were given.
  std::vector<std::vector<std::string>> mpirun_flags;
  // Remarks on flags that have no effect on one node.
  std::vector<std::string> notes;
};

// Throws Fault::invalid_argument, or Fault::setting for a flag that stands for a setting.
Options parse_options(std::span<char* const> words);
std::string usage();

}  // namespace plumb::launch
