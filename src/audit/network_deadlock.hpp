#pragma once

#include "src/audit/mailbox.hpp"
#include "src/audit/report/findings.hpp"

namespace plumb::audit {

// Proves that a job on several nodes will never move again, which needs every rank to be waiting.
//
// Waves go up a tree to rank 0 and down again. In one kind, each rank waits for a time of silence;
// in the other, it flushes its connections. Suppose that through several of each, every rank has
// stayed in the same waits and has started no message. Then all that was sent has long arrived,
// along with the packets that answer it, and has ended no wait.
class NetworkDeadlockProof {
 public:
  // What the proof needs to know of its rank.
  class Rank {
   public:
    // Changes when a wait ends. Empty while anything but a message of the job could end one.
    virtual std::optional<uint64_t> state_of_waits() const = 0;
    virtual std::string_view encoded_waits() const = 0;
    // On rank 0, with all ranks' waits.
    virtual void deadlock_is_proven(const Findings& waits) = 0;

   protected:
    ~Rank() = default;
  };

  NetworkDeadlockProof(Device& device, Rank& rank);

  // Nothing has arrived for a while.
  void note_silence();
  // Finalize has begun, and a note might find nobody there.
  void stop() { has_stopped_ = true; }

 private:
  static constexpr int fan_out = 64;
  static constexpr int waves_needed = 7;

  void take(int from, std::string_view note);
  void begin_wave(int number);
  Task flush();
  void answer_when_all_have();
  void send(int rank, std::string note);

  Device& device_;
  Rank& rank_;
  Mailbox mailbox_;
  int own_rank_;
  int64_t first_child_;
  int children_;
  bool has_stopped_ = false;
  uint64_t notes_sent_ = 0;
  // This rank's waits and messages, when it last answered.
  std::optional<std::pair<uint64_t, uint64_t>> last_state_;

  // Counts from the last movement. The odd ones flush.
  int wave_ = 0;
  // This rank and its children.
  int missing_;
  bool awaits_silence_ = true;
  bool has_moved_ = false;
  Findings waits_;
  Task flushing_;
};

}  // namespace plumb::audit
