#include "tests/mpi/comm/helpers.hpp"

namespace plumb::test {
namespace {

TEST(Abi, TellsItsVersionItsSizesAndFortransProperties) {
  int major = 0, minor = 0, is_set = 0, yes = 0, no = 1;
  EXPECT_OK(MPI_Abi_get_version(&major, &minor));
#ifdef MPI_ABI_VERSION
  EXPECT_EQ(std::pair(major, minor), std::pair(MPI_ABI_VERSION, MPI_ABI_SUBVERSION));
#else
  EXPECT_EQ(std::pair(major, minor), std::pair(-1, -1));
#endif
  OwnedInfo sizes, fortran;
  EXPECT_OK(MPI_Abi_get_info(&sizes));
  EXPECT_EQ(value_of(sizes, "mpi_count_size"), std::to_string(sizeof(MPI_Count)));
  EXPECT_OK(MPI_Abi_get_fortran_info(&fortran));
  EXPECT_EQ(value_of(fortran, "mpi_integer_size"), "4");
  EXPECT_CLASS(MPI_Abi_set_fortran_info(fortran), MPI_ERR_ABI);
  EXPECT_OK(MPI_Abi_get_fortran_booleans(sizeof yes, &yes, &no, &is_set));
  EXPECT_EQ(std::tuple(yes, no, is_set), std::tuple(1, 0, 1));
  EXPECT_CLASS(MPI_Abi_set_fortran_booleans(sizeof yes, &yes, &no), MPI_ERR_ABI);
}

#ifndef MPI_ABI_VERSION
TEST(GpuStreams, AreRefusedByName) {
  const int code = MPIX_Waitall_enqueue(0, nullptr, MPI_STATUSES_IGNORE);
  EXPECT_CLASS(code, MPI_ERR_UNSUPPORTED_OPERATION);
  EXPECT_TRUE(mentions(code, "GPU stream"));
}
#endif

TEST(Addresses, AreAddedAndSubtracted) {
  EXPECT_EQ(MPI_Aint_diff(MPI_Aint_add(1000, -24), 6), 970);
}

TEST(Hardware, IsNamedInAFormThatSplits) {
  OwnedInfo resources, wanted;
  EXPECT_OK(MPI_Get_hw_resource_info(&resources));
  MPI_Info_create(&wanted);
  for (int index = 0; index < ask(MPI_Info_get_nkeys, resources); ++index) {
    char key[MPI_MAX_INFO_KEY];
    MPI_Info_get_nthkey(resources, index, key);
    MPI_Info_set(wanted, "mpi_hw_resource_type", key);
    OwnedComm part;
    EXPECT_OK(MPI_Comm_split_type(MPI_COMM_SELF, MPI_COMM_TYPE_RESOURCE_GUIDED, 0, wanted, &part));
    EXPECT_EQ(part != MPI_COMM_NULL, value_of(resources, key) == "true") << key;
  }
  EXPECT_NE(value_of(wanted, "mpi_hw_resource_type"), "(unset)");
}

TEST(Statuses, HaveAccessors) {
  MPI_Status status{};
  MPI_Status_set_source(&status, 3);
  MPI_Status_set_tag(&status, 4);
  MPI_Status_set_error(&status, MPI_ERR_TAG);
  EXPECT_EQ(std::tuple(status.MPI_SOURCE, status.MPI_TAG, status.MPI_ERROR),
            std::tuple(3, 4, int{MPI_ERR_TAG}));
  EXPECT_EQ(ask(MPI_Status_get_source, &status), 3);
  EXPECT_EQ(ask(MPI_Status_get_tag, &status), 4);
  EXPECT_EQ(ask(MPI_Status_get_error, &status), MPI_ERR_TAG);
}

TEST(Statuses, OfSeveralRequestsAreReadWithoutCompletingThem) {
  MPI_Request requests[2];
  MPI_Status statuses[2];
  for (const int tag : {0, 1})
    MPI_Irecv(nullptr, 0, MPI_INT, 0, tag, MPI_COMM_SELF, &requests[tag]);
  MPI_Ssend(nullptr, 0, MPI_INT, 0, 1, MPI_COMM_SELF);
  int flag = 0, count = 0, indices[2] = {};
  EXPECT_OK(MPI_Request_get_status_any(2, requests, indices, &flag, statuses));
  EXPECT_EQ(std::tuple(flag, indices[0], statuses[0].MPI_TAG), std::tuple(1, 1, 1));
  EXPECT_OK(MPI_Request_get_status_some(2, requests, &count, indices, statuses));
  EXPECT_EQ(std::pair(count, indices[0]), std::pair(1, 1));
  EXPECT_OK(MPI_Request_get_status_all(2, requests, &flag, statuses));
  EXPECT_FALSE(flag);
  MPI_Ssend(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_SELF);
  EXPECT_OK(MPI_Request_get_status_all(2, requests, &flag, statuses));
  EXPECT_EQ(std::tuple(flag, statuses[0].MPI_TAG, statuses[1].MPI_TAG), std::tuple(1, 0, 1));
  EXPECT_NE(requests[1], MPI_REQUEST_NULL);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

TEST(PairTypes, AreFoundByTheirParts) {
  MPI_Datatype pair = MPI_DATATYPE_NULL;
  EXPECT_OK(MPI_Type_get_value_index(MPI_DOUBLE, MPI_INT, &pair));
  EXPECT_EQ(pair, MPI_DOUBLE_INT);
  EXPECT_OK(MPI_Type_get_value_index(MPI_INT, MPI_DOUBLE, &pair));
  EXPECT_EQ(pair, MPI_DATATYPE_NULL);
}

TEST(UsersErrors, AreRemovedStringFirstAndClassLast) {
  int error_class = 0, code = 0;
  MPI_Add_error_class(&error_class);
  MPI_Add_error_code(error_class, &code);
  MPI_Add_error_string(code, "mine");
  EXPECT_CLASS(MPI_Remove_error_code(code), MPI_ERR_ARG);
  EXPECT_OK(MPI_Remove_error_string(code));
  EXPECT_EQ(message_of(code), "");
  EXPECT_CLASS(MPI_Remove_error_class(error_class), MPI_ERR_ARG);
  EXPECT_OK(MPI_Remove_error_code(code));
  EXPECT_OK(MPI_Remove_error_class(error_class));
  EXPECT_CLASS(MPI_Error_class(code, &error_class), MPI_ERR_ARG);
}

}  // namespace
}  // namespace plumb::test
