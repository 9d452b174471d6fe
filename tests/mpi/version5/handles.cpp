#include <random>

#include "tests/mpi/comm/helpers.hpp"

namespace plumb::test {
namespace {

// The classes that a handle raises where a communicator, group, datatype, op, info, window, file,
// request and session should be.
std::vector<int> classes_for(intptr_t handle) {
  int number = 0;
  MPI_Group group = MPI_GROUP_NULL;
  auto request = (MPI_Request)handle;
  return {class_of(MPI_Comm_size((MPI_Comm)handle, &number)),
          class_of(MPI_Group_size((MPI_Group)handle, &number)),
          class_of(MPI_Send(&number, 1, (MPI_Datatype)handle, MPI_PROC_NULL, 0, MPI_COMM_SELF)),
          class_of(MPI_Op_commutative((MPI_Op)handle, &number)),
          class_of(MPI_Info_get_nkeys((MPI_Info)handle, &number)),
          class_of(MPI_Win_get_group((MPI_Win)handle, &group)),
          class_of(MPI_File_get_amode((MPI_File)handle, &number)),
          class_of(MPI_Waitall(1, &request, MPI_STATUSES_IGNORE)),
          class_of(MPI_Session_get_num_psets((MPI_Session)handle, MPI_INFO_NULL, &number))};
}

std::vector<int> all_refused_but(size_t place = SIZE_MAX) {
  std::vector<int> classes{MPI_ERR_COMM, MPI_ERR_GROUP,   MPI_ERR_TYPE,
                           MPI_ERR_OP,   MPI_ERR_INFO,    MPI_ERR_WIN,
                           MPI_ERR_FILE, MPI_ERR_REQUEST, MPI_ERR_SESSION};
  if (place < classes.size()) classes[place] = MPI_SUCCESS;
  return classes;
}

TEST(Handles, ThatAreForgedRaiseTheirClass) {
  std::mt19937_64 random(20261229);
  for (const intptr_t handle : {0, 1, -1, INT_MAX, INT_MIN, 1 << 25})
    EXPECT_EQ(classes_for(handle), all_refused_but()) << handle;
  for (int trial = 0; trial < 100; ++trial) {
    const auto handle = static_cast<intptr_t>(random());
    EXPECT_EQ(classes_for(handle), all_refused_but()) << handle;
  }
}

TEST(Handles, ServeOnlyTheirOwnKindAndOnlyUntilTheyAreFreed) {
  EXPECT_EQ(classes_for((intptr_t)MPI_COMM_WORLD), all_refused_but(0));
  EXPECT_EQ(classes_for((intptr_t)MPI_DOUBLE), all_refused_but(2));
  EXPECT_EQ(classes_for((intptr_t)MPI_SUM), all_refused_but(3));
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Info info = MPI_INFO_NULL;
  MPI_Comm_dup(MPI_COMM_SELF, &comm);
  MPI_Info_create(&info);
  const intptr_t copies[] = {(intptr_t)comm, (intptr_t)info};
  EXPECT_EQ(classes_for(copies[0]), all_refused_but(0));
  EXPECT_EQ(classes_for(copies[1]), all_refused_but(4));
  MPI_Comm_free(&comm);
  MPI_Info_free(&info);
  for (const intptr_t copy : copies) EXPECT_EQ(classes_for(copy), all_refused_but());
}

TEST(Handles, SurviveBeingIntegers) {
  OwnedComm comm;
  MPI_Comm_dup(MPI_COMM_SELF, &comm);
  EXPECT_NE(MPI_Comm_toint(comm), MPI_Comm_toint(MPI_COMM_SELF));
#define EXPECT_SURVIVAL(Kind, handle) \
  EXPECT_EQ(MPI_##Kind##_fromint(MPI_##Kind##_toint(handle)), handle)
  EXPECT_SURVIVAL(Comm, MPI_Comm{comm});
  EXPECT_SURVIVAL(Errhandler, MPI_ERRORS_RETURN);
  EXPECT_SURVIVAL(File, MPI_FILE_NULL);
  EXPECT_SURVIVAL(Group, MPI_GROUP_EMPTY);
  EXPECT_SURVIVAL(Info, MPI_INFO_ENV);
  EXPECT_SURVIVAL(Message, MPI_MESSAGE_NO_PROC);
  EXPECT_SURVIVAL(Op, MPI_MAXLOC);
  EXPECT_SURVIVAL(Request, MPI_REQUEST_NULL);
  EXPECT_SURVIVAL(Session, MPI_SESSION_NULL);
  EXPECT_SURVIVAL(Type, MPI_DOUBLE_INT);
  EXPECT_SURVIVAL(Win, MPI_WIN_NULL);
}

}  // namespace
}  // namespace plumb::test
