#include "tests/support/mpi_test.hpp"

namespace {

TEST(Removed, TheDatatypeCallsOfMpi1Work) {
  int cells[2] = {};
  MPI_Aint places[2] = {};
  EXPECT_OK(MPI_Address(&cells[0], &places[0]));
  EXPECT_OK(MPI_Address(&cells[1], &places[1]));
  EXPECT_EQ(places[1] - places[0], 4);

  int ones[] = {1, 1, 1};
  MPI_Aint displacements[] = {-8, 0, 24};
  MPI_Datatype members[] = {MPI_LB, MPI_INT, MPI_UB};
  MPI_Datatype types[3] = {};
  EXPECT_OK(MPI_Type_struct(3, ones, displacements, members, &types[0]));
  EXPECT_OK(MPI_Type_hindexed(3, ones, displacements, MPI_INT, &types[1]));
  EXPECT_OK(MPI_Type_hvector(2, 1, 16, MPI_INT, &types[2]));

  const MPI_Aint bounds[3][2] = {{-8, 24}, {-8, 28}, {0, 20}};
  for (int index = 0; index < 3; ++index) {
    MPI_Aint lower = 0;
    MPI_Aint upper = 0;
    MPI_Aint extent = 0;
    EXPECT_OK(MPI_Type_lb(types[index], &lower));
    EXPECT_OK(MPI_Type_ub(types[index], &upper));
    EXPECT_OK(MPI_Type_extent(types[index], &extent));
    EXPECT_EQ(lower, bounds[index][0]);
    EXPECT_EQ(upper, bounds[index][1]);
    EXPECT_EQ(extent, upper - lower);
    EXPECT_OK(MPI_Type_free(&types[index]));
  }
}

TEST(Removed, TheAttributeCallsOfMpi1Work) {
  int keyval = MPI_KEYVAL_INVALID;
  EXPECT_OK(MPI_Keyval_create(MPI_DUP_FN, MPI_NULL_DELETE_FN, &keyval, nullptr));
  EXPECT_OK(MPI_Attr_put(MPI_COMM_SELF, keyval, &keyval));
  MPI_Comm copy = MPI_COMM_NULL;
  EXPECT_OK(MPI_Comm_dup(MPI_COMM_SELF, &copy));
  void* value = nullptr;
  int found = 0;
  EXPECT_OK(MPI_Attr_get(copy, keyval, &value, &found));
  EXPECT_EQ(value, &keyval);
  EXPECT_OK(MPI_Comm_free(&copy));
  EXPECT_OK(MPI_Attr_delete(MPI_COMM_SELF, keyval));
  EXPECT_OK(MPI_Keyval_free(&keyval));
}

int errors_seen = 0;
void count_error(MPI_Comm*, int*, ...) { ++errors_seen; }

TEST(Removed, TheErrorHandlerCallsOfMpi1Work) {
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Errhandler found = MPI_ERRHANDLER_NULL;
  EXPECT_OK(MPI_Errhandler_create(count_error, &handler));
  EXPECT_OK(MPI_Errhandler_set(MPI_COMM_SELF, handler));
  EXPECT_OK(MPI_Errhandler_get(MPI_COMM_SELF, &found));
  EXPECT_EQ(found, handler);
  EXPECT_CLASS(MPI_Comm_rank(MPI_COMM_SELF, nullptr), MPI_ERR_ARG);
  EXPECT_EQ(errors_seen, 1);
  EXPECT_OK(MPI_Errhandler_set(MPI_COMM_SELF, MPI_ERRORS_RETURN));
  EXPECT_OK(MPI_Errhandler_free(&found));
  EXPECT_OK(MPI_Errhandler_free(&handler));
}

TEST(Removed, AnErrorNamesTheCallThatWasMade) {
  const std::string message = plumb::test::message_of(MPI_Address(nullptr, nullptr));
  EXPECT_NE(message.find("MPI_Address"), std::string::npos) << message;
}

}  // namespace
