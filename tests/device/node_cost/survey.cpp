#include "tests/device/node_cost/survey.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "tests/device/node_cost/cost_models.hpp"

namespace plumb::test {
namespace {

#ifdef PLUMB_COUNTS_FULL_NODES
constexpr size_t most_bytes_in_job = 48 << 20;
#else
constexpr size_t most_bytes_in_job = 8 << 20;
#endif

// As many as the simulator can move in good time.
std::vector<size_t> sizes_for(Collective collective, size_t ranks) {
  if (collective == Collective::barrier) return {0};
  const bool is_vector = vector_collectives.has(collective);
  const bool only_root_has_all = gathers.has(collective) || scatters.has(collective);
  std::vector<size_t> sizes = {8, 1024, 8192, 32 << 10, 128 << 10};
  if (is_vector && ranks > 64) sizes = {8, 2048, 256 << 10};
  if (is_vector && ranks <= 64) sizes = {8, 512, 2048, 8192, 32 << 10, 256 << 10};
  for (size_t& size : sizes) size *= is_vector ? 1 : ranks;
  std::erase_if(sizes, [&](size_t size) {
    return size * (only_root_has_all ? 2 : ranks) > most_bytes_in_job;
  });
  return sizes;
}

CountedCall count_call(const Machine& machine, CountedJob& job, Collective collective,
                       size_t bytes) {
  CountedCall call{&machine, collective, bytes, {}};
  const auto add = [&](Choice choice) {
    // What an area's step costs depends on the steps before it.
    call.entries.push_back({choice, choice.algorithm->uses_area()
                                        ? CountedJob(machine).count(collective, bytes, choice)
                                        : job.count(collective, bytes, choice)});
  };
  const Choice chosen = job.chosen(collective, bytes);
  add(chosen);
  for (const Algorithm* algorithm : job.eligible(collective, bytes)) {
    const Choice choice{algorithm, algorithm->radix};
    // This leaves out a flat allreduce of a long vector, which moves it between all pairs.
    const auto moved = static_cast<size_t>(bytes_moved(machine, collective, bytes, choice));
    if (choice.name() != chosen.name() && moved <= 5 * most_bytes_in_job) add(choice);
  }
  return call;
}

void print(const CountedCall& call) {
  constexpr auto row = "  {:20}{:>18}{:>12}{:>18}{:>12}{:>14}{:>10}{:>10}\n";
  fmt::print("{} (count/bound; the rules choose the first)\n", call.describe());
  fmt::print(row, "", "L3 lines", "L3 bytes", "NUMA lines", "NUMA bytes", "system calls", "depth",
             "cost");
  for (const auto& [choice, result] : call.entries) {
    const Counts& counts = result.counts;
    const Counts bound = bound_on(*call.machine, call.collective, call.bytes, choice);
    const auto both = [](int64_t count, int64_t most) { return fmt::format("{}/{}", count, most); };
    fmt::print(row, choice.name(), both(counts.l3.lines, bound.l3.lines), counts.l3.bytes,
               both(counts.numa.lines, bound.numa.lines), counts.numa.bytes,
               both(counts.system_calls, bound.system_calls), both(counts.depth, bound.depth),
               result.cost);
  }
}

}  // namespace

std::string CountedCall::describe() const {
  return fmt::format("{}: {} of {} bytes", machine->name, name_of(collective), bytes);
}

const CountedCall::Entry& CountedCall::cheapest() const {
  return *std::ranges::min_element(entries, {}, [](const Entry& one) { return one.result.cost; });
}

const std::vector<Machine>& machines() {
  static const std::vector<Machine> all = {
      {"chiplets-32", "package:2 numa:1 l3:2 core:8 pu:1", 32},
      {"clusters-24", "package:2 l3:1 numa:3 core:4 pu:1", 24},
#ifdef PLUMB_COUNTS_FULL_NODES
      {"chiplets-128", "package:2 numa:4 l3:2 core:8 pu:1", 128},
      {"clusters-192", "package:2 l3:1 numa:3 core:32 pu:1", 192},
#endif
  };
  return all;
}

const std::vector<CountedCall>& survey() {
  static const std::vector<CountedCall> all = [] {
    using enum Collective;
    std::vector<CountedCall> calls;
    for (const Machine& machine : machines()) {
      CountedJob job(machine);
      for (const Collective collective : {barrier, bcast, reduce, allreduce, reduce_scatter_block,
                                          gather, scatter, allgather, alltoall})
        for (const size_t bytes : sizes_for(collective, machine.ranks()))
          calls.push_back(count_call(machine, job, collective, bytes));
    }
    if (std::getenv("PRINT_COUNTS")) std::ranges::for_each(calls, print);
    return calls;
  }();
  return all;
}

}  // namespace plumb::test
