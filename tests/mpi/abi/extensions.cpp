#include <array>

#include "tests/support/mpi_test.hpp"

// After mpi.h, which it needs.
#include <mpi-ext.h>

namespace {

int intercepted_barriers = 0;

TEST(Profiling, AProgramMayDefineAnMpiFunctionAroundItsProfilingName) {
  const int before = intercepted_barriers;
  EXPECT_OK(MPI_Barrier(MPI_COMM_WORLD));
  EXPECT_OK(MPI_Pcontrol(1, "anything"));
  EXPECT_EQ(intercepted_barriers, before + 1);
}

TEST(Clock, TimeNeverGoesBack) {
  const double start = MPI_Wtime();
  EXPECT_GE(MPI_Wtime(), start);
  EXPECT_GT(MPI_Wtick(), 0);
}

TEST(Extensions, NoAcceleratorIsSupported) { EXPECT_EQ(MPIX_Query_cuda_support(), 0); }

TEST(Extensions, APersistentCollectiveAlsoHasTheNameThatOpenMpi4GaveIt) {
  int total = 1;
  MPI_Request request = MPI_REQUEST_NULL;
  EXPECT_OK(MPIX_Allreduce_init(MPI_IN_PLACE, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD,
                                MPI_INFO_NULL, &request));
  EXPECT_OK(MPI_Start(&request));
  EXPECT_OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
  EXPECT_EQ(total, plumb::test::world_size());
  EXPECT_OK(MPI_Request_free(&request));
}

TEST(Extensions, TheBindingIsAListOfProcessors) {
  std::array<std::array<char, OMPI_AFFINITY_STRING_MAX>, 3> text{};
  EXPECT_OK(
      OMPI_Affinity_str(OMPI_AFFINITY_LAYOUT_FMT, text[0].data(), text[1].data(), text[2].data()));
  EXPECT_TRUE(std::string_view(text[1].data()).starts_with("processors "));
}

}  // namespace

int MPI_Barrier(MPI_Comm comm) {
  ++intercepted_barriers;
  return PMPI_Barrier(comm);
}
