#include "src/audit/profile/profiler.hpp"

#include <mutex>

#include "device/collective/dispatch.hpp"
#include "device/platform/clock.hpp"
#include "src/audit/profile/timed_transfers.hpp"
#include "src/audit/report/merge.hpp"
#include "src/audit/report/profile_report.hpp"
#include "src/audit/report/wording.hpp"

namespace plumb::audit {
namespace {

using Manner = Visits::Manner;

Manner manner_of(Operation::Form form) {
  return form == Operation::blocking ? Manner::blocking : Manner::nonblocking;
}

bool has_neighbours(const Call& call) {
  return static_cast<size_t>(call.collective) >= tabled_collectives;
}

bool is_root_of(const CollectiveArguments& arguments) {
  return arguments.call.root == (arguments.party.sides ? root_is_here : arguments.party.rank);
}

// Every rank needs something from every other, and all agree on that.
bool waits_for_all(const CollectiveArguments& arguments) {
  constexpr CollectiveSet exchanges{Collective::allreduce, Collective::allgather,
                                    Collective::alltoall, Collective::reduce_scatter_block};
  const Call& call = arguments.call;
  return call.collective == Collective::barrier ||
         (exchanges.has(call.collective) && call.bytes != 0 && !arguments.party.sides);
}

// `peers` is empty unless the blocks are those of neighbours, of which some may be missing.
size_t bytes_in(const Blocks& side, int blocks, std::span<const int> peers) {
  if (blocks == 0) return 0;
  if (side.are_adjacent() && std::ssize(peers) != blocks) return side.bytes();
  if (side.are_adjacent() && blocks == 1) return peers[0] < 0 ? 0 : side.bytes();
  size_t bytes = 0;
  for (int block = 0; block < blocks; ++block)
    if (peers.empty() || peers[block] >= 0) bytes += side[block].bytes();
  return bytes;
}

}  // namespace

// Adds its activities to the call that learns of their end.
class Profiler::Hold final : public BufferHold {
 public:
  Hold(Profiler& profiler, Ref<BufferHold> checked, const Call* call)
      : profiler_(profiler), checked_(std::move(checked)), call_(call) {}
  ~Hold() override {
    if (call_) profiler_.holds_.erase(call_);
  }

  void conclude() override {
    if (checked_) checked_->conclude();
    for (const Activity& activity : std::exchange(activities, {})) profiler_.visits_.add(activity);
  }

  std::vector<Activity> activities;

