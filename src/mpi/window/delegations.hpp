#pragma once

#include "src/mpi/window/activity.hpp"
#include "src/mpi/window/kernel_access.hpp"
#include "src/mpi/window/notices.hpp"

namespace plumb::mpi {

// The origin's side of delegations: see delegation_queue.hpp. A call that waits drives progress, so
// other threads may use the queue meanwhile.
class Delegations final : Work {
 public:
  // `failures` is told of delegations that fail after their call has returned.
  Delegations(ControlChannel channel, const NodeArea& area, Notices& notices, Activities& failures)
      : channel_(channel), area_(area), notices_(notices), failures_(failures) {}

  // The target has let a delegation lapse, and has not been in MPI since.
  bool is_absent(int target) { return !peers_.empty() && is_absent(peers_[target], target); }
  // Queues the access, and returns how many of its bytes: all, unless the target turns out absent
  // on the way. The operand of those is free at once.
  size_t offer(const Access& access);
  // Completes the delegations for a target, or for every_target.
  void settle(int target) {
    if (oldest_ != next_) settle_up_to(next_, target);
  }
  bool has_results_pending() const { return results_pending_ != 0; }

 private:
  static constexpr uint64_t none = UINT64_MAX;
  struct Peer {
    // Its count of notices seen when it last let a delegation lapse.
    uint64_t absent_at = none;
    // From the first to the last of its delegations that no notice has covered.
    DelegationRange unannounced;
  };
  struct Description final : Counted {
    Ref<const Layout> layout;
    uint64_t number = 0;
    std::vector<std::byte> bytes;
  };
  // What the origin keeps of a delegation.
  struct Pending {
    int target = 0;
    bool is_over = true;
    // Where the queue's data are free up to, once it is over.
    uint64_t data_end = 0;
    const std::byte* data = nullptr;
    Buffer result;
    Ref<const Layout> result_layout;
    Ref<const Description> description;
  };

  bool is_absent(Peer& peer, int target);
  Ref<const Description> describe(const Layout& layout);
  std::byte* make_room(size_t bytes);
  void post(const Access& access, size_t skipped, size_t bytes,
            const Ref<const Description>& description);
  bool announce(int target);
  void run() override;

  void settle_up_to(uint64_t end, int target);
  void glance_at_newest(int target);
  void await(uint64_t serial);
  int64_t patience_for(uint64_t serial);
  void withdraw(int target);
  void run_withdrawn(uint64_t serial, KernelBatch& batch);
  void end(uint64_t serial);

  DelegationQueue& queue() const { return area_.queue_of(channel_.rank()); }
  Pending& pending(uint64_t serial) { return pending_[serial % DelegationQueue::length]; }
  bool is_over(uint64_t serial) { return serial < oldest_ || pending(serial).is_over; }

  ControlChannel channel_;
  const NodeArea& area_;
  Notices& notices_;
  Activities& failures_;
  // Both are empty until the first delegation.
  std::vector<Peer> peers_;
  std::vector<Pending> pending_;
  // Serials; and positions in the queue's data, which count on past its end.
  uint64_t oldest_ = 0;
  uint64_t next_ = 0;
  uint64_t data_start_ = 0;
  uint64_t data_end_ = 0;
  size_t results_pending_ = 0;
  // Of some datatypes that were used lately.
  std::map<const Layout*, Ref<const Description>> descriptions_;
  uint64_t descriptions_made_ = 0;
};

}  // namespace plumb::mpi
