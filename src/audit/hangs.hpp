#pragma once

#include <pthread.h>

#include <optional>

#include "src/audit/deadlock.hpp"
#include "src/audit/hang_collector.hpp"
#include "src/audit/waits.hpp"

namespace plumb::audit {

// Posts this rank's long waits on the node's board, and reads the board once one has lasted
// PLUMB_HANG_SECONDS. It runs in the waiting threads, and has none of its own.
class HangWatch final : StallObserver {
 public:
  // Collective over the job.
  HangWatch(Device& device, const Clients& clients, CallSites& sites);
  ~HangWatch();

  Events& witness() { return witness_; }

 private:
  struct ThreadWait {
    int64_t since = 0;
    int64_t last_seen = 0;
    bool has_polled = false;
    std::optional<WaitDescription> description;
  };

  void stalled(int64_t nanoseconds) override;
  void resumed() override;

  void note_movement();
  void post_notice();
  void count_round(ThreadWait& wait);
  // What could end this rank's waits besides a message from the job; null if nothing.
  const char* hope() const;
  void examine(const ThreadWait& wait, int64_t now);

  Device& device_;
  const Clients& clients_;
  CallSites& sites_;
  int64_t patience_;
  Board board_;
  bool is_one_node_;
  HangCollector collector_;
  DeadlockProof proof_;
  CollectiveWitness witness_;

  std::map<pthread_t, ThreadWait> waits_;
  Board::Calm calm_;
  uint64_t messages_sent_ = 0;
  bool is_connected_ = false;
  const char* posted_hope_ = nullptr;
  std::string posted_notice_;
};

}  // namespace plumb::audit
