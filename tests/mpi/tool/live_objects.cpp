#include "plumb/audit.h"
#include "tests/support/mpi_test.hpp"

namespace plumb::test {
namespace {

class LeakFree : public testing::Test {
  void SetUp() override {
    for (int kind = 0; kind < PLUMB_KINDS; ++kind) before_[kind] = plumb_live_objects(kind);
  }
  void TearDown() override {
    for (int kind = 0; kind < PLUMB_KINDS; ++kind)
      EXPECT_EQ(plumb_live_objects(kind), before_[kind]) << plumb_kind_name(kind);
  }
  int64_t before_[PLUMB_KINDS];
};

TEST_F(LeakFree, CountsFollowEachHandleButNotThePredefinedOnes) {
  MPI_Comm comm;
  MPI_Group group;
  MPI_Errhandler predefined;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Comm_group(comm, &group);
  MPI_Comm_get_errhandler(comm, &predefined);
  for (int kind = 0; kind < PLUMB_KINDS; ++kind)
    EXPECT_EQ(plumb_live_objects(kind), kind == PLUMB_COMMUNICATOR || kind == PLUMB_GROUP) << kind;
  MPI_Group_free(&group);
  MPI_Comm_free(&comm);
}

TEST(LiveObjects, KindsHaveTheirNames) {
  std::string names;
  for (const int kind : {PLUMB_COMMUNICATOR, PLUMB_GROUP, PLUMB_DATATYPE, PLUMB_OP, PLUMB_REQUEST,
                         PLUMB_MESSAGE, PLUMB_INFO, PLUMB_KEYVAL, PLUMB_ERROR_HANDLER, PLUMB_FILE,
                         PLUMB_WINDOW, PLUMB_SESSION, PLUMB_MEMORY_BLOCK})
    names.append(plumb_kind_name(kind)).append(",");
  EXPECT_EQ(names,
            "communicator,group,datatype,op,request,message,info,keyval,error "
            "handler,file,window,session,memory block,");
  for (const int unknown : {-1, int{PLUMB_KINDS}}) {
    EXPECT_EQ(plumb_kind_name(unknown), nullptr);
    EXPECT_EQ(plumb_live_objects(unknown), -1);
  }
}

}  // namespace
}  // namespace plumb::test
