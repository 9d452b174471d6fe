#include "tests/mpi/comm/helpers.hpp"

namespace plumb::test {
namespace {

class Sessions : public testing::Test {
 protected:
  void SetUp() override { EXPECT_OK(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session)); }
  void TearDown() override {
    EXPECT_OK(MPI_Session_finalize(&session));
    EXPECT_EQ(session, MPI_SESSION_NULL);
  }
  MPI_Session session = MPI_SESSION_NULL;
};

std::vector<int> codes_heard;
template <class Handle>
void record_code(Handle*, int* code, ...) {
  codes_heard.push_back(*code);
}

TEST_F(Sessions, ListProcessSetsWhoseGroupsHaveTheSizesGiven) {
  int count = 0;
  EXPECT_OK(MPI_Session_get_num_psets(session, MPI_INFO_NULL, &count));
  std::string sets;
  for (int index = 0; index < count; ++index) {
    int length = 0;
    EXPECT_OK(MPI_Session_get_nth_pset(session, MPI_INFO_NULL, index, &length, nullptr));
    std::vector<char> name(length);
    EXPECT_OK(MPI_Session_get_nth_pset(session, MPI_INFO_NULL, index, &length, name.data()));
    OwnedInfo info;
    OwnedGroup group;
    EXPECT_OK(MPI_Session_get_pset_info(session, name.data(), &info));
    EXPECT_OK(MPI_Group_from_session_pset(session, name.data(), &group));
    EXPECT_EQ(value_of(info, "mpi_size"), std::to_string(ask(MPI_Group_size, group)));
    sets += name.data() + ("=" + value_of(info, "mpi_size") + " ");
  }
  const std::string all = std::to_string(world_size());
  EXPECT_EQ(sets, "mpi://WORLD=" + all + " mpi://SELF=1 mpix://SHARED=" + all + " ");
  EXPECT_CLASS(MPI_Session_get_nth_pset(session, MPI_INFO_NULL, count, &count, nullptr),
               MPI_ERR_ARG);
}

#ifdef OPEN_MPI
TEST_F(Sessions, KeepTheirHintsButNotANewThreadLevel) {
  OwnedInfo given, used;
  MPI_Info_create(&given);
  MPI_Info_set(given, "colour", "red");
  MPI_Info_set(given, "thread_level", "none");
  EXPECT_OK(MPI_Session_set_info(session, given));
  EXPECT_OK(MPI_Session_get_info(session, &used));
  EXPECT_EQ(value_of(used, "colour"), "red");
  EXPECT_EQ(value_of(used, "thread_level"), "MPI_THREAD_MULTIPLE");
}
#endif

TEST_F(Sessions, AreNotMadeWithAnUnknownThreadLevel) {
  OwnedInfo given;
  MPI_Info_create(&given);
  MPI_Info_set(given, "thread_level", "none");
  MPI_Session other;
  EXPECT_CLASS(MPI_Session_init(given, MPI_ERRORS_RETURN, &other), MPI_ERR_INFO_VALUE);
  EXPECT_CLASS(MPI_Session_finalize(&other), MPI_ERR_SESSION);
}

TEST_F(Sessions, ErrorsGoToTheHandlerOfTheSessionOrOfTheCall) {
  MPI_Errhandler for_sessions, for_comms, found;
  EXPECT_OK(MPI_Session_create_errhandler(record_code<MPI_Session>, &for_sessions));
  EXPECT_OK(MPI_Comm_create_errhandler(record_code<MPI_Comm>, &for_comms));
  EXPECT_OK(MPI_Session_set_errhandler(session, for_sessions));
  EXPECT_OK(MPI_Session_get_errhandler(session, &found));
  EXPECT_EQ(found, for_sessions);
  MPI_Group group;
  MPI_Comm comm;
  EXPECT_OK(MPI_Session_call_errhandler(session, MPI_ERR_QUOTA));
  MPI_Group_from_session_pset(session, "mpi://MOON", &group);
  MPI_Comm_create_from_group(MPI_GROUP_NULL, "tag", MPI_INFO_NULL, for_comms, &comm);
  EXPECT_EQ(codes_heard, (std::vector{MPI_ERR_QUOTA, MPI_ERR_ARG, MPI_ERR_GROUP}));
  for (MPI_Errhandler handler : {for_sessions, for_comms, found}) MPI_Errhandler_free(&handler);
}

TEST_F(Sessions, GroupsThatShareATagMakeCommunicatorsOfTheirOwn) {
  const int parity = world_rank() % 2;
  OwnedGroup own, other;
  make_world_subgroup(reversed(of_parity(parity)), &own);
  make_world_subgroup(reversed(of_parity(1 - parity)), &other);
  OwnedComm half, inter;
  EXPECT_OK(MPI_Comm_create_from_group(own, "tag", MPI_INFO_NULL, MPI_ERRORS_RETURN, &half));
  EXPECT_EQ(roll_call(half), reversed(of_parity(parity)));
  EXPECT_OK(MPI_Intercomm_create_from_groups(own, 0, other, 0, "tag", MPI_INFO_NULL,
                                             MPI_ERRORS_RETURN, &inter));
  EXPECT_EQ(inter == MPI_COMM_NULL, world_size() == 1);
  if (world_size() == 1) return;
  EXPECT_EQ(roll_call(inter), reversed(of_parity(1 - parity)));
}

}  // namespace
}  // namespace plumb::test
