// Makes a geometry, runs a collective on it and destroys it, without MPI.
#include <cstdio>
#include <plumb/device.hpp>

int main() {
  plumb::v1::Device device;
  plumb::v1::Geometry geometry = device.world().duplicate();
  const int rank = geometry.rank();

  int64_t sum[] = {rank + 1};
  geometry.all_reduce(sum, plumb::v1::Combine::sum);
  if (rank == 0) std::printf("sum over %d ranks: %ld\n", geometry.size(), sum[0]);

  geometry.destroy([rank] { std::printf("rank %d: geometry destroyed\n", rank); });
  device.finalize();
}
