#include "src/audit/profile/peers.hpp"

#include "device/platform/clock.hpp"
#include "src/audit/mailbox.hpp"

namespace plumb::audit {
namespace {

// A shorter excuse is not worth a note, on a node and between nodes.
constexpr int64_t least_excuse = 10'000;
constexpr int64_t least_remote_excuse = 100'000;
// A shorter absence is added to the one before it.
constexpr int64_t least_absence = 10'000;

}  // namespace

Peers::Peers(Device& device, JobClock& clock, const WaitHistory& history)
    : device_(device),
      clock_(clock),
      history_(history),
      eager_limit_(device.settings().integer("PLUMB_EAGER_LIMIT")) {
  // A note must fit one packet. Where it does not, all messages count as small.
  if (eager_limit_ < sizeof(Note)) eager_limit_ = SIZE_MAX;
}

Envelope Peers::envelope(int source) const {
  return {device_.job_view().context().on(Channel::control), source, Mailbox::profile};
}

void Peers::tell(int rank, int64_t ready, Mark in_step, bool needs_time) {
  if (rank == unknown_rank || rank == device_.job_view().rank() || eager_limit_ == SIZE_MAX) return;
  Peer& peer = peers_[rank];
  const int64_t since =
      std::max(std::exchange(peer.waited_at_send, history_.total()), in_step.waited);
  if (!needs_time && history_.total() - since < least_excuse) return;
  Connection& connection = device_.connections()[ProcessId{rank}];
  const Excuse excuse = history_.since(since, rank);
  const int64_t least = connection.link->is_remote() ? least_remote_excuse : least_excuse;
  // Without credit a send would poll, and this may be inside a poll.
  if ((!needs_time && excuse.waited < least) || !connection.credit.is_available()) return;
  const int64_t away = std::max<int64_t>(ready - std::exchange(peer.away_since, ready), 0);
  send(connection, {clock_.to_job(ready), away, excuse.waited >= least ? excuse : Excuse()});
}

void Peers::send(Connection& connection, const Note& note) {
  Messenger& messenger = device_.messenger();
  const Envelope own = envelope(device_.job_view().rank());
  while (!letters_.empty() && letters_.front().send.done.is_set()) letters_.pop_front();
  if (messenger.try_send(connection.process, own, Buffer::of(note))) return;
  Letter& letter = letters_.emplace_back();
  letter.note = note;
  messenger.start(letter.send, connection.process, own, Buffer::of(letter.note));
}

void Peers::read_notes() {
  Messenger& messenger = device_.messenger();
  while (messenger.matcher().messages().first()) {
    ClaimedMessage message = messenger.claim(envelope(any_source));
    if (!message) return;
    // One that had to queue may have lost its credit meanwhile, and come as an offer.
    const bool is_whole = message->kind == protocol::eager;
    const int rank = message->envelope().source;
    Note note{};
    Receive receive;
    messenger.start(receive, std::move(message), is_whole ? Buffer::of(note) : Buffer());
    if (is_whole) read(peers_[rank], note);
  }
}

void Peers::read(Peer& peer, const Note& note) {
  // Not the end of the call: since then another thread may have taken in later notes.
  const int64_t ready = clock_.from_job(note.ready, now_nanoseconds());
  if (note.excuse.waited != 0) {
    peer.excuse = note.excuse;
    peer.excused_at = {ready, peer.waited_at_receipt};
  }
  if (note.away < least_absence) {
    peer.absences[0].end += note.away;
    return;
  }
  std::shift_right(peer.absences.begin(), peer.absences.end(), 1);
  peer.absences[0] = {ready - note.away, ready};
}

int64_t Peers::lateness_between(int rank, int64_t start, int64_t end) {
  if (rank == unknown_rank) return 0;
  int64_t late = 0;
  for (const Absence& absence : peers_[rank].absences)
    late += std::max<int64_t>(std::min(absence.end, end) - std::max(absence.start, start), 0);
  return late;
}

Lateness Peers::with_excuse(int rank, int64_t nanoseconds, Mark in_step) {
  if (rank == unknown_rank) return {nanoseconds};
  const Peer& peer = peers_[rank];
  if (peer.excused_at.time < in_step.time) return {nanoseconds, rank};
  return {nanoseconds, rank, static_cast<int>(peer.excuse.cause),
          std::max(peer.excused_at.waited, in_step.waited) + peer.excuse.waited};
}

void Peers::heard_from(int rank, int64_t moving) {
  if (rank == unknown_rank) return;
  Peer& peer = peers_[rank];
  peer.waited_at_receipt = history_.total();
  peer.away_since += moving;
}

}  // namespace plumb::audit