 private:
  Profiler& profiler_;
  Ref<BufferHold> checked_;
  const Call* call_;
};

Profiler::Profiler(Device& device, CallSites& sites, Checks* checks)
    : device_(device),
      sites_(sites),
      checks_(checks),
      html_file_(device, "PLUMB_PROFILE_HTML", "html"),
      json_file_(device, "PLUMB_PROFILE_JSON", "json"),
      visits_(device, sites) {
  device.messenger().observe_matches(this);
}

Profiler::~Profiler() { device_.messenger().observe_matches(nullptr); }

void Profiler::report() {
  View& job = device_.job_view();
  Profile profile = visits_.finish();
  if (device_.algorithm_tables().conditions().shared_cores)
    profile.on_shared_cores = RankSet(job.rank());
  for (const auto& transport : device_.connections().transports())
    if (transport->name() == "ofi" && !transport->account().fallbacks.empty())
      profile.on_sockets = RankSet(job.rank());
  Operation operation(job, Operation::nonblocking);
  device_.progress().run(merge_reports(Team(operation), profile));
  if (job.rank() != 0) return;

  ProfileReport report(std::move(profile), job.size());
  report.command = own_command_line();
  print_report(report.text());
  bool is_saved = !html_file_.is_wanted() || html_file_.write("the profile", report.html());
  is_saved &= !json_file_.is_wanted() || json_file_.write("the profile", report.json());
  if (!is_saved) device_.bootstrap().set_job_status(1);
}

// The call that starts MPI is plain, and one with no caller is the library's own.
void Profiler::entering(const ApplicationCall& call) {
  if (call.is_plain() || !call.caller || device_.lock().is_held_here()) return;
  const std::lock_guard guard(device_.lock());
  visits_.enter(call);
}

void Profiler::leaving(const ApplicationCall& call) {
  if (device_.lock().is_held_here()) return;
  const int64_t now = now_nanoseconds();
  const std::lock_guard guard(device_.lock());
  visits_.leave(call, now);
}

void Profiler::profiling_switched() {
  if (device_.lock().is_held_here()) return;
  const std::lock_guard guard(device_.lock());
  visits_.switch_on(is_profiling_wanted());
}

void Profiler::acquired(HeldKind kind, uint32_t& sites) {
  Visit* visit = kind == held_request ? visits_.current() : nullptr;
  if (!visit || !visit->row || visit->has_own_request) return;
  Activity& activity = requests_[&sites] = {.row = visit->row};
  if (!visit->activities.empty() && visit->activities.back().meeting) {
    activity = std::move(visit->activities.back());
    visit->activities.pop_back();
  }
}

void Profiler::released(uint32_t& sites) {
  if (requests_.empty()) return;
  if (const auto node = requests_.extract(&sites)) visits_.add(node.mapped());
}

Activity Profiler::begin_meeting(const Party& party, Row& row, Manner manner, bool is_root) {
  PartyState& state = visits_.state_of(party);
  Ref<Meeting> meeting = visits_.meet(party, state, manner, is_root);
  return {.row = &row,
          .kind = meeting ? Activity::by_meeting : Activity::never_waits,
          .party = state,
          .meeting = std::move(meeting)};
}

void Profiler::constructing(const Party& parent, Operation::Form form) {
  Row& row = visits_.row_of(parent, visits_.state_of(parent));
  visits_.add(begin_meeting(parent, row, manner_of(form)));
  if (Visit* visit = visits_.current()) visit->parent_size = parent.geometry->size();
}

// Where no parent holds all its members, as with MPI_Intercomm_create, they meet on the new party.
void Profiler::constructed(const Party& party) {
  Visit* visit = visits_.current();
  if (!visit || !party.geometry || party.geometry->size() <= visit->parent_size) return;
  Row& row = visits_.row_of(party, visits_.state_of(party));
  visit->activities = {begin_meeting(party, row, Manner::nonblocking)};
}

void Profiler::count_bytes(const CollectiveArguments& arguments, Row& row) {
  const Call& call = arguments.call;
  const std::span<const int> none;
  const std::span<const int> destinations = has_neighbours(call) ? arguments.destinations : none;
  // One block may go to all neighbours.
  const bool is_cut =
      alltoalls.has(call.collective) || call.collective > Collective::neighbor_allgatherv;
  size_t sent = bytes_in(call.in, arguments.blocks_sent, is_cut ? destinations : none);
  size_t received = bytes_in(call.out, arguments.blocks_received,
                             has_neighbours(call) ? arguments.sources : none);
  if (call.collective == Collective::bcast && is_root_of(arguments)) std::swap(sent, received);
  visits_.accounts().add_collective(row, sent, received);

  const int blocks = is_cut ? arguments.blocks_sent : static_cast<int>(destinations.size());
  for (int block = 0; block < blocks; ++block)
    if (const int to = destinations.empty() ? block : destinations[block]; to >= 0)
      visits_.accounts().add_block(row, visits_.rank_in_job(arguments.party.peers()[to]),
                                   is_cut ? call.in[block].bytes() : sent);
}

void Profiler::begin_collective(const CollectiveArguments& arguments, Row& row, bool is_blocking,
                                std::vector<Activity>& into) {
  const Party& party = arguments.party;
  const Call& call = arguments.call;
  count_bytes(arguments, row);
  if (!has_neighbours(call)) {
    const Manner manner = !is_blocking               ? Manner::nonblocking
                          : waits_for_all(arguments) ? Manner::waits_for_all
                                                     : Manner::blocking;
    const bool is_source = call.collective == Collective::bcast || scatters.has(call.collective);
    into.push_back(begin_meeting(party, row, manner, is_source && is_root_of(arguments)));
    into.back().bytes = call.bytes;
    return;
  }
  PartyState& state = visits_.state_of(party);
  into.push_back({.row = &row, .bytes = call.in.bytes()});
  for (const int rank : arguments.destinations)
    if (rank >= 0) visits_.tell(visits_.rank_in_job(party.peers()[rank]), &state, true);
  for (const int rank : arguments.sources)
    if (rank >= 0)
      into.push_back({.row = &row,
                      .kind = Activity::by_notes,
                      .peer = visits_.rank_in_job(party.peers()[rank]),
                      .party = state});
}

void Profiler::called(const CollectiveArguments& arguments, Operation::Form form) {
  Row& row = visits_.row_of(arguments.party, visits_.state_of(arguments.party));
  if (form != Operation::blocking) return;
  Visit* visit = visits_.current();
  std::vector<Activity> unheard;
  begin_collective(arguments, row, true, visit ? visit->activities : unheard);
}

Ref<BufferHold> Profiler::hold(const CollectiveArguments& arguments, Site site) {
  const auto hold =
      make_ref<Hold>(*this, checks_ ? checks_->hold(arguments, site) : nullptr, &arguments.call);
  Row& row = visits_.row_of(arguments.party, visits_.state_of(arguments.party), site);
  visits_.add({.row = &row});
  begin_collective(arguments, row, false, hold->activities);
  holds_[&arguments.call] = hold.get();
  return hold;
}

void Profiler::ended(const CollectiveArguments& arguments, Operation::Form form, Choice choice,
                     int64_t /*nanoseconds*/) {
  Row* row = nullptr;
  if (form == Operation::blocking) {
    if (const Visit* visit = visits_.current()) row = visit->row;
  } else if (const auto hold = holds_.find(&arguments.call); hold != holds_.end()) {
    const int64_t now = now_nanoseconds();
    for (Activity& activity : hold->second->activities) activity.done_at = now, row = activity.row;
  }
  if (row && choice.algorithm) Accounts::add_algorithm(*row, choice);
}

void Profiler::using_file(const FileCall& call) {
  Row& row = visits_.row_of(call.file, visits_.state_of(call.file));
  row.sums.bytes_sent += call.bytes_written;
  row.sums.bytes_received += call.bytes_read;
  if (call.collective) visits_.add(begin_meeting(call.file, row, manner_of(*call.collective)));
}

void Profiler::matched(ProcessId sender, const Envelope& envelope) {
  if (envelope.context.channel() == Channel::user)
    visits_.tell(visits_.rank_in_job(sender), nullptr, true);
}

Site Profiler::site() {
  Visit* visit = visits_.current();
  if (visit) visit->has_own_request = true;
  // A persistent request may be started once the profile is on again.
  return visit && visit->counts ? visit->site : sites_.current();
}

Ref<CheckedTransfer> Profiler::send(MessageEnd end, SendKind kind) {
  return timed_send(visits_, device_.messenger(), checks_, std::move(end), kind);
}

void Profiler::announce(const MessageEnd& end) {
  if (checks_) checks_->announce(end);
  count_send(visits_, end);
}

Ref<CheckedTransfer> Profiler::receive(MessageEnd end, ClaimedMessage claimed) {
  return timed_receive(visits_, device_.messenger(), checks_, std::move(end), std::move(claimed));
}

const Message* Profiler::probe(const Party& party, const Envelope& pattern) {
  const Message* message =
      checks_ ? checks_->probe(party, pattern) : device_.messenger().probe(pattern);
  const Visit* visit = message ? visits_.current() : nullptr;
  if (!visit || !visit->activities.empty()) return message;
  PartyState& state = visits_.state_of(party);
  visits_.add({.row = &visits_.row_of(party, state),
               .kind = Activity::until_done,
               .peer = visits_.rank_in_job(message->from),
               .party = state});
  return message;
}

Ref<BufferHold> Profiler::hold(const Partitions& partitions) {
  const auto hold = make_ref<Hold>(*this, checks_ ? checks_->hold(partitions) : nullptr, nullptr);
  PartyState& state = visits_.state_of(partitions.party);
  Row& row = visits_.row_of(partitions.party, state, partitions.site);
  const int peer = visits_.rank_in_job(partitions.peer);
  const size_t bytes = partitions.buffer.bytes();
  if (partitions.are_received)
    row.sums.bytes_received += bytes;
  else
    visits_.accounts().add_message(row, peer, bytes);
  visits_.tell(peer, &state, true);
  hold->activities.push_back(
      {.row = &row, .kind = Activity::by_notes, .peer = peer, .bytes = bytes, .party = state});
  return hold;
}

void Profiler::await_group(const std::vector<int>& ranks, Row& row, PartyState& state) {
  for (const int rank : ranks)
    visits_.add({.row = &row, .kind = Activity::by_notes, .peer = rank, .party = state});
}

Ref<BufferHold> Profiler::accessing(const WindowAccess& access) {
  PartyState& state = visits_.state_of(access.window);
  Row& row = visits_.row_of(access.window, state);
  const int target = visits_.rank_in_job(access.window.peers()[access.target]);
  visits_.accounts().add_message(row, target, access.operand.bytes() + access.comparand.bytes(),
                                 access.result.bytes());
  // The first access to a target waits for its post.
  if (const auto groups = windows_.find(access.window.owner);
      groups != windows_.end() && !groups->second.targets.empty())
    await_group({target}, row, state);
  return checks_ ? checks_->accessing(access) : nullptr;
}

void Profiler::synchronizing(const WindowSync& sync) {
  if (checks_) checks_->synchronizing(sync);
  PartyState& state = visits_.state_of(sync.window);
  Row& row = visits_.row_of(sync.window, state);
  const auto tell_each = [&](const std::vector<int>& ranks) {
    for (const int rank : ranks) visits_.tell(rank, &state, true);
  };
  std::vector<int> group = sync.group;
  for (int& rank : group) rank = visits_.rank_in_job(sync.window.peers()[rank]);
  switch (sync.kind) {
    case WindowSync::free: windows_.erase(sync.window.owner); [[fallthrough]];
    case WindowSync::fence: return visits_.add(begin_meeting(sync.window, row, Manner::blocking));
    case WindowSync::post: return tell_each(windows_[sync.window.owner].origins = group);
    case WindowSync::start: windows_[sync.window.owner].targets = group; return;
    case WindowSync::complete:
      group = std::exchange(windows_[sync.window.owner].targets, {});
      tell_each(group);
      return await_group(group, row, state);
    case WindowSync::wait:
      return await_group(std::exchange(windows_[sync.window.owner].origins, {}), row, state);
    // Nothing says who holds the lock.
    case WindowSync::lock: return visits_.add({.row = &row, .kind = Activity::until_done});
    default: return;
  }
}

void Profiler::synchronized(const WindowSync& sync) {
  if (checks_) checks_->synchronized(sync);
}

void Profiler::limit_threads(Threads threads, const char* level_name) {
  if (checks_) checks_->limit_threads(threads, level_name);
}

}  // namespace plumb::audit
