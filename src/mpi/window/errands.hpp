#pragma once

#include "src/mpi/window/control_channel.hpp"
#include "src/mpi/window/node_area.hpp"

namespace plumb::mpi {

// A target that is waiting in MPI can do a small access to its private memory sooner than the
// kernel can. So the origin writes the access in its berth and sends a notice, an empty message.
// If the target has not taken the errand within microseconds, the origin withdraws it; it thus
// never depends on the target. A notice with no errand merely wakes its receiver.
class Errands {
 public:
  Errands(ControlChannel channel, const NodeArea& area);

  // True if the target did it.
  bool offer(const Access& access);
  // False if there is no room, in which case the rank has packets to wake it anyway.
  bool notify(int rank);
  // Collective. Waits for the notices that are on their way here.
  void close(Comm& comm);
  Pool& pool() const { return channel_.pool(); }

 private:
  struct Peer {
    uint64_t notices_sent = 0;
    // Its count of notices seen when it last let an offer lapse. It gets no other until that moves.
    uint64_t absent_at = UINT64_MAX;
  };

  Task serve();
  void run(Errand& errand);
  bool await_target(Errand& errand, int target);

  ControlChannel channel_;
  const NodeArea& area_;
  std::vector<Peer> peers_;  // empty until the first notice
  // Another thread may get in while one waits for its errand.
  bool offering_ = false;
  Task task_;
};

}  // namespace plumb::mpi
