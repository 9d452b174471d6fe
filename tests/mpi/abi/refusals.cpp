#include <gmock/gmock.h>

#include <array>

#include "tests/support/mpi_test.hpp"

// Bad arguments from all chapters: each gives its class, and a message that names the cause.
namespace plumb::test {
namespace {

void expect_refusal(int code, int error_class, const std::string& cause) {
  EXPECT_EQ(class_of(code), error_class) << cause;
  EXPECT_THAT(message_of(code), testing::HasSubstr(cause));
}

TEST(Refusals, OfDatatypeConstructorsNameTheArgument) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  const int ten = 10, one = 1, zero = 0, block = MPI_DISTRIBUTE_BLOCK, unknown = 77;
  expect_refusal(MPI_Type_create_subarray(1, &ten, &one, &zero, unknown, MPI_INT, &type),
                 MPI_ERR_ARG, "order is 77");
  expect_refusal(
      MPI_Type_create_darray(1, 0, 1, &ten, &unknown, &ten, &one, MPI_ORDER_C, MPI_INT, &type),
      MPI_ERR_ARG, "array_of_distribs[0]");
  expect_refusal(
      MPI_Type_create_darray(1, 0, 1, &ten, &block, &one, &one, MPI_ORDER_C, MPI_INT, &type),
      MPI_ERR_ARG, "array_of_dargs[0]");
  expect_refusal(MPI_Type_create_f90_real(MPI_UNDEFINED, MPI_UNDEFINED, &type), MPI_ERR_ARG,
                 "both MPI_UNDEFINED");
  expect_refusal(MPI_Type_create_f90_integer(1000, &type), MPI_ERR_ARG, "range 1000");
  expect_refusal(MPI_Type_get_contents(MPI_INT, 0, 0, 0, nullptr, nullptr, nullptr), MPI_ERR_TYPE,
                 "no contents");
  EXPECT_EQ(type, MPI_DATATYPE_NULL);
}

TEST(Refusals, OfGroupsAndCommunicatorsNameTheArgument) {
  MPI_Group world = MPI_GROUP_NULL, group = MPI_GROUP_NULL;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  int backwards[][3] = {{0, 1, -1}};
  expect_refusal(MPI_Group_range_incl(world, 1, backwards, &group), MPI_ERR_ARG, "never reaches");
  expect_refusal(MPI_Intercomm_create(MPI_COMM_SELF, 3, MPI_COMM_WORLD, 0, 0, &comm), MPI_ERR_RANK,
                 "local_leader is 3");
  const std::string long_tag(2000, 'x');
  expect_refusal(
      MPI_Comm_create_from_group(world, long_tag.c_str(), MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm),
      MPI_ERR_TAG, "stringtag has 2000");
  comm = MPI_COMM_WORLD;
  expect_refusal(MPI_Comm_disconnect(&comm), MPI_ERR_COMM, "predefined");
  void* value = nullptr;
  int found = 0;
  expect_refusal(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_WIN_BASE, &value, &found), MPI_ERR_KEYVAL,
                 "not for a communicator");
  MPI_Group_free(&world);
}

TEST(Refusals, OfTopologiesNameTheArgument) {
  int one = 1, none = 0, source = 0, destination = 0;
  MPI_Comm comm = MPI_COMM_NULL;
  std::array<int, 2> dimensions{2, 2};
  expect_refusal(MPI_Dims_create(8, 2, dimensions.data()), MPI_ERR_DIMS, "nnodes is 8");
  dimensions = {};
  expect_refusal(MPI_Graph_create(MPI_COMM_SELF, 2, dimensions.data(), &none, 0, &comm),
                 MPI_ERR_ARG, "nnodes is 2");
  expect_refusal(MPI_Dist_graph_create_adjacent(MPI_COMM_SELF, 1, &none, nullptr, 1, &none, &one,
                                                MPI_INFO_NULL, 0, &comm),
                 MPI_ERR_ARG, "no weights");
  EXPECT_OK(MPI_Cart_create(MPI_COMM_SELF, 1, &one, &none, 0, &comm));
  expect_refusal(MPI_Cart_shift(comm, 1, 1, &source, &destination), MPI_ERR_DIMS, "direction is 1");
  MPI_Comm_free(&comm);
}

TEST(Refusals, OfRequestsLeaveThemUsable) {
  MPI_Request request = MPI_REQUEST_NULL;
  EXPECT_OK(MPI_Ibarrier(MPI_COMM_WORLD, &request));
  expect_refusal(MPI_Cancel(&request), MPI_ERR_REQUEST, "cannot be cancelled");
  EXPECT_OK(MPI_Wait(&request, MPI_STATUS_IGNORE));

  std::array<char, 1024> attached{};
  const std::array<char, 4096> message{};
  EXPECT_OK(MPI_Buffer_attach(attached.data(), attached.size()));
  expect_refusal(MPI_Bsend(message.data(), message.size(), MPI_CHAR, 0, 0, MPI_COMM_SELF),
                 MPI_ERR_BUFFER, "4096 bytes");
  void* detached = nullptr;
  int bytes = 0;
  EXPECT_OK(MPI_Buffer_detach(&detached, &bytes));

  expect_refusal(MPI_Psend_init(message.data(), 4, INT64_MAX / 2, MPI_CHAR, 0, 0, MPI_COMM_SELF,
                                MPI_INFO_NULL, &request),
                 MPI_ERR_COUNT, "overflows");
}

TEST(Refusals, OfTextsAndLevelsNameTheCause) {
  const std::string long_text(3000, 'x');
  int error_class = 0, provided = 0;
  EXPECT_OK(MPI_Add_error_class(&error_class));
  expect_refusal(MPI_Add_error_string(error_class, long_text.c_str()), MPI_ERR_ARG, "3000");
  expect_refusal(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SINGLE, &provided), MPI_ERR_OTHER,
                 "initialized before");
  MPI_Info info = MPI_INFO_NULL;
  std::array<char, MPI_MAX_INFO_KEY> key{};
  MPI_Info_create(&info);
  expect_refusal(MPI_Info_get_nthkey(info, 0, key.data()), MPI_ERR_INFO_KEY, "0 keys");
  MPI_Info_free(&info);
}

TEST(Refusals, OfWindowsNameTheCause) {
  MPI_Win window = MPI_WIN_NULL;
  EXPECT_OK(MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_SELF, &window));
  MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
  MPI_Aint bytes = 0;
  int unit = 0;
  void* base = nullptr;
  expect_refusal(MPI_Win_shared_query(window, 0, &bytes, &unit, &base), MPI_ERR_RMA_FLAVOR,
                 "dynamic");
  MPI_Group world = MPI_GROUP_NULL;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  expect_refusal(MPI_Win_post(world, 0, window), MPI_ERR_GROUP, "not in the window's group");
  MPI_Group_free(&world);
  EXPECT_OK(MPI_Win_free(&window));
}

}  // namespace
}  // namespace plumb::test
