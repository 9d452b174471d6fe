#include "device/simulation/life_cycle.hpp"

#include <malloc.h>

#include "device/collective/collectives.hpp"
#include "device/core/error.hpp"
#include "device/data/kernels.hpp"
#include "device/geometry/creation.hpp"

namespace plumb {
namespace {

// The communicators that a rank's program holds.
struct Grid {
  OwnedGeometry whole;
  OwnedGeometry row;
  OwnedGeometry column;
};

int64_t heap_in_use() {
#if __GLIBC_PREREQ(2, 33)
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<int64_t>(heap.uordblks + heap.hblkhd);
#else
  // This older call's counts wrap at 4 GiB.
  const struct mallinfo heap = mallinfo();
  return int64_t{static_cast<uint32_t>(heap.uordblks)} + static_cast<uint32_t>(heap.hblkhd);
#endif
}

Task split_grid(Grid& grid, int columns) {
  const int rank = grid.whole->rank();
  const int size = grid.whole->size();
  const int row = rank / columns;
  const int column = rank % columns;
  co_await split(*grid.whole, row, column, Operation::nonblocking, grid.row);
  co_await split(*grid.whole, column, row, Operation::nonblocking, grid.column);
  const RankMap in_row(std::min(columns, size - row * columns), row * columns);
  const RankMap in_column((size - column + columns - 1) / columns, column, columns);
  if (grid.row->members().processes() != in_row || grid.row->rank() != column ||
      grid.column->members().processes() != in_column || grid.column->rank() != row)
    fail(Fault::internal, "the split gave rank {} the wrong row or column", rank);
}

Task wait_for_all(Geometry& geometry) {
  Operation operation(geometry, Operation::nonblocking);
  co_await barrier(Team(operation));
}

Task sum_ranks(Geometry& geometry) {
  Operation operation(geometry, Operation::nonblocking);
  const Reduction add = *builtin_reduction(Operator::sum, Element::int64);
  int64_t sum = geometry.rank();
  co_await all_reduce(Team(operation), &sum, &sum, 1, add);
  if (sum != int64_t{geometry.size()} * (geometry.size() - 1) / 2)
    fail(Fault::internal, "an allreduce over {} ranks gave {}", geometry.size(), sum);
}

Task sum_along_lines(Grid& grid) {
  co_await sum_ranks(*grid.row);
  co_await sum_ranks(*grid.column);
}

}  // namespace

int grid_columns(int ranks) {
  int64_t columns = 1;
  while (columns * columns < ranks) ++columns;
  return static_cast<int>(columns);
}

void simulate_life_cycle(Ref<const Job> job, const NetworkModel& model, const Settings& settings,
                         LifeCycleObserver& observer) {
  const int64_t heap_before = heap_in_use();
  Simulation simulation(job, model, settings);
  SimulatedNetwork& network = simulation.network();
  std::vector<Grid> grids(job->size());
  const int columns = grid_columns(job->size());

  const auto measure = [&](std::string_view name, const std::function<void()>& phase) {
    const uint64_t packets = network.packets();
    const uint64_t bytes = network.bytes();
    const double start = network.now();
    network.reset_rounds();
    simulation.observe([&, name] { observer.running(name, network.packets() - packets); });
    phase();
    simulation.observe(nullptr);
    observer.ended({name, network.packets() - packets, network.rounds(), network.now() - start,
                    network.bytes() - bytes, heap_in_use() - heap_before});
  };
  const auto run = [&](std::string_view name,
                       const std::function<Task(SimulatedRank&, Grid&)>& program) {
    measure(name, [&] {
      simulation.run([&](SimulatedRank& rank) { return program(rank, grids[rank.rank()]); });
    });
  };

  measure("init", [&] { simulation.start(); });
  run("dup", [](SimulatedRank& rank, Grid& grid) { return duplicate(rank.world(), grid.whole); });
  run("split", [&](SimulatedRank&, Grid& grid) { return split_grid(grid, columns); });
  run("barrier", [](SimulatedRank&, Grid& grid) { return wait_for_all(*grid.whole); });
  run("allreduce", [](SimulatedRank&, Grid& grid) { return sum_ranks(*grid.whole); });
  run("row+column", [](SimulatedRank&, Grid& grid) { return sum_along_lines(grid); });
  run("free", [](SimulatedRank&, Grid& grid) {
    grid = {};
    return Task();
  });
  measure("finalize", [&] { simulation.finalize(); });
}

}  // namespace plumb
