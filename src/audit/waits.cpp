#include "src/audit/waits.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <set>

#include "src/audit/communicators.hpp"
#include "src/audit/report/hang_report.hpp"
#include "src/audit/report/wording.hpp"
#include "src/mpi/base/entry.hpp"
#include "src/mpi/request/request.hpp"
#include "src/mpi/request/waiting.hpp"

namespace plumb::audit {
namespace {

// The communicator may have been freed since, so it is only ever compared.
struct LatestCollective {
  const char* call;
  const mpi::Comm* comm;
};
[[gnu::tls_model("initial-exec")]] constinit thread_local LatestCollective latest_collective{};

// The unfinished parts of one call. Peers are ranks of the job.
struct Awaited {
  void add_transfer(const mpi::Comm& comm, bool is_send, int rank, int tag) {
    if (rank == MPI_PROC_NULL) return;
    objects.insert(&comm);
    ++(is_send ? sends : receives);
    from_any_rank |= rank == MPI_ANY_SOURCE;
    with_any_tag |= tag == MPI_ANY_TAG;
    if (tag != MPI_ANY_TAG) tags.push_back(tag);
    if (rank != MPI_ANY_SOURCE && mpi::device().directory().in_own_job(comm.peers()[rank]))
      (is_send ? destinations : sources).push_back(static_cast<int>(comm.peers()[rank]));
  }

  void add_request(const mpi::Request& request) {
    if (!request.is_active() || request.is_done()) return;
    const mpi::Object* owner = request.owner();
    const bool on_comm = owner && owner->kind() == mpi::Kind::communicator;
    bool is_send = false;
    int rank = 0;
    int tag = 0;
    if (on_comm && request.describe_peer(is_send, rank, tag))
      return add_transfer(static_cast<const mpi::Comm&>(*owner), is_send, rank, tag);
    ++others;
    if (owner) objects.insert(owner);
    may_end_from_outside |=
        !owner || owner->kind() == mpi::Kind::file || owner == mpi::runtime().self.get();
  }

  std::string text() const {
    std::string text;
    if (objects.size() == 1) text = " on " + label_of(**objects.begin());
    if (sends + receives + others == 0) return text;
    if (sends == 1 && receives + others == 0) return text + " to send";
    if (receives == 1 && sends + others == 0)
      return fmt::format("{} for a message{}{}", text, with_any_tag ? " with any tag" : "",
                         from_any_rank ? " from any rank" : "");
    const char* link = " for ";
    const auto list = [&](size_t count, std::string_view noun) {
      if (count != 0) text += std::exchange(link, " and ") + counted(count, noun);
    };
    list(receives, "receive");
    if (from_any_rank) text += receives == 1 ? " (from any rank)" : " (some from any rank)";
    list(sends, "send");
    list(others, sends + receives == 0 ? "request" : "other request");
    return text;
  }

  std::set<const mpi::Object*> objects;
  size_t receives = 0;
  size_t sends = 0;
  size_t others = 0;
  std::vector<int> sources;
  std::vector<int> destinations;
  std::vector<int> tags;
  bool from_any_rank = false;
  bool with_any_tag = false;
  bool may_end_from_outside = false;
};

Awaited find_awaited(const char* call) {
  Awaited awaited;
  const mpi::Waiting* waiting = mpi::Waiting::current();
  if (!waiting) {
    for (const mpi::Comm* comm : usable_communicators())
      if (latest_collective.call == call && latest_collective.comm == comm)
        awaited.objects.insert(comm);
    return awaited;
  }
  for (const mpi::Waiting::Peer* peer : {&waiting->send, &waiting->receive})
    if (peer->comm)
      awaited.add_transfer(*peer->comm, peer == &waiting->send, peer->rank, peer->tag);
  for (MPI_Request handle : waiting->requests) {
    const auto* slot = reinterpret_cast<const mpi::Slot*>(handle);
    if (handle != MPI_REQUEST_NULL && slot->object)
      awaited.add_request(static_cast<const mpi::Request&>(*slot->object));
  }
  return awaited;
}

}  // namespace

void CollectiveWitness::called(const mpi::Plan& plan, Operation::Form form) {
  constructing(plan.comm(), form);
}

void CollectiveWitness::constructing(mpi::Comm& parent, Operation::Form /*form*/) {
  if (const mpi::Entry* entry = mpi::Entry::current()) latest_collective = {entry->name, &parent};
}

WaitDescription describe_wait(CallSites& sites) {
  const CallSites::Id site = sites.current();
  const std::string call = sites.call(site);
  const Awaited awaited = find_awaited(sites.call(site));
  const char* kind = awaited.sends + awaited.others == 0      ? hang_kind::receive
                     : awaited.receives + awaited.others == 0 ? hang_kind::send
                                                              : hang_kind::wait;
  const int rank = mpi::device().job_view().rank();
  WaitDescription wait{{kind, call, awaited.text(), sites.stack(site)}, Tally::on(rank)};

  const RankSet sources = RankSet::of(awaited.sources);
  const RankSet destinations = RankSet::of(awaited.destinations);
  wait.tally.peers = sources;
  wait.tally.peers.add(destinations);
  wait.tally.tags = RankSet::of(awaited.tags);
  wait.tally.add_example(fmt::format("rank {}{}{}", rank,
                                     sources.empty() ? "" : " from " + sources.text(2),
                                     destinations.empty() ? "" : " to " + destinations.text(2)));

  wait.may_end_from_outside = awaited.may_end_from_outside || call.starts_with("MPI_File_");
  for (const char* meeting :
       {"MPI_Comm_accept", "MPI_Comm_connect", "MPI_Comm_join", "MPI_Comm_spawn"})
    wait.awaits_another_job |= call.starts_with(meeting);
  return wait;
}

bool is_connected_to_another_job() {
  Device& device = mpi::device();
  for (const ProcessId peer : device.connections().peers())
    if (!device.directory().in_own_job(peer)) return true;
  for (const mpi::Comm* comm : usable_communicators())
    if (spans_jobs(*comm)) return true;
  return !device.bootstrap().identity().parent_port.empty();
}

size_t thread_count() {
  // A folder has a link from each of its subfolders, from itself, and from its parent.
  struct stat tasks {};
  return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink > 2 ? tasks.st_nlink - 2 : 0;
}

}  // namespace plumb::audit
