#include "src/audit/network_deadlock.hpp"

#include <algorithm>

namespace plumb::audit {

NetworkDeadlockProof::NetworkDeadlockProof(Device& device, Rank& rank)
    : device_(device),
      rank_(rank),
      mailbox_(device, Mailbox::quiet),
      own_rank_(device.job_view().rank()),
      first_child_(int64_t{own_rank_} * fan_out + 1),
      children_(std::clamp<int64_t>(device.job_view().size() - first_child_, 0, fan_out)),
      missing_(children_ + 1) {
  mailbox_.listen([this](int from, std::string_view note) { take(from, note); });
}

void NetworkDeadlockProof::note_silence() {
  if (std::exchange(awaits_silence_, false)) answer_when_all_have();
}

// From the parent, a wave's number. From a child, whether its part has moved, and its waits.
void NetworkDeadlockProof::take(int from, std::string_view note) {
  if (has_stopped_) return;
  if (from < own_rank_) return begin_wave(note[0]);
  has_moved_ |= note[0] != 0;
  waits_.add_encoded(note.substr(1));
  answer_when_all_have();
}

void NetworkDeadlockProof::begin_wave(int number) {
  wave_ = number;
  missing_ = children_ + 1;
  has_moved_ = false;
  waits_ = {};
  for (int child = 0; child < children_; ++child)
    send(static_cast<int>(first_child_ + child), std::string(1, static_cast<char>(number)));
  awaits_silence_ = number % 2 == 0;
  if (awaits_silence_) return;
  flushing_ = flush();
  flushing_.start();
}

Task NetworkDeadlockProof::flush() {
  std::vector<ProcessId> peers = device_.connections().peers();
  std::erase_if(peers, [&](ProcessId peer) { return !device_.directory().in_own_job(peer); });
  co_await device_.messenger().flush(std::move(peers));
  answer_when_all_have();
}

void NetworkDeadlockProof::answer_when_all_have() {
  if (--missing_ != 0 || has_stopped_) return;
  Messenger& messenger = device_.messenger();
  decltype(last_state_) state;
  if (const std::optional<uint64_t> waits = rank_.state_of_waits();
      waits && !messenger.has_backlog() && !messenger.has_direct_copies())
    state = {*waits, messenger.messages_sent() - notes_sent_};
  has_moved_ |= std::exchange(last_state_, state) != state || !state;
  const bool is_last = wave_ == waves_needed - 1 && !has_moved_;
  if (is_last) waits_.add_encoded(rank_.encoded_waits());

  if (own_rank_ != 0) {
    std::string note = is_last ? waits_.encode() : "";
    if (note.size() >= Mailbox::longest_note) note = rank_.encoded_waits();
    return send((own_rank_ - 1) / fan_out, static_cast<char>(has_moved_) + note);
  }
  if (is_last) return rank_.deadlock_is_proven(waits_);
  // The first wave only takes the state that the others compare with.
  begin_wave(has_moved_ && wave_ != 0 ? 0 : wave_ + 1);
}

void NetworkDeadlockProof::send(int rank, std::string note) {
  ++notes_sent_;
  mailbox_.send(rank, std::move(note));
}

}  // namespace plumb::audit
