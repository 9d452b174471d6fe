#include <random>

#include "tests/mpi/comm/helpers.hpp"

namespace plumb::test {
namespace {

std::vector<std::pair<MPI_Comm, int>> errors_heard;
void record_error(MPI_Comm* comm, int* code, ...) { errors_heard.emplace_back(*comm, *code); }

TEST(Errors, TheCodeIsThePlainClassAndItsStringNamesCallRankAndCause) {
  MPI_Group group;
  const int beyond = 3, code = MPI_Group_incl(MPI_GROUP_EMPTY, 1, &beyond, &group);
  EXPECT_EQ(code, MPI_ERR_RANK);
  EXPECT_EQ(message_of(code), "MPI_ERR_RANK: invalid rank: MPI_Group_incl: rank " +
                                  std::to_string(world_rank()) +
                                  ": ranks names rank 3, but the group has 0 ranks");
}

TEST(Errors, AHandlerIsInheritedAndOutlivesItsHandle) {
  MPI_Errhandler handler, found;
  OwnedComm parent, child;
  EXPECT_OK(MPI_Comm_create_errhandler(record_error, &handler));
  MPI_Comm_dup(MPI_COMM_WORLD, &parent);
  EXPECT_OK(MPI_Comm_set_errhandler(parent, handler));
  MPI_Errhandler original = handler;
  EXPECT_OK(MPI_Errhandler_free(&handler));
  MPI_Comm_split(parent, 0, 0, &child);
  EXPECT_OK(MPI_Comm_get_errhandler(child, &found));
  EXPECT_EQ(found, original);
  EXPECT_OK(MPI_Errhandler_free(&found));

  errors_heard.clear();
  int size = 0;
  EXPECT_EQ(MPI_Comm_remote_size(child, &size), MPI_ERR_COMM);
  EXPECT_OK(MPI_Comm_call_errhandler(parent, MPI_ERR_QUOTA));
  EXPECT_EQ(errors_heard, (decltype(errors_heard){{child, MPI_ERR_COMM}, {parent, MPI_ERR_QUOTA}}));
}

TEST(Errors, AHandlerForAnotherKindOfObjectIsRefused) {
  MPI_Errhandler handler;
  EXPECT_OK(MPI_Win_create_errhandler(reinterpret_cast<MPI_Win_errhandler_function*>(record_error),
                                      &handler));
  EXPECT_CLASS(MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler), MPI_ERR_ARG);
#ifdef OPEN_MPI
  EXPECT_CLASS(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRHANDLER_NULL), MPI_ERR_ARG);
#else
  EXPECT_CLASS(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRHANDLER_NULL), MPI_ERR_ERRHANDLER);
#endif
  MPI_Errhandler_free(&handler);
}

TEST(Info, KeepsKeysInOrderAndCutsValuesToTheBuffer) {
  OwnedInfo info, copy;
  EXPECT_OK(MPI_Info_create(&info));
  for (const char* key : {"b", "a", "c", "b"}) EXPECT_OK(MPI_Info_set(info, key, "value"));
  EXPECT_OK(MPI_Info_dup(info, &copy));
  EXPECT_OK(MPI_Info_delete(copy, "b"));
  EXPECT_EQ(ask(MPI_Info_get_nkeys, info), 3);
  char text[MPI_MAX_INFO_KEY];
  int length = 0, flag = 0;
  EXPECT_OK(MPI_Info_get_nthkey(copy, 1, text));
  EXPECT_STREQ(text, "c");
  EXPECT_OK(MPI_Info_get_valuelen(info, "a", &length, &flag));
  EXPECT_EQ(length, 5);
  EXPECT_OK(MPI_Info_get(info, "a", 3, text, &flag));
  EXPECT_STREQ(text, "val");
  length = 3;
  EXPECT_OK(MPI_Info_get_string(info, "a", &length, text, &flag));
  EXPECT_STREQ(text, "va");
  EXPECT_EQ(length, 6);
}

TEST(Info, NumbersItsKeysLikeAPlainListThroughAnyChanges) {
  OwnedInfo info;
  MPI_Info_create(&info);
  std::vector<std::string> keys;
  std::mt19937 random(1);
  for (int step = 0; step < 2000; ++step) {
    const std::string key = std::to_string(random() % 8);
    if (std::erase(keys, key) != 0) {
      EXPECT_OK(MPI_Info_delete(info, key.c_str()));
    } else {
      EXPECT_OK(MPI_Info_set(info, key.c_str(), "value"));
      keys.push_back(key);
    }
    if (keys.empty() || random() % 3 == 0) continue;
    const int n = static_cast<int>(random() % keys.size());
    char found[MPI_MAX_INFO_KEY];
    EXPECT_OK(MPI_Info_get_nthkey(info, n, found));
    EXPECT_EQ(found, keys[n]);
  }
}

TEST(Info, BadKeysAndValuesAreRefused) {
  OwnedInfo info;
  MPI_Info_create(&info);
  EXPECT_CLASS(MPI_Info_set(info, "", "v"), MPI_ERR_INFO_KEY);
  EXPECT_CLASS(MPI_Info_set(info, std::string(MPI_MAX_INFO_KEY, 'k').c_str(), "v"),
               MPI_ERR_INFO_KEY);
  EXPECT_CLASS(MPI_Info_set(info, "k", std::string(MPI_MAX_INFO_VAL, 'v').c_str()),
               MPI_ERR_INFO_VALUE);
  EXPECT_CLASS(MPI_Info_delete(info, "k"), MPI_ERR_INFO_NOKEY);
  MPI_Info environment = MPI_INFO_ENV;
  EXPECT_CLASS(MPI_Info_free(&environment), MPI_ERR_INFO);
}

TEST(Info, DescribesHowTheProcessWasStarted) {
  EXPECT_EQ(value_of(MPI_INFO_ENV, "maxprocs"), std::to_string(world_size()));
  char program[] = "solver", first[] = "-n", second[] = "4";
  char* words[] = {program, first, second};
  OwnedInfo info;
  EXPECT_OK(MPI_Info_create_env(3, words, &info));
  EXPECT_EQ(value_of(info, "command"), "solver");
  EXPECT_EQ(value_of(info, "argv"), "-n 4");
}

}  // namespace
}  // namespace plumb::test
