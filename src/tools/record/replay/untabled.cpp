// Naive references for the calls that have one algorithm. Blocks are contiguous and equal.

#include "device/collective/dispatch.hpp"
#include "device/core/error.hpp"
#include "src/tools/record/replay/play.hpp"

namespace plumb::record {
namespace {

using Bytes = std::vector<uint8_t>;

// What one rank has for another, or for all, or for its n-th neighbour.
void append_input(Bytes& bytes, const Scenario& scenario, int from, int to, size_t size) {
  const Trial source{.collective = Collective::alltoall, .seed = scenario.trial.seed};
  for (size_t offset = 0; offset < size; ++offset) bytes.push_back(source.input(from, to, offset));
}

Blocks blocks_of(const Bytes& bytes, size_t each) {
  return {Buffer(bytes.data(), bytes.size()), each};
}

void expect_same(const Bytes& found, const Bytes& expected, int rank) {
  const auto wrong = std::mismatch(found.begin(), found.end(), expected.begin());
  if (wrong.first != found.end())
    fail(Fault::internal, "on rank {}, byte {} of the output buffer is {:#x}, not {:#x}", rank,
         wrong.first - found.begin(), *wrong.first, *wrong.second);
}

// One rank's data in a call between the ranks below `first_group` and the others.
struct Crossing {
  Crossing(const Scenario& scenario, int rank)
      : local(group(scenario, rank < scenario.first_group)),
        remote(group(scenario, rank >= scenario.first_group)),
        call{.collective = scenario.trial.collective} {
    const Trial& trial = scenario.trial;
    const size_t block = trial.elements * trial.element_bytes;
    const bool rooted = rooted_collectives.has(call.collective);
    if (rooted) {
      call.root = rank == trial.root ? root_is_here : remote.find(trial.root);
      if (call.root == -1) call.root = root_is_beside;
      if (call.root == root_is_beside) return;
    }
    const bool is_root = call.root == root_is_here;
    const bool from_root = call.collective == Collective::bcast || scatters.has(call.collective);
    const bool sends = !rooted || is_root == from_root;
    const bool receives = !rooted || !sends;
    const bool dealt = scatters.has(call.collective) || alltoalls.has(call.collective);
    const bool cut_result = reduce_scatters.has(call.collective);
    // Both groups' vectors must be as long, and divide among either.
    const size_t share = std::max(trial.elements / scenario.ranks, size_t{1}) * trial.element_bytes;
    const size_t size = cut_result ? share * local.size() * remote.size() : block;

    for (int to = 0; sends && to < (dealt ? remote.size() : 1); ++to)
      append_input(in, scenario, rank, dealt ? remote[to] : 0, size);
    for (int from = 0; receives && from < remote.size(); ++from)
      if (!from_root || remote[from] == trial.root)
        append_input(expected, scenario, remote[from], dealt ? rank : 0, size);
    if (reductions.has(call.collective)) call.reduction = &scenario.reduction;
    if (call.reduction && receives) fold(size);
    if (cut_result) {
      const auto own = static_cast<ptrdiff_t>(size / local.size());
      const auto start = expected.begin() + local.find(rank) * own;
      expected = Bytes(start, start + own);
    }
    out.resize(expected.size());
    call.bytes = size;
    call.in = blocks_of(in, cut_result ? out.size() : block);
    call.out = blocks_of(call.collective == Collective::bcast && is_root ? in : out, block);
  }

  static RankMap group(const Scenario& scenario, bool first) {
    return first ? RankMap(scenario.first_group, 0)
                 : RankMap(scenario.ranks - scenario.first_group, scenario.first_group);
  }

  // Reduces the vectors in `expected` to one, from left to right.
  void fold(size_t size) {
    for (int from = 1; from < remote.size(); ++from)
      (*call.reduction)(expected.data(), expected.data() + from * size, expected.data(),
                        size / call.reduction->element_bytes);
    expected.resize(size);
  }

  RankMap local;
  RankMap remote;
  Call call;
  Bytes in;
  Bytes out;
  Bytes expected;
};

}  // namespace

Task play_between_groups(Team team, const Scenario& scenario) {
  Crossing crossing(scenario, team.rank());
  const Team local(team.operation(), crossing.local, crossing.local.find(team.rank()));
  const Team remote(team.operation(), crossing.remote, nobody);
  co_await run_between(local, remote, crossing.call);
  team.operation().check();
  expect_same(crossing.out, crossing.expected, team.rank());
}

// The graph is not recorded, so each rank sends to as many of the ranks ahead of it.
Task play_with_neighbours(Team team, const Scenario& scenario) {
  const auto& recorded = std::get<RecordedCall>(scenario.item.entry);
  const bool same_to_all = recorded.collective == Collective::neighbor_allgather ||
                           recorded.collective == Collective::neighbor_allgatherv;
  const size_t block = scenario.trial.elements;
  std::vector<int> sources;
  std::vector<int> destinations;
  Bytes in;
  Bytes expected;
  for (int index = 0; index < std::min(recorded.neighbours, 4 * team.size()); ++index) {
    sources.push_back(team.behind((index + 1) % team.size()));
    destinations.push_back(team.ahead((index + 1) % team.size()));
    if (index == 0 || !same_to_all) append_input(in, scenario, team.rank(), index, block);
    append_input(expected, scenario, sources.back(), same_to_all ? 0 : index, block);
  }
  Bytes out(expected.size());
  const Call call{
      .collective = recorded.collective, .in = blocks_of(in, block), .out = blocks_of(out, block)};
  co_await run_with_neighbours(team, call, sources, destinations, false);
  team.operation().check();
  expect_same(out, expected, team.rank());
}

}  // namespace plumb::record
