#pragma once

#include <span>

#include "src/events/waiting.hpp"
#include "src/mpi/base/front.hpp"

namespace plumb::mpi {

class Comm;

// What this thread's blocking point-to-point call or wait is waiting for, for the hang report.
class Waiting final : DescribedWait {
 public:
  struct Peer {
    const Comm* comm = nullptr;
    int rank = MPI_PROC_NULL;  // MPI_PROC_NULL if this half is not waited for
    int tag = 0;
  };

  Waiting(Peer to, Peer from) : send_(to), receive_(from) {}
  // Some may be null, inactive or done.
  Waiting(HandleList<Kind::request> requests, size_t count) : requests_(requests), count_(count) {}

 private:
  void describe(Awaited& awaited) const override;

  Peer send_;
  Peer receive_;  // also a probe
  HandleList<Kind::request> requests_;
  size_t count_ = 0;
};

}  // namespace plumb::mpi
