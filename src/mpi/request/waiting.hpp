#pragma once

#include <mpi.h>

#include <span>

namespace plumb::mpi {

class Comm;

// What this thread's blocking point-to-point call or wait is waiting for, for the hang report.
class Waiting {
 public:
  struct Peer {
    const Comm* comm = nullptr;
    int rank = MPI_PROC_NULL;  // MPI_PROC_NULL if this half is not waited for
    int tag = 0;
  };

  Waiting(Peer to, Peer from) : send(to), receive(from) { current_ = this; }
  Waiting(std::span<const MPI_Request> handles, bool any) : requests(handles), any_will_do(any) {
    current_ = this;
  }
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;
  ~Waiting() { current_ = outer_; }

  // Null if the thread is in no such call.
  static const Waiting* current() { return current_; }

  Peer send;
  Peer receive;  // also a probe
  // Some may be null, inactive or done. See Request::describe_peer and Request::owner.
  std::span<const MPI_Request> requests;
  bool any_will_do = false;

 private:
  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local Waiting* current_ =
      nullptr;
  Waiting* outer_ = current_;
};

}  // namespace plumb::mpi
