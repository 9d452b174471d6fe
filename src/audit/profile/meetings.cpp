#include "src/audit/profile/meetings.hpp"

#include <bit>
#include <cstring>

#include "device/collective/collectives.hpp"
#include "device/platform/clock.hpp"

namespace plumb::audit {
namespace {

// For one element, of which `Combine` makes the sum.
template <class T, class Combine>
Reduction reduction_by(Combine /*combine*/) {
  const auto kernel = [](const void* left, const void* right, void* out, size_t count,
                         const void* /*state*/) {
    if (count == 0) return;
    T one;
    T other;
    std::memcpy(&one, left, sizeof one);
    std::memcpy(&other, right, sizeof other);
    one = Combine()(one, other);
    std::memcpy(out, &one, sizeof one);
  };
  return {kernel, nullptr, sizeof(T), Operator::max};
}

}  // namespace

Reduction Meeting::reduction() {
  return reduction_by<Entries>([](const Entries& one, const Entries& other) {
    const auto order = [](const Entry& entry) { return std::pair(entry.time, entry.rank); };
    return Entries{std::ranges::max(one.last, other.last, {}, order),
                   std::ranges::max(one.root, other.root, {}, order)};
  });
}

void Meeting::end() {
  task_ = {};
  operation_.reset();
  const int64_t now = now_nanoseconds();
  for (Entry* entry : {&entries_.last, &entries_.root})
    if (entry->rank != unknown_rank) entry->time = all_->clock_.from_job(entry->time, now);

  const Entry& last = entries_.last;
  comings_ = party_->comings;
  if (last.rank == unknown_rank) return;
  const bool is_excused = last.cause != unknown_rank && last.cause != own_.rank &&
                          2 * (last.waited - own_.waited) > last.time - own_.time;
  std::shift_left(party_->comings.begin(), party_->comings.end(), 1);
  party_->comings.back() = {last.time, is_excused ? last.cause : last.rank};
}

void Meeting::run() {
  const Ref<Meeting> listed = Ref<Meeting>::adopt(this);
  ListNode<Meeting>::unlink();
  --all_->count_;
  end();
  if (when_over) std::exchange(when_over, nullptr)(*this);
}

Lateness Meeting::lateness_between(int64_t start, int64_t end) const {
  // Clocks may have drifted apart since they were last compared.
  const int64_t latest = end + all_->remote_latency_ + (end - start) / 100;
  const Entry& late = entries_.last.time <= latest ? entries_.last : entries_.root;
  if (late.time <= start || late.time > latest || late.rank == own_.rank) return {};
  end = std::min(late.time, end);
  Lateness lateness{end - start, late.rank, late.cause, waited_before_ + late.waited};
  for (const LastComing& coming : comings_) {
    if (coming.time <= start || coming.time > late.time || coming.cause == own_.rank) continue;
    const int64_t until = std::min(coming.time, end);
    const int64_t time = until - std::exchange(start, until);
    if (time > lateness.straggled) lateness.straggler = coming.cause, lateness.straggled = time;
  }
  return lateness;
}

Meetings::Meetings(Device& device, JobClock& clock, const WaitHistory& history)
    : device_(device), clock_(clock), history_(history) {
  const Job& job = device.directory().own_job();
  const bool is_one_node = std::ssize(job.ranks_on(0)) == job.size();
  // The quickest round decides how close the clocks come. Processes of one node may differ too.
  int64_t quickest = INT64_MAX;
  for (int round = 0; round < (is_one_node ? 4 : 16); ++round) {
    const int64_t start = now_nanoseconds();
    const int64_t latest = largest(clock.to_job(start));
    const int64_t end = now_nanoseconds();
    clock.from_job(latest, end);
    quickest = std::min(quickest, end - start);
  }
  if (!is_one_node)
    remote_latency_ = largest(quickest) / std::bit_width(static_cast<unsigned>(job.size() - 1));
}

Meetings::~Meetings() { drop_all(); }

int64_t Meetings::largest(int64_t own) {
  Operation operation(device_.job_view(), Operation::nonblocking);
  device_.progress().run(all_reduce(
      Team(operation), &own, &own, 1,
      reduction_by<int64_t>([](int64_t one, int64_t other) { return std::max(one, other); })));
  return own;
}

// On the control channel, whose other users have no negative tags.
Ref<Meeting> Meetings::make(const Visitor& visitor, bool is_blocking_call, Operation::Form form) {
  const int rank = device_.job_view().rank();
  auto meeting = make_ref<Meeting>();
  meeting->all_ = this;
  meeting->waited_before_ = std::max(visitor.party.waited_at_call, visitor.job_in_step.waited);
  const Excuse excuse = history_.since(meeting->waited_before_, rank);
  meeting->party_ = Ref<PartyState>(visitor.party);
  meeting->own_ = {visitor.time, excuse.waited, rank, static_cast<int32_t>(excuse.cause)};
  meeting->entries_.last = meeting->own_;
  meeting->entries_.last.time = clock_.to_job(visitor.time);
  if (visitor.is_root) meeting->entries_.root = meeting->entries_.last;
  const uint32_t kind = is_blocking_call ? 0 : 1;
  meeting->operation_.emplace(
      visitor.geometry, form, Channel::control,
      View::internal_tag(View::Purpose::comparison, 2 * visitor.party.meetings[kind]++ + kind));
  meeting->task_ = all_reduce(Team(*meeting->operation_), &meeting->entries_, &meeting->entries_, 1,
                              Meeting::reduction());
  return meeting;
}

Ref<Meeting> Meetings::attend(const Visitor& visitor) {
  Ref<Meeting> meeting = make(visitor, true, Operation::blocking);
  device_.progress().run(std::move(meeting->task_));
  meeting->end();
  meeting->is_attended_ = true;
  return meeting;
}

Ref<Meeting> Meetings::begin(const Visitor& visitor, Operation::Form form) {
  Ref<Meeting> meeting = make(visitor, form == Operation::blocking, Operation::nonblocking);
  meeting->task_.start(meeting->done_, device_.scheduler());
  if (meeting->done_.is_set()) {
    meeting->end();
    return meeting;
  }
  meeting->done_.then(*meeting);
  in_background_.push_back(*Ref<Meeting>(meeting).disown());
  if (++count_ > most_in_background && form == Operation::blocking)
    device_.progress().wait_until(
        [&] { return meeting->is_over() || count_ <= most_in_background; });
  return meeting;
}

// With each turn every message so far arrives, and so each meeting makes a step if it can.
void Meetings::finish() {
  const int most_turns = 2 * std::bit_width(static_cast<unsigned>(device_.job_view().size())) + 8;
  for (int turn = 0; turn < most_turns && largest(static_cast<int64_t>(count_)) != 0; ++turn)
    device_.progress().run(device_.quiesce());
  drop_all();
}

void Meetings::drop_all() {
  while (Meeting* next = in_background_.pop_front()) {
    const Ref<Meeting> meeting = Ref<Meeting>::adopt(next);
    static_cast<Work&>(*meeting).unlink();
    meeting->entries_ = {};
    meeting->end();
  }
  count_ = 0;
}

}  // namespace plumb::audit
