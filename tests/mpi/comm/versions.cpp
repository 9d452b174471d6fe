// Where the versions of the standard differ, a front follows the one that it reports.
#include "tests/mpi/comm/helpers.hpp"

namespace plumb::test {
namespace {

TEST(Version, IsTheHeadersOwn) {
  int version = 0, subversion = 0;
  EXPECT_OK(MPI_Get_version(&version, &subversion));
  EXPECT_EQ(std::pair(version, subversion), std::pair(MPI_VERSION, MPI_SUBVERSION));
}

TEST(Version, DecidesWhetherADuplicateHasItsParentsHints) {
  OwnedInfo given, used;
  OwnedComm parent, child;
  MPI_Info_create(&given);
  MPI_Info_set(given, "colour", "red");
  MPI_Comm_dup_with_info(MPI_COMM_SELF, given, &parent);
  MPI_Comm_dup(parent, &child);
  MPI_Comm_get_info(child, &used);
  EXPECT_EQ(value_of(used, "colour"), MPI_VERSION < 4 ? "red" : "(unset)");
}

TEST(Version, DecidesWhetherANullHandleHasAName) {
  char name[MPI_MAX_OBJECT_NAME] = "";
  int length = 0;
  EXPECT_CLASS(MPI_Comm_get_name(MPI_COMM_NULL, name, &length),
               MPI_VERSION < 5 ? MPI_ERR_COMM : MPI_SUCCESS);
  EXPECT_STREQ(name, MPI_VERSION < 5 ? "" : "MPI_COMM_NULL");
}

MPI_Comm hearer = MPI_COMM_NULL;
void note_hearer(MPI_Comm* comm, int* /*code*/, ...) { hearer = *comm; }

TEST(Version, DecidesWhoHearsOfAnErrorWithNoObject) {
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_create_errhandler(note_hearer, &handler);
  for (MPI_Comm comm : {MPI_COMM_WORLD, MPI_COMM_SELF}) MPI_Comm_set_errhandler(comm, handler);
  EXPECT_CLASS(MPI_Type_commit(nullptr), MPI_ERR_ARG);
  EXPECT_EQ(hearer, MPI_VERSION < 4 ? MPI_COMM_WORLD : MPI_COMM_SELF);
  for (MPI_Comm comm : {MPI_COMM_WORLD, MPI_COMM_SELF})
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  MPI_Errhandler_free(&handler);
}

}  // namespace
}  // namespace plumb::test
