#include "tests/device/node_cost/tally.hpp"

#include <algorithm>

namespace plumb::test {
namespace {

// The weighting, which docs/counted-costs.md repeats. The first two are by distance.
constexpr int64_t step_weight[] = {25, 75, 125};
constexpr int64_t line_weight[] = {2, 4, 8};
constexpr int64_t combined_line_weight = 1;
constexpr int64_t packet_end_weight = 25;
constexpr int64_t system_call_weight = 1000;

}  // namespace

void Tally::Clock::follow(const Clock& cause, Distance distance) {
  depth = std::max(depth, cause.depth + 1);
  work = std::max(work, cause.work + step_weight[distance]);
}

Tally::Tally(const Machine& machine, std::span<const std::byte> areas)
    : machine_(machine), areas_(areas), ranks_(machine.ranks()) {
  const auto count_work = [](const void*, const void*, void*, size_t count, const void* state) {
    Rank& rank = *static_cast<Rank*>(const_cast<void*>(state));
    rank.clock.work +=
        combined_line_weight * lines_in(static_cast<int64_t>(count * sizeof(double)));
    rank.lent.clear();
  };
  for (int number = 0; number < machine.ranks(); ++number) {
    Rank& rank = ranks_[number];
    rank.tally = this;
    rank.number = number;
    rank.reduction = {count_work, &rank, sizeof(double), Operator::sum};
  }
}

Tally::Holders Tally::only(int rank) const {
  return {1U << machine_.cores[rank].l3, 1U << machine_.cores[rank].numa_node};
}

// Brings lines to a rank, and returns how far they came.
Tally::Distance Tally::fetch(int rank, Holders& holders, int64_t lines, int64_t bytes) {
  const Holders own = only(rank);
  const auto crosses = [&](uint32_t& held, uint32_t bit, Crossing& crossing) {
    if ((held & bit) != 0) return false;
    held |= bit;
    crossing.lines += lines;
    crossing.bytes += bytes;
    return true;
  };
  const bool l3 = crosses(holders.l3s, own.l3s, counts_.l3);
  const bool numa = crosses(holders.numa_nodes, own.numa_nodes, counts_.numa);
  return numa ? other_numa_node : l3 ? other_l3 : within_domain;
}

void Tally::access(int rank, const std::byte* data, size_t bytes, bool is_write) {
  const uintptr_t offset =
      reinterpret_cast<uintptr_t>(data) - reinterpret_cast<uintptr_t>(areas_.data());
  if (bytes == 0 || offset >= areas_.size()) return;
  const auto start = static_cast<int64_t>(offset);
  const auto end = static_cast<int64_t>(offset + bytes);
  if (lines_in(end) > std::ssize(lines_)) lines_.resize(lines_in(end));
  Clock& clock = ranks_[rank].clock;
  for (int64_t index = start / line_bytes; index < lines_in(end); ++index) {
    Line& line = lines_[index];
    Distance distance = within_domain;
    if (line.writer >= 0 && line.writer != rank) {
      const int64_t wanted =
          std::min(end, (index + 1) * line_bytes) - std::max(start, index * line_bytes);
      distance = fetch(rank, line.holders, 1, wanted);
      // A copy nearby is no use before its own fetch has ended.
      const Holders writer = only(line.writer);
      const Holders own = only(rank);
      clock.follow(line.written, writer.numa_nodes != own.numa_nodes ? other_numa_node
                                 : writer.l3s != own.l3s             ? other_l3
                                                                     : within_domain);
    }
    clock.work += line_weight[distance];
    if (is_write) line = {only(rank), rank, clock};
  }
  counts_.depth = std::max(counts_.depth, clock.depth);
}

void Tally::sent(int from, int to, size_t bytes) {
  const auto payload = static_cast<int64_t>(bytes);
  Clock& clock = ranks_[from].clock;
  clock.work += packet_end_weight + line_weight[within_domain] * lines_in_packet(payload);
  ranks_[to].flights.push_back({from, clock, payload});
}

void Tally::received(int from, int to) {
  std::vector<Flight>& flights = ranks_[to].flights;
  const auto oldest = std::ranges::find(flights, from, &Flight::from);
  const Flight flight = *oldest;
  flights.erase(oldest);
  Holders holders = only(from);
  const int64_t lines = lines_in_packet(flight.bytes);
  const Distance distance = fetch(to, holders, lines, flight.bytes);
  Clock& clock = ranks_[to].clock;
  clock.follow(flight.sent, distance);
  clock.work += packet_end_weight + line_weight[distance] * lines;
  counts_.depth = std::max(counts_.depth, clock.depth);
}

// The packets before and after a copy carry its dependences.
void Tally::copied(int rank, int owner, const void* there, size_t bytes, bool is_write) {
  const auto size = static_cast<int64_t>(bytes);
  Holders owners = only(owner);
  Holders& holders =
      is_write ? owners : ranks_[owner].lent.try_emplace({there, bytes}, owners).first->second;
  const Distance distance = fetch(rank, holders, lines_in(size), size);
  ranks_[rank].clock.work += system_call_weight + line_weight[distance] * lines_in(size);
  if (!is_write) ranks_[rank].lent.clear();
  ++counts_.system_calls;
}

int64_t Tally::cost() const {
  int64_t path = 0;
  for (const Rank& rank : ranks_) path = std::max(path, rank.clock.work);
  return path + counts_.l3.lines / machine_.l3s + counts_.numa.lines / machine_.numa_nodes;
}

}  // namespace plumb::test
