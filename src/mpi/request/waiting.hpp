#pragma once

#include <mpi.h>

#include <span>

#include "src/events/waiting.hpp"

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
  explicit Waiting(std::span<const MPI_Request> requests) : requests_(requests) {}

 private:
  void describe(Awaited& awaited) const override;

  Peer send_;
  Peer receive_;  // also a probe
  std::span<const MPI_Request> requests_;
};

}  // namespace plumb::mpi
