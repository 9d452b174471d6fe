#include "tests/support/mpi_test.hpp"

namespace {

TEST(Conversion, PredefinedHandlesHaveTheNumbersOfMpifH) {
  EXPECT_EQ(MPI_Comm_c2f(MPI_COMM_WORLD), 0);
  EXPECT_EQ(MPI_Comm_c2f(MPI_COMM_NULL), 2);
  EXPECT_EQ(MPI_Errhandler_c2f(MPI_ERRORS_RETURN), 2);
  EXPECT_EQ(MPI_File_c2f(MPI_FILE_NULL), 0);
  EXPECT_EQ(MPI_Group_c2f(MPI_GROUP_EMPTY), 1);
  EXPECT_EQ(MPI_Info_c2f(MPI_INFO_ENV), 1);
  EXPECT_EQ(MPI_Message_c2f(MPI_MESSAGE_NO_PROC), 1);
  EXPECT_EQ(MPI_Op_c2f(MPI_SUM), 3);
  EXPECT_EQ(MPI_Request_c2f(MPI_REQUEST_NULL), 0);
  EXPECT_EQ(MPI_Session_c2f(MPI_SESSION_NULL), 0);
  EXPECT_EQ(MPI_Type_c2f(MPI_DOUBLE_PRECISION), 17);
  EXPECT_EQ(MPI_Win_c2f(MPI_WIN_NULL), 0);
}

TEST(Conversion, TheNumbersOfMpifHGiveThePredefinedHandles) {
  EXPECT_EQ(MPI_Comm_f2c(1), MPI_COMM_SELF);
  EXPECT_EQ(MPI_Errhandler_f2c(1), MPI_ERRORS_ARE_FATAL);
  EXPECT_EQ(MPI_File_f2c(0), MPI_FILE_NULL);
  EXPECT_EQ(MPI_Group_f2c(0), MPI_GROUP_NULL);
  EXPECT_EQ(MPI_Info_f2c(0), MPI_INFO_NULL);
  EXPECT_EQ(MPI_Message_f2c(0), MPI_MESSAGE_NULL);
  EXPECT_EQ(MPI_Op_f2c(14), MPI_NO_OP);
  EXPECT_EQ(MPI_Request_f2c(0), MPI_REQUEST_NULL);
  EXPECT_EQ(MPI_Session_f2c(0), MPI_SESSION_NULL);
  EXPECT_EQ(MPI_Type_f2c(7), MPI_INTEGER);
  EXPECT_EQ(MPI_Win_f2c(0), MPI_WIN_NULL);
}

TEST(Conversion, AHandleSurvivesTheRoundTripUntilItIsFreed) {
  MPI_Comm comm = MPI_COMM_NULL;
  EXPECT_OK(MPI_Comm_dup(MPI_COMM_SELF, &comm));
  const MPI_Fint number = MPI_Comm_c2f(comm);
  EXPECT_EQ(MPI_Comm_f2c(number), comm);
  int size = 0;
  EXPECT_CLASS(MPI_Type_size(MPI_Type_f2c(number), &size), MPI_ERR_TYPE);
  EXPECT_OK(MPI_Comm_free(&comm));
  EXPECT_CLASS(MPI_Comm_size(MPI_Comm_f2c(number), &size), MPI_ERR_COMM);
}

TEST(Conversion, AnInvalidHandleStaysInvalid) {
  EXPECT_EQ(MPI_Comm_c2f(nullptr), -1);
  int size = 0;
  for (const MPI_Fint number : {-1, 3, 127, 1 << 30})
    EXPECT_CLASS(MPI_Comm_size(MPI_Comm_f2c(number), &size), MPI_ERR_COMM);
}

TEST(Conversion, AStatusKeepsItsFieldsAndCountInEveryLanguage) {
  MPI_Status status{};
  status.MPI_TAG = 8;
  const MPI_Count large = 5LL << 32;
  EXPECT_OK(MPI_Status_set_elements_x(&status, MPI_BYTE, large));

  MPI_Fint array[6] = {};
  MPI_Fint second_array[6] = {};
  MPI_F08_status record{};
  MPI_F08_status second_record{};
  MPI_Status middle{};
  MPI_Status result{};
  EXPECT_OK(MPI_Status_c2f(&status, array));
  EXPECT_EQ(array[1], 8);
  EXPECT_OK(MPI_Status_f2f08(array, &record));
  EXPECT_EQ(record.MPI_TAG, 8);
  EXPECT_OK(MPI_Status_f082c(&record, &middle));
  EXPECT_OK(MPI_Status_c2f08(&middle, &second_record));
  EXPECT_OK(MPI_Status_f082f(&second_record, second_array));
  EXPECT_OK(MPI_Status_f2c(second_array, &result));

  MPI_Count count = 0;
  EXPECT_OK(MPI_Get_elements_x(&result, MPI_BYTE, &count));
  EXPECT_EQ(count, large);
}

TEST(Conversion, AnIgnoredStatusIsRefused) {
  MPI_Status status{};
  EXPECT_CLASS(MPI_Status_f2c(MPI_F_STATUS_IGNORE, &status), MPI_ERR_ARG);
  EXPECT_CLASS(MPI_Status_c2f(&status, MPI_F_STATUSES_IGNORE), MPI_ERR_ARG);
  MPI_Fint array[6] = {};
  EXPECT_CLASS(MPI_Status_c2f(MPI_STATUS_IGNORE, array), MPI_ERR_ARG);
}

}  // namespace
