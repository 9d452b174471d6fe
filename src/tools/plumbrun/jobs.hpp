#pragma once

#include <list>
#include <map>
#include <memory>

#include "device/bootstrap/local_channel.hpp"
#include "src/tools/plumbrun/watch.hpp"

namespace plumb::launch {

struct LaunchedJob;

// A place in a job. The process that plumbrun starts for it may be a wrapper, under which one MPI
// process after another joins.
struct Rank {
  LaunchedJob* job;
  int number;
  int application;
  // The process that plumbrun started, until it is reaped.
  pid_t child = 0;
  int wait_status = 0;
  // The MPI process that has joined, while its channel is open.
  pid_t member = 0;
  int joins = 0;
  // Between MPI_Init and MPI_Finalize.
  bool active = false;
  // When its member's channel closed while it was active, and when to stop waiting for its child.
  int64_t vanished_at = no_deadline;
  int64_t lost_at = no_deadline;
  bool finished = false;

  // "rank 3", or "rank 3 of spawned job 1".
  std::string name() const;
};

// What the ranks' Nth joins share.
struct Generation {
  uint32_t id = fresh_job_id();
  // Made for the first rank that asks, which from then on cannot do without the others.
  SharedMemory arena;
  size_t joined = 0;
};

struct LaunchedJob {
  int number = 0;
  std::vector<Rank> ranks;
  bool oversubscribed = false;
  // Those that some ranks have joined and others have not.
  std::map<int, std::shared_ptr<Generation>> forming;

  std::string parent_port;
  // Where the spawning process waits until every rank has joined, and for how long.
  std::optional<ControlChannel> spawner;
  int64_t spawn_deadline = no_deadline;
  // The spawn failed, so the ends of its processes are no one's fault.
  bool abandoned = false;
};

inline std::string Rank::name() const {
  return "rank " + std::to_string(number) +
         (job->number == 0 ? "" : " of spawned job " + std::to_string(job->number));
}

}  // namespace plumb::launch
