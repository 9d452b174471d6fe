#pragma once

#include <functional>
#include <optional>

#include "device/geometry/device.hpp"
#include "src/audit/profile/peers.hpp"

namespace plumb::audit {

class Meetings;

// When the last member came to a collective, and because of which rank.
struct LastComing {
  int64_t time = 0;
  int cause = unknown_rank;
};

// What the profile keeps with a geometry.
struct PartyState : Counted {
  // Its index among the labels, and the `namings` that had been made when that was found.
  uint32_t label = 0;
  uint64_t namings = 0;
  // It has other members, and all are of this job.
  bool can_meet = false;
  bool is_whole_job = false;
  // Blocking ones, and the rest. Ranks may order one kind differently against the other.
  std::array<uint32_t, 2> meetings{};
  // This rank's total of waiting when its last collective call here ended.
  int64_t waited_at_call = 0;
  // When all its members were last together.
  Mark in_step;
  // Of its latest meetings, the oldest first. A rank that leaves MPI_Reduce early does its waiting
  // in a later call.
  std::array<LastComing, 4> comings;
};

// A small reduction beside one collective call, which tells every member who came last.
class Meeting final : public Counted, public ListNode<Meeting>, Work {
 public:
  bool is_over() const { return !operation_; }
  // When the last came, if all were waiting for that.
  std::optional<int64_t> together_at() const {
    return is_attended_ ? std::optional(entries_.last.time) : std::nullopt;
  }
  // Once it is over: the part of that time which passed before the latest rank came that the call
  // can have been waiting for.
  Lateness lateness_between(int64_t start, int64_t end) const;

  // If it is set, it runs when the meeting ends.
  std::function<void(const Meeting&)> when_over;

 private:
  friend class Meetings;
  struct Entry {
    int64_t time = INT64_MIN;
    int64_t waited = 0;
    int32_t rank = unknown_rank;
    int32_t cause = unknown_rank;
  };
  struct Entries {
    Entry last;
    // Of a broadcast or scatter, in which a rank may leave before the last has come.
    Entry root;
  };
  static Reduction reduction();
  void run() override;
  void end();

  Meetings* all_ = nullptr;
  Ref<PartyState> party_;
  Entry own_;
  Entries entries_;
  // Those before it.
  decltype(PartyState::comings) comings_;
  bool is_attended_ = false;
  // This rank's total of waiting at the point that excuses count from.
  int64_t waited_before_ = 0;
  std::optional<Operation> operation_;
  Signal done_;
  Task task_;
};

class Meetings {
 public:
  // Collective over the job. It brings the clocks together.
  Meetings(Device& device, JobClock& clock, const WaitHistory& history);
  ~Meetings();

  // About how long a small message takes between nodes; 0 on one node.
  int64_t remote_latency() const { return remote_latency_; }

  struct Visitor {
    Geometry& geometry;
    PartyState& party;
    int64_t time;
    // When the whole job was last together.
    Mark job_in_step;
    bool is_root = false;
  };
  // For a call that no member leaves before all have come. It waits for them.
  Ref<Meeting> attend(const Visitor& visitor);
  // For any other. It goes on in the background.
  Ref<Meeting> begin(const Visitor& visitor, Operation::Form form);

  // Collective over the job. Ends those in the background, or drops them if a member never came.
  void finish();

 private:
  friend class Meeting;
  // A rank that is further ahead waits in its next blocking call.
  static constexpr size_t most_in_background = 1024;

  Ref<Meeting> make(const Visitor& visitor, bool is_blocking_call, Operation::Form form);
  int64_t largest(int64_t own);
  void drop_all();

  Device& device_;
  JobClock& clock_;
  const WaitHistory& history_;
  int64_t remote_latency_ = 0;
  // The list owns them.
  List<Meeting, Meeting> in_background_;
  size_t count_ = 0;
};

}  // namespace plumb::audit
