// Times small operations through the device's API and through MPI, in turns within one job, so that
// both meet the same placement and noise. Each figure is the median of its batches.
#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <plumb/device.hpp>
#include <vector>

namespace {

using namespace plumb::v1;

constexpr int batches = 401;
constexpr int calls_per_batch = 500;

template <class Step>
[[gnu::noinline]] double nanoseconds_for(Step step) {
  step();
  const double start = MPI_Wtime();
  for (int call = 0; call < calls_per_batch; ++call) step();
  return (MPI_Wtime() - start) / calls_per_batch * 1e9;
}

double median(std::vector<double> values) {
  std::ranges::nth_element(values, values.begin() + batches / 2);
  return values[batches / 2];
}

template <class DeviceStep, class MpiStep>
void compare(const char* name, int rank, DeviceStep by_device, MpiStep by_mpi) {
  std::vector<double> device(batches);
  std::vector<double> mpi(batches);
  std::vector<double> ratios(batches);
  for (int batch = 0; batch < batches; ++batch) {
    if (batch % 2 == 0) mpi[batch] = nanoseconds_for(by_mpi);
    device[batch] = nanoseconds_for(by_device);
    if (batch % 2 != 0) mpi[batch] = nanoseconds_for(by_mpi);
    ratios[batch] = mpi[batch] / device[batch];
  }
  if (rank == 0)
    std::printf("%-24s%11.1f%11.1f%11.2f\n", name, median(device), median(mpi), median(ratios));
}

void compare_all(Geometry& world) {
  const int rank = world.rank();
  const int size = world.size();
  if (rank == 0) std::printf("%-24s%11s%11s%11s\n", "nanoseconds", "device", "MPI", "ratio");
  compare(
      "barrier", rank, [&] { world.run(Call::barrier()); }, [] { MPI_Barrier(MPI_COMM_WORLD); });

  const double one = 1;
  double sums[2] = {};
  compare(
      "allreduce of 8 bytes", rank,
      [&] { world.run(Call::all_reduce(Input::of(one), Output::of(sums[0]), Combine::sum)); },
      [&] { MPI_Allreduce(&one, &sums[1], 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); });

  // An odd rank out talks to itself.
  const int peer = std::min(rank ^ 1, size - 1);
  const bool serves = rank % 2 == 0;
  double got[2] = {};
  compare(
      "round trip of 8 bytes", rank,
      [&] {
        if (serves) world.run(Transfer::send(Input::of(one), peer, 0));
        world.run(Transfer::receive(Output::of(got[0]), peer, 0));
        if (!serves) world.run(Transfer::send(Input::of(one), peer, 0));
      },
      [&] {
        if (serves) MPI_Send(&one, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD);
        MPI_Recv(&got[1], 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (!serves) MPI_Send(&one, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD);
      });
  if (sums[0] != size || sums[1] != size || got[0] != one || got[1] != one) {
    std::fprintf(stderr, "rank %d got a wrong result\n", rank);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
}

}  // namespace

int main() {
  MPI_Init(nullptr, nullptr);
  Device device;
  compare_all(device.world());
  device.finalize();
  MPI_Finalize();
}
