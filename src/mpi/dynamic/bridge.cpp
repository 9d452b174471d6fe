#include "src/mpi/dynamic/bridge.hpp"

#include <algorithm>

#include "src/mpi/construction/construction.hpp"
#include "src/mpi/dynamic/api.hpp"
#include "src/mpi/dynamic/introduction.hpp"

namespace plumb::mpi {
namespace {

Task swap_buffers(Team team, int peer, Buffer mine, Buffer theirs) {
  co_await team.exchange(peer, mine, peer, theirs);
}

std::vector<ProcessName> names_of(const ConnectionTable& members) {
  std::vector<ProcessName> names(members.size());
  for (int rank = 0; rank < members.size(); ++rank)
    names[rank] = device().directory().name_of(members[rank]);
  return names;
}

void require_distinct(std::vector<ProcessName> names) {
  std::sort(names.begin(), names.end());
  if (const auto twice = std::adjacent_find(names.begin(), names.end()); twice != names.end())
    raise(MPI_ERR_COMM, "the two groups overlap: both have world rank {}", twice->rank);
}

Ref<const ConnectionTable> table_of(const std::vector<ProcessName>& names) {
  std::vector<int> processes(names.size());
  for (size_t rank = 0; rank < names.size(); ++rank)
    processes[rank] = static_cast<int>(device().directory().find(names[rank]));
  return make_ref<ConnectionTable>(device().ledger(), RankMap(std::move(processes)));
}

// The leaders of MPI_Intercomm_create, whose arguments matter on them alone.
class PeerLeaderLink final : public LeaderLink {
 public:
  PeerLeaderLink(CommHandle comm, int rank, int tag) : comm_(comm), rank_(rank), tag_(tag) {}

  std::string exchange(const std::string& mine) override {
    Comm& comm = resolve<Comm>(comm_, "peer_comm");
    if (rank_ < 0 || rank_ >= comm.peers().size())
      raise(MPI_ERR_RANK, "remote_leader is {}, but peer_comm has {} ranks", rank_,
            comm.peers().size());
    if (tag_ < 0) raise(MPI_ERR_TAG, "tag is {}, which is negative", tag_);
    // Below any_tag, so as to meet neither the application's messages nor MPI_Comm_create_group's.
    Operation operation(comm.geometry(), Operation::blocking, Channel::creation,
                        INT32_MIN + tag_ % INT32_MAX);
    return exchange_text(operation, comm.sides() ? comm.sides()->remote_ranks[rank_] : rank_, mine);
  }

 private:
  CommHandle comm_;
  int rank_;
  int tag_;
};

}  // namespace

WireReader exchange_via_leader(Team team, int leader, LeaderLink& link, const WireWriter& mine) {
  struct {
    int64_t code = MPI_SUCCESS;
    uint64_t bytes = 0;
  } outcome;
  std::string answer;
  if (team.rank() == leader) {
    try {
      answer = link.exchange(mine.bytes());
    } catch (...) {
      Failure failure = current_failure();
      outcome.code = failure.code;
      answer = std::move(failure.message);
    }
    outcome.bytes = answer.size();
  }
  run_blocking(broadcast(team, Buffer::of(outcome), leader));
  answer.resize(outcome.bytes);
  run_blocking(broadcast(team, {answer.data(), answer.size()}, leader));
  if (outcome.code != MPI_SUCCESS) throw Failure(static_cast<int>(outcome.code), answer);
  return WireReader(std::move(answer));
}

std::string exchange_text(Operation& operation, int peer, const std::string& mine) {
  const uint64_t my_bytes = mine.size();
  uint64_t their_bytes = 0;
  run_blocking(swap_buffers(Team(operation), peer, Buffer::of(my_bytes), Buffer::of(their_bytes)));
  std::string theirs(their_bytes, '\0');
  run_blocking(swap_buffers(Team(operation), peer, {mine.data(), mine.size()},
                            {theirs.data(), theirs.size()}));
  return theirs;
}

Ref<Comm> bridge_groups(Comm& local, int leader, LeaderLink& link) {
  Operation operation(local.geometry(), Operation::internal);
  const Team team(operation);
  Grant grant;
  if (team.rank() == leader) grant = device().issuer().issue_grant();
  run_blocking(broadcast(team, Buffer::of(grant), leader));
  std::vector<ProcessName> names = names_of(local.peers());
  WireReader answer =
      exchange_via_leader(team, leader, link, WireWriter().value(grant).array(names));
  const auto their_grant = answer.value<Grant>();
  std::vector<ProcessName> second = answer.array<ProcessName>();
  if (second.empty() || their_grant.depth > Lease::full_depth)
    fail(Fault::protocol, "the other group's description of itself is impossible");

  const bool is_first = names.front() < second.front();
  const std::vector<ProcessName> theirs = second;
  if (!is_first) names.swap(second);
  const int first_size = static_cast<int>(names.size());
  names.insert(names.end(), second.begin(), second.end());
  require_distinct(names);

  std::vector<Ref<const Job>> jobs;
  if (std::any_of(names.begin(), names.end(),
                  [&](ProcessName name) { return name.job != names[0].job; }))
    jobs = introduce_groups(team, leader, link, theirs);
  return make_intercomm(is_first ? grant : their_grant, table_of(names), first_size, local);
}

void api::Intercomm_create(Comm& local_comm, int local_leader, CommHandle peer_comm,
                           int remote_leader, int tag, CommHandle& newintercomm) {
  newintercomm = MPI_COMM_NULL;
  local_comm.require_intra("local_comm");
  if (local_leader < 0 || local_leader >= local_comm.size())
    raise(MPI_ERR_RANK, "local_leader is {}, but local_comm has {} ranks", local_leader,
          local_comm.size());
  // The others only listen to their leader, who in a loop would pile up messages at a slow one.
  // This comes first, so that a rank which then fails leaves nobody waiting.
  wait_for_all(local_comm);
  PeerLeaderLink link(peer_comm, remote_leader, tag);
  newintercomm = publish(bridge_groups(local_comm, local_leader, link));
}

}  // namespace plumb::mpi
