#include "src/audit/waits.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "device/core/error.hpp"
#include "src/audit/report/hang_report.hpp"
#include "src/audit/report/wording.hpp"
#include "src/events/application_call.hpp"
#include "src/events/waiting.hpp"

namespace plumb::audit {
namespace {

// The communicator may have been freed since, so it is only ever compared.
struct LatestCollective {
  const char* call;
  const void* owner;
};
[[gnu::tls_model("initial-exec")]] constinit thread_local LatestCollective latest_collective{};

std::string text_of(const Awaited& awaited) {
  const size_t sends = awaited.sends;
  const size_t receives = awaited.receives;
  const size_t others = awaited.others;
  std::string text;
  if (awaited.objects.size() == 1) text = " on " + awaited.label;
  if (sends + receives + others == 0) return text;
  if (sends == 1 && receives + others == 0) return text + " to send";
  if (receives == 1 && sends + others == 0)
    return fmt::format("{} for a message{}{}", text, awaited.with_any_tag ? " with any tag" : "",
                       awaited.from_any_rank ? " from any rank" : "");
  const char* link = " for ";
  const auto list = [&](size_t count, std::string_view noun) {
    if (count != 0) text += std::exchange(link, " and ") + counted(count, noun);
  };
  list(receives, "receive");
  if (awaited.from_any_rank) text += receives == 1 ? " (from any rank)" : " (some from any rank)";
  list(sends, "send");
  list(others, sends + receives == 0 ? "request" : "other request");
  return text;
}

Awaited find_awaited(Device& device, const Clients& clients, const char* call) {
  Awaited awaited{device.directory()};
  if (const DescribedWait* wait = DescribedWait::current())
    wait->describe(awaited);
  else if (latest_collective.call == call)
    for (const Party& party : usable_parties(clients))
      if (party.owner == latest_collective.owner)
        awaited.add_object(party.owner, [&] { return party.label(); });
  return awaited;
}

}  // namespace

void note_collective_on(const Party& party) {
  if (const ApplicationCall* entry = ApplicationCall::current())
    latest_collective = {entry->name, party.owner};
}

WaitDescription describe_wait(Device& device, const Clients& clients, CallSites& sites,
                              bool is_polling) {
  const CallSites::Id site = sites.current();
  const std::string call = sites.call(site);
  const Awaited awaited = find_awaited(device, clients, sites.call(site));
  const char* kind = awaited.sends + awaited.others == 0      ? hang_kind::receive
                     : awaited.receives + awaited.others == 0 ? hang_kind::send
                                                              : hang_kind::wait;
  const int rank = device.job_view().rank();
  WaitDescription wait{
      sites.subject(site, std::string(kind) + (is_polling ? hang_kind::polled : ""),
                    text_of(awaited)),
      Tally::on(rank)};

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

bool is_connected_to_another_job(Device& device, const Clients& clients) {
  for (const ProcessId peer : device.connections().peers())
    if (!device.directory().in_own_job(peer)) return true;
  for (const Party& party : usable_parties(clients))
    if (spans_jobs(*party.geometry)) return true;
  return !device.bootstrap().identity().parent_port.empty();
}

size_t thread_count() {
  // A folder has a link from each of its subfolders, from itself, and from its parent.
  struct stat tasks {};
  return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink > 2 ? tasks.st_nlink - 2 : 0;
}

}  // namespace plumb::audit
