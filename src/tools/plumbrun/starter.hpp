#pragma once

#include "src/tools/plumbrun/jobs.hpp"
#include "src/tools/plumbrun/leftovers.hpp"
#include "src/tools/plumbrun/options.hpp"
#include "src/tools/plumbrun/output.hpp"
#include "src/tools/plumbrun/process.hpp"
#include "src/tools/plumbrun/valgrind.hpp"

namespace plumb::launch {

// Turns commands into processes.
class Starter {
 public:
  Starter(const Options& options, Output& output, std::string address);

  // Fills in `job` and starts its ranks. `folder` is where relative names start, and `running` is
  // the number of ranks that other jobs have. Throws CannotRun or Error, maybe with some started.
  void start(LaunchedJob& job, std::vector<SpawnCommand> commands, const std::string& folder,
             int running);

  int processors() const { return processors_; }
  ValgrindLogs& valgrind_logs() { return valgrind_logs_; }
  const Leftovers& leftovers() const { return leftovers_; }

 private:
  int count_ranks(std::vector<SpawnCommand>& commands, int running) const;
  ProcessPlan plan_for(const SpawnCommand& command, const std::string& folder) const;
  void show_place(const Rank& rank, const std::string& program, const Processors& processors);
  void start_rank(Rank& rank, int size, ProcessPlan plan);

  const Options& options_;
  Output& output_;
  Environment environment_;
  int processors_ = usable_processor_count();
  int threads_;
  // The limit that the ranks get, and the raised one of this process.
  rlimit open_files_{};
  ValgrindLogs valgrind_logs_;
  Leftovers leftovers_;
};

}  // namespace plumb::launch
