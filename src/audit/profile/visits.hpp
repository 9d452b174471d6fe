#pragma once

#include <list>

#include "src/audit/profile/accounts.hpp"
#include "src/audit/profile/meetings.hpp"
#include "src/events/events.hpp"

namespace plumb::audit {

// An operation, or one peer's part in it, on which a call has spent time.
struct Activity {
  // How its waiting is known.
  enum Kind : uint8_t {
    never_waits,
    // A small message is waited for until it is done.
    until_done,
    // From the notes of `peer`.
    by_notes,
    by_meeting,
  };
  static constexpr int64_t with_the_call = INT64_MAX;

  Row* row = nullptr;
  Kind kind = never_waits;
  int peer = unknown_rank;
  size_t bytes = 0;
  // 0 if it was done as soon as it began.
  int64_t done_at = with_the_call;
  Ref<PartyState> party;
  Ref<Meeting> meeting;
};

// One call of the application's, while it lasts.
struct Visit {
  const ApplicationCall* call;
  CallSites::Id site;
  // The profile was on when it began.
  bool counts;
  int64_t start;
  // Null until it has named a communicator, window or file.
  Row* row;
  // The time of the calls that its callbacks have made.
  int64_t nested;
  // Its request will say by itself when it ends.
  bool has_own_request;
  // The size of the party from which it makes another, or 0.
  int parent_size;
  // Its time goes to these, if there are any.
  std::vector<Activity> activities;
};

// Times the calls of a rank's threads, and charges each to the operations that it started or ended.
// Every function needs the lock.
class Visits {
 public:
  // Collective over the job.
  Visits(Device& device, CallSites& sites);

  void enter(const ApplicationCall& call);
  void leave(const ApplicationCall& call, int64_t now);
  // Of the calling thread, or null.
  Visit* current();
  void switch_on(bool is_on);
  // The run is over, and nothing more is sent.
  void stop();
  // Collective over the job.
  Profile finish();

  PartyState& state_of(const Party& party);
  // The row for a site's operations on `party`, which is also the current call's if it is from
  // there.
  Row& row_of(const Party& party, PartyState& state, CallSites::Id site);
  Row& row_of(const Party& party, PartyState& state);
  // The current call has spent time on it.
  void add(const Activity& activity);

  int rank_in_job(ProcessId process) const {
    return device_.directory().in_own_job(process) ? static_cast<int>(process) : unknown_rank;
  }
  bool is_large(size_t bytes) const { return peers_.is_large(bytes); }
  // The current call is about to do something that `rank` may be waiting for. `party` may be null.
  void tell(int rank, const PartyState* party, bool needs_time);

  enum class Manner { waits_for_all, blocking, nonblocking };
  // Every member calls it for each collective call. Null if there is no meeting.
  Ref<Meeting> meet(const Party& party, PartyState& state, Manner manner, bool is_root = false);

  Accounts& accounts() { return accounts_; }

 private:
  // Of the activities that are of some kinds, the one that was waited for longest.
  struct Longest {
    void consider(const Activity& candidate, const Lateness& late) {
      if (late.nanoseconds > lateness.nanoseconds) activity = &candidate, lateness = late;
    }
    const Activity* activity = nullptr;
    Lateness lateness;
  };

  Visit* find(const ApplicationCall* call);
  int64_t time_of_call();
  Mark in_step_with(const PartyState* party) const;
  void settle(Visit& visit, int64_t start, int64_t end);
  Longest longest_announced(const Visit& visit, int64_t start, int64_t end);
  Longest longest_small(const Visit& visit, int64_t start, int64_t end);
  void note_collective(const Activity& activity);
  void settle_later(const Activity& activity, int64_t start, int64_t end, int64_t most);

  Device& device_;
  CallSites& sites_;
  Accounts accounts_;
  JobClock clock_;
  Peers peers_;
  Meetings meetings_;
  Mark job_in_step_;
  // Calls that may have given a new name to something. It starts at 1, which no state has.
  uint64_t namings_ = 1;

  std::list<Visit> visits_;
  std::list<Visit> spare_visits_;
  bool is_on_ = false;
  bool has_stopped_ = false;
  // The profile has been on for `run_`, and again since `on_since_`. The next three are the same
  // for the time that some thread has been in a call.
  int64_t run_ = 0;
  int64_t on_since_ = 0;
  int64_t in_mpi_ = 0;
  int64_t in_mpi_since_ = 0;
  int calls_under_way_ = 0;
};

}  // namespace plumb::audit
