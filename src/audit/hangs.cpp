#include "src/audit/hangs.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "device/platform/clock.hpp"
#include "src/audit/parties.hpp"
#include "src/audit/report/hang_report.hpp"
#include "src/audit/report/wording.hpp"

namespace plumb::audit {
namespace {

constexpr int64_t one_second = 1'000'000'000;
// A shorter stall costs nothing here. It is longer than the progress engine takes to lend credit
// to a starved sender, which is the one thing that a waiting rank does unasked.
constexpr int64_t settling_time = 300'000'000;
// How long the report of a slow wait is held back while every rank waits.
constexpr int64_t proving_time = 3 * one_second;

// A loop that is slow in the same way each time is reported once.
uint64_t fingerprint_of(const Findings& findings) {
  Findings essence;
  for (const auto& [subject, tally] : findings.groups())
    if (subject.kind != unreceived_kind) essence.add(subject, {1, 0, 0, tally.ranks});
  return std::hash<std::string>()(essence.encode());
}

// What the application has printed shows how far it got, and is lost if the job is ended.
void flush_output() {
  if (ftrylockfile(stdout) != 0) return;
  std::fflush(stdout);
  funlockfile(stdout);
}

bool only_looks(const char* call) {
  return std::ranges::any_of(
      std::array{"test", "probe", "get_status", "arrived", "advance", "MPI_Wtime"},
      [&](const char* word) { return strcasestr(call, word) != nullptr; });
}

}  // namespace

HangWatch::HangWatch(Device& device, const Clients& clients, CallSites& sites, bool holds_sends)
    : device_(device),
      clients_(clients),
      sites_(sites),
      patience_(device.settings().integer("PLUMB_HANG_SECONDS") * one_second),
      holds_sends_(holds_sends),
      board_(device),
      is_one_node_(board_.ranks().size() == device.job_view().size()),
      collector_(device, is_one_node_) {
  if (holds_sends && !is_one_node_)
    network_proof_.emplace(device, static_cast<NetworkDeadlockProof::Rank&>(*this));
}

void HangWatch::entering(const ApplicationCall& call) {
  if (is_spin_unbroken_.load(std::memory_order_relaxed) && !only_looks(call.name))
    is_spin_unbroken_ = false;
}

void HangWatch::note_finalize() {
  if (network_proof_) network_proof_->stop();
}

void HangWatch::polled(uint64_t times) {
  if (patience_ == 0) return;
  const int64_t now = now_nanoseconds();
  const int64_t interval = now - std::exchange(spin_.last_seen, now);
  const bool has_found = std::exchange(spin_.times, times) >= times;
  if (!is_spin_unbroken_.exchange(true) || has_found) {
    spin_.since = now;
    if (!std::exchange(spin_.description, std::nullopt)) return;
    post_notice();
    if (waits_.empty()) collector_.flush();
  }
  if (now - spin_.since < settling_time) return;
  board_.keep_until(waits_.empty() ? now + std::max(3 * interval, one_second) : 0);
  if (!spin_.description) {
    spin_.description = describe_wait(device_, clients_, sites_, true);
    flush_output();
    post_notice();
  }
  collector_.tick(now, spin_.since);
  report_slowness(spin_.since, now);
}

void HangWatch::stalled(int64_t nanoseconds) {
  const int64_t now = now_nanoseconds();
  const int64_t idle_since = now - nanoseconds;
  ThreadWait& wait = waits_.try_emplace(pthread_self(), ThreadWait{idle_since}).first->second;
  const uint64_t sent = device_.messenger().messages_sent();
  const bool moved = idle_since >= std::exchange(wait.last_seen, now);
  if (std::exchange(messages_sent_, sent) != sent || moved) {
    note_movement();
    wait.description.reset();
  }
  if (now - wait.since < settling_time) return;

  // A wait that other traffic keeps interrupting is still posted, but never counts as calm.
  if (!wait.description) {
    wait.description = describe_wait(device_, clients_, sites_, false);
    flush_output();
    if (!is_spin_unbroken_) spin_.description.reset();
    board_.keep_until(0);
    is_connected_ = is_connected_to_another_job(device_, clients_);
    post_notice();
  } else if (outside_waker() != posted_waker_) {
    note_movement();
    post_notice();
  }
  if (nanoseconds >= settling_time) {
    count_round(wait);
    if (network_proof_ && !posted_waker_) network_proof_->note_silence();
  }
  collector_.tick(now, wait.since);
  if (holds_sends_ || now - wait.since >= patience_) examine(wait.since, now);
}

void HangWatch::resumed() {
  waits_.erase(pthread_self());
  ++waits_ended_;
  note_movement();
  if (!posted_notice_.empty()) post_notice();
  if (waits_.empty()) collector_.flush();
}

void HangWatch::note_movement() {
  calm_ = {calm_.epoch + 1, 0};
  board_.post(calm_);
}

void HangWatch::post_notice() {
  Findings findings;
  for (const auto& [thread, wait] : waits_)
    if (wait.description) findings.add(wait.description->subject, wait.description->tally);
  if (spin_.description) findings.add(spin_.description->subject, spin_.description->tally);
  std::string notice;
  const auto append = [&](const Subject& subject, const Tally& tally) {
    Findings one;
    one.add(subject, tally);
    const std::string bytes = one.encode();
    if (notice.size() + bytes.size() <= Board::longest_notice) notice += bytes;
  };
  for (const auto& [subject, tally] : findings.groups()) append(subject, tally);
  if (!findings.empty()) {
    posted_waker_ = outside_waker();
    if (posted_waker_ && !waits_.empty())
      append({hang_kind::outside_waker, "", posted_waker_}, Tally::on(device_.job_view().rank()));
    Findings messages;
    add_unreceived_messages(device_, clients_, messages);
    for (const auto& [subject, tally] : messages.groups()) append(subject, tally);
  }
  if (notice == posted_notice_) return;
  posted_notice_ = std::move(notice);
  board_.post(posted_notice_);
}

const char* HangWatch::outside_waker() const {
  // Below MPI_THREAD_MULTIPLE no other thread may call MPI while this one is in it.
  bool threads_matter = std::ranges::any_of(clients_, &Client::any_thread_may_call);
  bool other_job = is_connected_;
  for (const auto& [thread, wait] : waits_) {
    threads_matter |= wait.description && wait.description->may_end_from_outside;
    other_job |= wait.description && wait.description->awaits_another_job;
  }
  if (other_job) return "a link to another job, which could still end the wait";
  if (threads_matter && thread_count() != waits_.size() + device_.progress().own_threads())
    return "threads outside MPI, which could still end the wait";
  return nullptr;
}

void HangWatch::count_round(ThreadWait& wait) {
  wait.has_polled = true;
  const auto has_polled = [](const auto& entry) { return entry.second.has_polled; };
  if (posted_waker_ || !std::all_of(waits_.begin(), waits_.end(), has_polled)) return;
  for (auto& entry : waits_) entry.second.has_polled = false;
  ++calm_.rounds;
  board_.post(calm_);
}

std::optional<uint64_t> HangWatch::state_of_waits() const {
  if (waits_.empty() || outside_waker()) return std::nullopt;
  return waits_ended_;
}

void HangWatch::deadlock_is_proven(const Findings& waits) {
  print_report(deadlock_report(waits, device_.job_view().size(), holds_sends_));
  device_.bootstrap().abort_after_report();
}

void HangWatch::examine(int64_t since, int64_t now) {
  using Outcome = DeadlockProof::Outcome;
  const Outcome outcome = is_one_node_ ? proof_.examine(board_) : Outcome::refuted;
  if (outcome == Outcome::proven) {
    if (board_.claim_verdict()) deadlock_is_proven(board_.read());
  } else if (outcome == Outcome::refuted || now - since >= patience_ + proving_time) {
    report_slowness(since, now);
  }
}

void HangWatch::report_slowness(int64_t since, int64_t now) {
  if (patience_ == 0 || now - since < patience_ || !board_.claim_report(since, now, patience_))
    return;
  Findings findings = board_.read();
  if (board_.is_news(fingerprint_of(findings))) collector_.submit(std::move(findings), now);
}

}  // namespace plumb::audit
