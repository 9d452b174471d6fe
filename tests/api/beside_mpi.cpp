// Programs that use both MPI and the device. test_launched.py starts a job for each.
#include <plumb/mpi.hpp>

#include "tests/api/support.hpp"

namespace plumb::v1::test {
namespace {

int start_mpi() {
  char version[MPI_MAX_LIBRARY_VERSION_STRING];
  int length = 0;
  MPI_Get_library_version(version, &length);
  EXPECT_TRUE(std::string_view(version).starts_with("Plumb"));
  int size = 0;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  EXPECT_GT(size, 1);
  return size;
}

int64_t count_ranks(Geometry& geometry) {
  int64_t one[] = {1};
  geometry.all_reduce(one, Combine::sum);
  return one[0];
}

int count_ranks(MPI_Comm comm) {
  int one = 1;
  MPI_Allreduce(MPI_IN_PLACE, &one, 1, MPI_INT, MPI_SUM, comm);
  return one;
}

void start_and_end(bool mpi_starts_first, bool mpi_ends_first) {
  std::optional<Device> device;
  if (!mpi_starts_first) device.emplace();
  const int size = start_mpi();
  if (mpi_starts_first) device.emplace();
  EXPECT_EQ(count_ranks(device->world()), size);
  EXPECT_EQ(count_ranks(MPI_COMM_WORLD), size);
  EXPECT_NE(geometry_of(MPI_COMM_WORLD).context(), device->world().context());
  if (mpi_ends_first) {
    MPI_Finalize();
    EXPECT_EQ(count_ranks(device->world()), size);
    device->finalize();
    EXPECT_EQ(device->ledger(), Ledger());
  } else {
    device->finalize();
    device.reset();
    EXPECT_EQ(count_ranks(MPI_COMM_WORLD), size);
    MPI_Finalize();
  }
}

TEST(BesideMpi, MpiAroundDevice) { start_and_end(true, false); }
TEST(BesideMpi, DeviceAroundMpi) { start_and_end(false, true); }
TEST(BesideMpi, MpiThenDevice) { start_and_end(true, true); }
TEST(BesideMpi, DeviceThenMpi) { start_and_end(false, false); }

TEST(BesideMpi, OneDevice) {
  start_mpi();
  for (int time = 0; time < 2; ++time) {
    Device device;
    const Ledger before = device.ledger();
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    EXPECT_EQ(device.ledger().context_ids, before.context_ids + 1);
    MPI_Comm_free(&copy);
    bool has_ended = false;
    device.world().start(Call::barrier()).then([&](const Status&) {
      has_ended = count_ranks(MPI_COMM_SELF) == 1;
    });
    int found = 0;
    while (!has_ended) MPI_Iprobe(0, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    EXPECT_EQ(device.ledger(), before);
    device.finalize();
  }
  MPI_Finalize();
}

TEST(BesideMpi, ACommunicatorsGeometry) {
  const int size = start_mpi();
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm reversed = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
  Geometry geometry = geometry_of(reversed);
  EXPECT_EQ(geometry.rank(), size - 1 - rank);
  EXPECT_EQ(count_ranks(reversed), size);
  EXPECT_EQ(count_ranks(geometry), size);

  int got = -1;
  MPI_Status status;
  geometry.run(Transfer::send(Input::of(rank), rank, 5));
  MPI_Recv(&got, 1, MPI_INT, MPI_ANY_SOURCE, 5, reversed, &status);
  EXPECT_EQ(std::pair(got, status.MPI_SOURCE), std::pair(size - 1 - rank, rank));

  MPI_Comm_free(&reversed);
  Geometry child = geometry.duplicate();
  EXPECT_EQ(count_ranks(geometry), size);
  geometry.start_destroy().wait();
  EXPECT_EQ(count_ranks(child), size);
  child.destroy();
  EXPECT_REFUSED("geometry_of: ", geometry_of(MPI_COMM_NULL));
  MPI_Finalize();
}

TEST(BesideMpi, FinalizeTakesBackWhatWasBorrowed) {
  EXPECT_REFUSED("geometry_of: MPI is not running", geometry_of(MPI_COMM_WORLD));
  const int size = start_mpi();
  Geometry world = geometry_of(MPI_COMM_WORLD);
  Geometry child = world.duplicate();
  int one = 1;
  int callbacks = 0;
  child.start(Call::all_reduce(Input::of(one), Output::of(one), Combine::sum))
      .then([&](const Status& status) { callbacks += !status.failure; });
  child.start(Transfer::receive({})).then([&](const Status&) { ++callbacks; });
  MPI_Finalize();
  EXPECT_EQ(std::pair(callbacks, one), std::pair(2, size));
  EXPECT_REFUSED("has been finalized", world.barrier());
  EXPECT_REFUSED("has been finalized", child.barrier());
  EXPECT_REFUSED("geometry_of: MPI is not running", geometry_of(MPI_COMM_WORLD));
}

TEST(BesideMpi, ADeviceApartStartsFromMpisAllgather) {
  const int size = start_mpi();
  Bootstrap bootstrap{0, size, [](std::span<const std::byte> mine, std::span<std::byte> all) {
                        const int bytes = static_cast<int>(mine.size());
                        MPI_Allgather(mine.data(), bytes, MPI_BYTE, all.data(), bytes, MPI_BYTE,
                                      MPI_COMM_WORLD);
                      }};
  MPI_Comm_rank(MPI_COMM_WORLD, &bootstrap.rank);
  Device device(bootstrap);
  EXPECT_EQ(device.ledger().geometries, 2);
  EXPECT_EQ(count_ranks(device.world()), size);
  device.finalize();
  MPI_Finalize();
}

}  // namespace
}  // namespace plumb::v1::test
