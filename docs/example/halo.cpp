// Spreads heat round a ring. Each step's halo exchange overlaps the allreduce of the total heat.
#include <cstdio>
#include <plumb/device.hpp>
#include <vector>

using namespace plumb::v1;

// Each rank has some columns of the grid, and a halo column on either side.
constexpr size_t rows = 16;
constexpr size_t width = 8 + 2;

Task spread(Geometry& ring) {
  std::vector<double> grid(rows * width);
  grid[1] = 100;
  const auto column = [&](size_t x) {
    return Output(std::span(grid).subspan(x)).strided(rows, 1, width);
  };
  const int left = (ring.rank() + ring.size() - 1) % ring.size();
  const int right = (ring.rank() + 1) % ring.size();
  Request halos[] = {
      ring.prepare(Transfer::exchange(column(1), left, 0, column(width - 1), right, 0)),
      ring.prepare(Transfer::exchange(column(width - 2), right, 1, column(0), left, 1))};

  double heat = 0;
  double total = 0;
  for (int step = 0; step < 50; ++step) {
    Request sum = ring.start(Call::all_reduce(Input::of(heat), Output::of(total), Combine::sum));
    for (Request& halo : halos) halo.start();
    for (Request& halo : halos) co_await halo;

    const std::vector<double> old = grid;
    double new_heat = 0;
    for (size_t y = 0; y < rows; ++y)
      for (size_t at = y * width + 1; at < (y + 1) * width - 1; ++at)
        new_heat += grid[at] = (old[at - 1] + old[at] + old[at + 1]) / 3;
    co_await sum;
    heat = new_heat;
  }
  if (ring.rank() == 0) std::printf("total heat on %d ranks: %.3f\n", ring.size(), total);
}

int main() {
  Device device;
  device.run(spread(device.world()));
  device.finalize();
}
