#pragma once

#include <deque>
#include <unordered_map>

#include "device/geometry/device.hpp"
#include "src/audit/profile/clock.hpp"
#include "src/audit/profile/wait_history.hpp"

namespace plumb::audit {

// How long a call waited, for whom, and how much of that is owed to a third rank.
struct Lateness {
  int64_t nanoseconds = 0;
  int rank = unknown_rank;
  // The late rank's excuse holds until this rank's total of waiting reaches `excused_until`.
  int cause = unknown_rank;
  int64_t excused_until = 0;
  // For so much of the time, this rank had not even come to an earlier collective.
  int straggler = unknown_rank;
  int64_t straggled = 0;
};

// Tells the ranks that this one has messages with when it was ready for them, and why no sooner.
//
// A note goes ahead of a message, on the job's control channel, and waits among the unmatched ones
// until it is read. A small message needs none unless its sender has an excuse: it is waited for
// until it arrives.
class Peers {
 public:
  Peers(Device& device, JobClock& clock, const WaitHistory& history);

  // Whether a send of this size has a note in any case.
  bool is_large(size_t bytes) const { return bytes > eager_limit_; }
  // Since `ready` this rank has been at a point that `rank` may be waiting for. The two were last
  // known to be in step at `in_step`.
  void tell(int rank, int64_t ready, Mark in_step, bool needs_time);
  void read_notes();

  // For how much of that time the notes say that `rank` was not yet ready.
  int64_t lateness_between(int rank, int64_t start, int64_t end);
  Lateness with_excuse(int rank, int64_t nanoseconds, Mark in_step);
  // A call has ended that depended on `rank`, and that spent so long moving data.
  void heard_from(int rank, int64_t moving);

 private:
  struct Note {
    int64_t ready;
    // How long before that, since its previous note, the rank did other things than move this
    // pair's data.
    int64_t away;
    Excuse excuse;
  };
  struct Absence {
    int64_t start = 0;
    int64_t end = 0;
  };
  struct Peer {
    // This rank's total of waiting when it last sent to the peer, and last heard from it.
    int64_t waited_at_send = 0;
    int64_t waited_at_receipt = 0;
    // The time in the last note to it, plus that spent moving data since.
    int64_t away_since = 0;
    // The latest first.
    std::array<Absence, 4> absences;
    Excuse excuse;
    // The time of that note, and `waited_at_receipt` then.
    Mark excused_at;
  };
  struct Letter {
    Note note;
    Send send;
  };

  void send(Connection& connection, const Note& note);
  void read(Peer& peer, const Note& note);
  Envelope envelope(int source) const;

  Device& device_;
  JobClock& clock_;
  const WaitHistory& history_;
  size_t eager_limit_;
  std::unordered_map<int, Peer> peers_;
  // Those that found no room.
  std::deque<Letter> letters_;
};

}  // namespace plumb::audit
