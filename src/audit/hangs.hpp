#pragma once

#include <pthread.h>

#include <optional>

#include "src/audit/deadlock.hpp"
#include "src/audit/hang_collector.hpp"
#include "src/audit/network_deadlock.hpp"
#include "src/audit/waits.hpp"

namespace plumb::audit {

// Posts this rank's long waits on the node's board, and reads the board once one has lasted
// PLUMB_HANG_SECONDS. It runs in the waiting threads, and has none of its own.
class HangWatch final : public Events, NetworkDeadlockProof::Rank {
 public:
  // Collective over the job. With `holds_sends` it looks for deadlocks whatever the setting.
  HangWatch(Device& device, const Clients& clients, CallSites& sites, bool holds_sends);

  void note_finalize();

 private:
  struct ThreadWait {
    int64_t since = 0;
    int64_t last_seen = 0;
    bool has_polled = false;
    std::optional<WaitDescription> description;
  };

  // A run of calls that test and find nothing.
  struct Spin {
    int64_t since = 0;
    int64_t last_seen = 0;
    uint64_t times = 0;
    std::optional<WaitDescription> description;
  };

  void entering(const ApplicationCall& call) override;
  void called(const CollectiveArguments& arguments, Operation::Form /*form*/) override {
    note_collective_on(arguments.party);
  }
  void constructing(const Party& parent, Operation::Form /*form*/) override {
    note_collective_on(parent);
  }
  void stalled(int64_t nanoseconds) override;
  void polled(uint64_t times) override;
  void resumed() override;
  std::optional<uint64_t> state_of_waits() const override;
  std::string_view encoded_waits() const override { return posted_notice_; }
  void deadlock_is_proven(const Findings& waits) override;

  void note_movement();
  void post_notice();
  void count_round(ThreadWait& wait);
  // What could end this rank's waits besides a message from the job; null if nothing.
  const char* outside_waker() const;
  void examine(int64_t since, int64_t now);
  void report_slowness(int64_t since, int64_t now);

  Device& device_;
  const Clients& clients_;
  CallSites& sites_;
  // 0 if slow waits are not reported.
  int64_t patience_;
  bool holds_sends_;
  Board board_;
  bool is_one_node_;
  HangCollector collector_;
  DeadlockProof proof_;
  std::optional<NetworkDeadlockProof> network_proof_;

  std::map<pthread_t, ThreadWait> waits_;
  uint64_t waits_ended_ = 0;
  Spin spin_;
  // No call of another kind has been made since the spin was last seen.
  std::atomic<bool> is_spin_unbroken_ = false;
  Board::Calm calm_;
  uint64_t messages_sent_ = 0;
  bool is_connected_ = false;
  const char* posted_waker_ = nullptr;
  std::string posted_notice_;
};

}  // namespace plumb::audit
