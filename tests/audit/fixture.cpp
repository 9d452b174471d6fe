// One of these tests must fail, and name its line.
#include <mpi.h>

#include "plumb/gtest.hpp"

namespace {

class Solver : public plumb::LeakFreeTest {
 protected:
  Solver() { MPI_Comm_dup(MPI_COMM_WORLD, &own_); }
  ~Solver() override { MPI_Comm_free(&own_); }

 private:
  MPI_Comm own_ = MPI_COMM_NULL;
};

TEST_F(Solver, Leaks) {
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Comm_group(MPI_COMM_WORLD, &group);
}

TEST_F(Solver, IsClean) {
  MPI_Info info = MPI_INFO_NULL;
  MPI_Info_create(&info);
  MPI_Info_free(&info);
}

}  // namespace

int main(int count, char** words) {
  MPI_Init(&count, &words);
  testing::InitGoogleTest(&count, words);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
