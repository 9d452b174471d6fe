// Lists the algorithms for allreduce, times those that can serve a call, and pins the best.
#include <cmath>
#include <iostream>
#include <plumb/device.hpp>
#include <vector>

using namespace plumb::v1;

// Of the slowest rank, so that all ranks choose alike.
double microseconds_for(const Call& call, Device& device) {
  constexpr int runs = 20;
  double start = 0;
  for (int run = -runs; run < runs; ++run) {
    if (run == 0) start = device.time();  // The earlier runs warm up.
    device.world().run(call);
  }
  double time[] = {(device.time() - start) / runs * 1e6};
  device.world().all_reduce(time, Combine::maximum);
  return time[0];
}

int main() {
  Device device;
  Geometry& world = device.world();
  std::ostream out(world.rank() == 0 ? std::cout.rdbuf() : nullptr);

  std::vector<float> gradients(4096);
  const Call call = Call::all_reduce(gradients, gradients, Combine::sum);
  const Query query = world.query(call);
  const AlgorithmTable table = world.algorithms();

  for (const Algorithm& algorithm : table.always_works(Collective::allreduce))
    out << algorithm.name << " always works\n";
  for (const Algorithm& algorithm : table.must_query(Collective::allreduce)) {
    const std::string obstacle = table.obstacle(algorithm.name, query);
    out << algorithm.name << ' ' << (obstacle.empty() ? "can serve this call" : obstacle) << '\n';
  }

  std::pair<double, std::string_view> best{INFINITY, ""};
  for (const Algorithm& algorithm : table.eligible(query)) {
    const double time = microseconds_for(call.with(algorithm.name), device);
    out << algorithm.name << " takes " << time << " us; its model is " << algorithm.time << '\n';
    best = std::min(best, {time, algorithm.name});
  }

  world.pin(Collective::allreduce, best.second);
  out << "pinned " << world.algorithms().choice(query).algorithm << " in place of "
      << table.choice(query).algorithm << '\n';
  device.finalize();
}
