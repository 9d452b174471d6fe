#include "src/audit/profile/visits.hpp"

#include "device/platform/clock.hpp"
#include "src/audit/parties.hpp"

namespace plumb::audit {
namespace {

// What a small message may take on a node though nobody is late.
constexpr int64_t small_message_time = 1000;
// Transfer time is shared out by bytes, and an operation as such weighs this many.
constexpr double bytes_of_an_operation = 1024;

}  // namespace

Visits::Visits(Device& device, CallSites& sites)
    : device_(device),
      sites_(sites),
      accounts_(device.job_view().rank(), device.job_view().size()),
      peers_(device, clock_, accounts_.history()),
      meetings_(device, clock_, accounts_.history()) {
  switch_on(is_profiling_wanted());
}

void Visits::switch_on(bool is_on) {
  if (has_stopped_ || std::exchange(is_on_, is_on) == is_on) return;
  if (is_on)
    on_since_ = now_nanoseconds();
  else
    run_ += now_nanoseconds() - on_since_;
}

// The call that finalizes is no part of the run.
void Visits::stop() {
  if (is_on_) run_ += std::max<int64_t>(time_of_call() - on_since_, 0);
  is_on_ = false;
  has_stopped_ = true;
}

Profile Visits::finish() {
  meetings_.finish();
  peers_.read_notes();
  return accounts_.profile(sites_, run_, std::min(in_mpi_, run_));
}

Visit* Visits::find(const ApplicationCall* call) {
  for (Visit& visit : visits_)
    if (visit.call == call) return &visit;
  return nullptr;
}

Visit* Visits::current() { return has_stopped_ ? nullptr : find(ApplicationCall::current()); }

int64_t Visits::time_of_call() {
  const Visit* visit = current();
  return visit ? visit->start : now_nanoseconds();
}

void Visits::enter(const ApplicationCall& call) {
  if (has_stopped_) return;
  const CallSites::Id site = is_on_ ? sites_.current() : 0;
  if (spare_visits_.empty()) spare_visits_.emplace_back();
  visits_.splice(visits_.begin(), spare_visits_, spare_visits_.begin());
  Visit& visit = visits_.front();
  visit = {&call, site,  is_on_, now_nanoseconds(),          nullptr,
           0,     false, 0,      std::move(visit.activities)};
  if (is_on_ && calls_under_way_++ == 0) in_mpi_since_ = visit.start;
}

void Visits::leave(const ApplicationCall& call, int64_t now) {
  const auto found = std::ranges::find(visits_, &call, &Visit::call);
  if (found == visits_.end() || has_stopped_) return;
  spare_visits_.splice(spare_visits_.begin(), visits_, found);
  Visit& visit = *found;
  if (Visit* outer = call.outer() ? find(call.outer()) : nullptr)
    outer->nested += now - visit.start;
  if (visit.counts && --calls_under_way_ == 0) in_mpi_ += now - in_mpi_since_;

  if (!visit.row) {
    if (std::string_view(call.name).ends_with("_set_name")) ++namings_;
    visit.row = visit.counts ? &accounts_.row(visit.site, 0) : &accounts_.uncounted();
  }
  Row& row = *visit.row;
  ++row.sums.calls;
  const int64_t duration = now - visit.start - visit.nested;
  if (visit.activities.empty()) {
    row.sums.time += duration;
    if (visit.counts && row.label == 0) accounts_.add_unsettled(visit.site, duration);
    return;
  }
  // A line's tests in vain count as one wait with the test that succeeds.
  const int64_t polled = visit.counts ? accounts_.take_unsettled(visit.site) : 0;
  settle(visit, now - duration - polled, now);
  visit.activities.clear();
}

Visits::Longest Visits::longest_announced(const Visit& visit, int64_t start, int64_t end) {
  Longest longest;
  for (const Activity& each : visit.activities) {
    const int64_t done = std::min(each.done_at, end);
    if (done <= start) continue;
    if (each.kind == Activity::by_notes)
      longest.consider(
          each, peers_.with_excuse(each.peer, peers_.lateness_between(each.peer, start, done),
                                   in_step_with(each.party.get())));
    if (each.kind == Activity::by_meeting && each.meeting->is_over())
      longest.consider(each, each.meeting->lateness_between(start, done));
  }
  return longest;
}

// A small message is noticed only once the large ones before it have moved.
Visits::Longest Visits::longest_small(const Visit& visit, int64_t start, int64_t end) {
  for (const Activity& each : visit.activities)
    if (each.kind != Activity::until_done) start = std::max(start, std::min(each.done_at, end));
  start += small_message_time * std::ssize(visit.activities);
  const Directory& directory = device_.directory();
  Longest longest;
  for (const Activity& each : visit.activities) {
    int64_t time = std::min(each.done_at, end) - start;
    if (each.kind != Activity::until_done || time <= 0) continue;
    if (each.peer == unknown_rank ||
        directory.node_of(ProcessId{each.peer}) != directory.node_of(directory.self()))
      time -= meetings_.remote_latency();
    longest.consider(each, peers_.with_excuse(each.peer, time, in_step_with(each.party.get())));
  }
  return longest;
}

// The waiting goes to the operation that was waited for longest, and the rest is shared out.
void Visits::settle(Visit& visit, int64_t start, int64_t end) {
  peers_.read_notes();
  double weights = 0;
  for (Activity& each : visit.activities) {
    // One that began while the profile was off leaves its time with this call.
    if (!visit.counts || each.row == &accounts_.uncounted()) each.row = visit.row;
    weights += bytes_of_an_operation + static_cast<double>(each.bytes);
  }
  const std::array waits{longest_announced(visit, start, end), longest_small(visit, start, end)};
  int64_t transfer = end - start;
  for (const Longest& wait : waits) {
    if (wait.activity) accounts_.add_waiting(*wait.activity->row, wait.lateness);
    transfer -= wait.lateness.nanoseconds;
  }
  for (const Activity& each : visit.activities) {
    const double part = (bytes_of_an_operation + static_cast<double>(each.bytes)) / weights;
    auto time = static_cast<int64_t>(part * static_cast<double>(std::max<int64_t>(transfer, 0)));
    if (each.meeting && !each.meeting->is_over())
      settle_later(each, start, std::min(each.done_at, end), time);
    for (const Longest& wait : waits)
      if (wait.activity == &each) time += wait.lateness.nanoseconds;
    each.row->sums.time += time;
    if (each.meeting)
      note_collective(each);
    else if (each.kind != Activity::never_waits)
      peers_.heard_from(each.peer, each.kind == Activity::by_notes ? time : 0);
  }
}

void Visits::note_collective(const Activity& activity) {
  PartyState& party = *activity.party;
  party.waited_at_call = accounts_.history().total();
  const std::optional<int64_t> together = activity.meeting->together_at();
  if (!together) return;
  party.in_step = {*together, party.waited_at_call};
  if (party.is_whole_job) job_in_step_ = party.in_step;
}

// Up to `most` of what now counts as transfer may yet turn out to be waiting.
void Visits::settle_later(const Activity& activity, int64_t start, int64_t end, int64_t most) {
  activity.meeting->when_over = [this, row = activity.row, start, end, most](const Meeting& over) {
    Lateness lateness = over.lateness_between(start, end);
    lateness.nanoseconds = std::min(lateness.nanoseconds, most);
    accounts_.add_waiting(*row, lateness);
  };
}

PartyState& Visits::state_of(const Party& party) {
  Ref<Counted>& kept = party.geometry->observers_own();
  if (!kept) {
    const auto state = make_ref<PartyState>();
    state->can_meet = party.geometry->size() > 1 && !spans_jobs(*party.geometry);
    state->is_whole_job = party.geometry->size() == device_.job_view().size();
    kept = state;
  }
  return static_cast<PartyState&>(*kept);
}

Row& Visits::row_of(const Party& party, PartyState& state, CallSites::Id site) {
  Visit* visit = current();
  if (!visit || !visit->counts) return accounts_.uncounted();
  if (std::exchange(state.namings, namings_) != namings_)
    state.label = accounts_.label(party.label());
  Row& row = accounts_.row(site, state.label);
  if (site == visit->site && !visit->row) visit->row = &row;
  return row;
}

Row& Visits::row_of(const Party& party, PartyState& state) {
  const Visit* visit = current();
  return row_of(party, state, visit ? visit->site : 0);
}

void Visits::add(const Activity& activity) {
  if (Visit* visit = current()) visit->activities.push_back(activity);
}

Mark Visits::in_step_with(const PartyState* party) const {
  return party && party->in_step.time > job_in_step_.time ? party->in_step : job_in_step_;
}

void Visits::tell(int rank, const PartyState* party, bool needs_time) {
  if (!has_stopped_) peers_.tell(rank, time_of_call(), in_step_with(party), needs_time);
}

Ref<Meeting> Visits::meet(const Party& party, PartyState& state, Manner manner, bool is_root) {
  if (!state.can_meet || has_stopped_) return nullptr;
  const Meetings::Visitor visitor{*party.geometry, state, time_of_call(), job_in_step_, is_root};
  if (manner == Manner::waits_for_all) return meetings_.attend(visitor);
  return meetings_.begin(visitor,
                         manner == Manner::blocking ? Operation::blocking : Operation::nonblocking);
}

}  // namespace plumb::audit
