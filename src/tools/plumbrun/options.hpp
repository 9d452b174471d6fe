#pragma once

#include <span>

#include "device/bootstrap/bootstrap.hpp"
#include "device/platform/topology.hpp"
#include "src/tools/plumbrun/rank_file.hpp"

namespace plumb::launch {

// Most ranks of one job on one node.
constexpr int most_ranks = 4096;
// ETIMEDOUT, as from mpirun.
constexpr int timeout_status = 110;
// Between programs on the command line of a task, since srun would take a colon for its own.
constexpr std::string_view task_separator = ":plumbrun:";

struct Placing {
  enum Bind { when_they_fit, never, always };
  Bind bind = when_they_fit;
  HardwareLevel level = HardwareLevel::core;
  // Deal the ranks round the objects of this level.
  std::optional<HardwareLevel> spread;
  // How many to each of those objects, or to each host if there is no such level. 0 if not given.
  int ranks_each = 0;
  bool round_the_hosts = false;
  int places_per_rank = 0;
  bool count_hardware_threads = false;
  // The logical numbers of the cores to use, in order; empty for all.
  std::vector<int> cores;
  std::vector<RankEntry> rank_file;
  bool report = false;
};

// What happens to the ranks' output. The texts are patterns: see rank_output.hpp.
struct OutputStyle {
  std::string tag;
  bool timestamps = false;
  bool merge_stderr = false;
  std::string out_file;
  std::string error_file;
  // What goes to a file goes to plumbrun's own streams too.
  bool copy = false;
};

struct Options {
  // A count of 0 means one rank for each slot or core.
  std::vector<SpawnCommand> programs;
  // NAME=value, for every program.
  Words environment;
  Hosts hosts;
  // Those of the hosts or of the allocation, if that is this host alone. 0 if not known.
  int slots = 0;
  Placing placing;
  OutputStyle output;
  // -1 for none.
  int stdin_rank = 0;
  int timeout_seconds = 0;
  std::vector<int> gdb_ranks;
  bool oversubscribe = false;
  bool valgrind = false;
  bool verbose = false;
  bool quiet = false;
  bool show_map = false;
  bool show_allocation = false;
  bool launch = true;
  bool serve = false;
  bool help = false;
  bool version = false;
  // The launcher that started this plumbrun as one of its tasks, or empty. See task.hpp.
  std::string task_of;

  // For each program, the flags that are mpirun's business, spelled as versions 4 and 5 take them.
  std::vector<Words> mpirun_flags;
  // Those that set `output`.
  Words output_flags;
  // A flag that srun has no way to obey, or empty.
  std::string beyond_srun;

  struct Remark {
    std::string text;
    // It is void if mpirun starts the job.
    bool mpirun_obeys;
  };
  // On flags that have no effect.
  std::vector<Remark> remarks;
};

// Throws Fault::invalid_argument, or Fault::setting for a flag that stands for a setting.
Options parse_options(const Words& words);
std::string usage();

}  // namespace plumb::launch
