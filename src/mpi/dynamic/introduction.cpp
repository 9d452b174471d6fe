#include "src/mpi/dynamic/introduction.hpp"

#include <algorithm>

#include "device/collective/collectives.hpp"
#include "device/core/text.hpp"
#include "src/mpi/dynamic/other_jobs.hpp"

namespace plumb::mpi {
namespace {

// Connected jobs run collectives together, and so must choose alike.
void agree_with_other_job(Team team, int leader, LeaderLink& link) {
  const std::vector<std::string> settings = shared_settings();
  WireWriter mine;
  mine.value(uint64_t{settings.size()});
  for (const std::string& line : settings) mine.text(line);
  const uint64_t rules = device().algorithm_tables().fingerprint();
  WireReader theirs = exchange_via_leader(team, leader, link, mine.value(rules));
  if (theirs.value<uint64_t>() != settings.size())
    raise(MPI_ERR_OTHER, "the other job runs another version of Plumb");
  for (const std::string& line : settings)
    if (const std::string other = theirs.text(); other != line)
      raise(MPI_ERR_OTHER, "this job has {}, but the other has {}; they must be the same",
            printable(line), printable(other));
  if (theirs.value<uint64_t>() != rules)
    raise(MPI_ERR_OTHER, "the two jobs differ in their tuning rules");
}

// The addresses of this team and then of the other. A rank that cannot listen still takes part, so
// that all fail together.
std::vector<SocketAddress> swap_addresses(Team team, int leader, LeaderLink& link,
                                          bool between_hosts) {
  SocketAddress mine;
  std::string trouble = "a process could not open a socket for the other job";
  try {
    mine = own_socket_address(between_hosts);
  } catch (const Error& error) {
    trouble = error.what();
  }
  std::vector<SocketAddress> all(team.size());
  run_blocking(all_gather(team, Buffer::of(mine), {all.data(), all.size() * sizeof mine}));
  for (const SocketAddress& address :
       exchange_via_leader(team, leader, link, WireWriter().array(all)).array<SocketAddress>())
    all.push_back(address);
  if (std::any_of(all.begin(), all.end(),
                  [](const SocketAddress& one) { return one.unix_name == 0 && one.tcp_port == 0; }))
    raise(MPI_ERR_OTHER, "{}", trouble);
  return all;
}

bool some_are_cut_off(const std::vector<SocketAddress>& all) {
  const auto elsewhere = [&](const SocketAddress& one) { return one.host != all[0].host; };
  const auto without_tcp = [](const SocketAddress& one) { return one.tcp_port == 0; };
  return std::any_of(all.begin(), all.end(), elsewhere) &&
         std::any_of(all.begin(), all.end(), without_tcp);
}

}  // namespace

std::vector<Ref<const Job>> introduce_groups(Team team, int leader, LeaderLink& link,
                                             const std::vector<ProcessName>& theirs) {
  release_unused_jobs();
  agree_with_other_job(team, leader, link);
  std::vector<SocketAddress> addresses = swap_addresses(team, leader, link, false);
  if (some_are_cut_off(addresses)) addresses = swap_addresses(team, leader, link, true);
  addresses.erase(addresses.begin(), addresses.begin() + team.size());
  if (addresses.size() != theirs.size())
    fail(Fault::protocol, "the other group gave {} addresses for {} processes", addresses.size(),
         theirs.size());

  WireWriter own_jobs;
  describe_jobs(team.view().members(), own_jobs);
  WireReader their_jobs = exchange_via_leader(team, leader, link, own_jobs);
  std::vector<Ref<const Job>> jobs = admit_jobs(their_jobs, theirs, addresses);

  // A process drops the packets of a job that it has not admitted.
  run_blocking(barrier(team));
  exchange_via_leader(team, leader, link, {});
  return jobs;
}

}  // namespace plumb::mpi
