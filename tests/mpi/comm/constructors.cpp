#include <algorithm>

#include "tests/mpi/comm/helpers.hpp"

namespace plumb::test {
namespace {

int comparison(MPI_Comm first, MPI_Comm second) {
  int result = -1;
  EXPECT_OK(MPI_Comm_compare(first, second, &result));
  return result;
}

std::string hint_of(MPI_Comm comm, const char* key) {
  OwnedInfo info;
  EXPECT_OK(MPI_Comm_get_info(comm, &info));
  return value_of(info, key);
}

TEST(Comm, ComparesByContextThenOrderThenMembers) {
  OwnedComm copy, backwards;
  EXPECT_OK(MPI_Comm_dup(MPI_COMM_WORLD, &copy));
  EXPECT_OK(MPI_Comm_split(MPI_COMM_WORLD, 0, -world_rank(), &backwards));
  EXPECT_EQ(comparison(copy, copy), MPI_IDENT);
  EXPECT_EQ(comparison(copy, MPI_COMM_WORLD), MPI_CONGRUENT);
  EXPECT_EQ(comparison(copy, backwards), world_size() > 1 ? MPI_SIMILAR : MPI_CONGRUENT);
  EXPECT_EQ(comparison(copy, MPI_COMM_SELF), world_size() > 1 ? MPI_UNEQUAL : MPI_CONGRUENT);
  EXPECT_EQ(roll_call(backwards), reversed(everyone()));
}

TEST(Comm, OutstandingDuplicatesKeepTheirMessagesApartAndOutliveTheirParent) {
  constexpr int count = 100;
  MPI_Comm parent, copies[count];
  MPI_Request requests[count];
  int numbers[count];
  EXPECT_OK(MPI_Comm_dup(MPI_COMM_WORLD, &parent));
  for (int i = 0; i < count; ++i) EXPECT_OK(MPI_Comm_idup(parent, &copies[i], &requests[i]));
  EXPECT_OK(MPI_Comm_free(&parent));
  EXPECT_OK(MPI_Waitall(count, requests, MPI_STATUSES_IGNORE));
  for (int i = 0; i < count; ++i) {
    numbers[i] = i;
    MPI_Isend(&numbers[i], 1, MPI_INT, (world_rank() + 1) % world_size(), 0, copies[i],
              &requests[i]);
  }
  for (int i = count - 1; i >= 0; --i) {
    int got = -1;
    MPI_Recv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, copies[i], MPI_STATUS_IGNORE);
    EXPECT_EQ(got, i);
    EXPECT_OK(MPI_Comm_free(&copies[i]));
  }
  EXPECT_OK(MPI_Waitall(count, requests, MPI_STATUSES_IGNORE));
}

TEST(Comm, ALongChainOfDuplicatesOfDuplicatesWorks) {
  std::vector<MPI_Comm> chain(under_valgrind() ? 100 : 10000);
  MPI_Comm last = MPI_COMM_WORLD;
  for (MPI_Comm& link : chain) {
    ASSERT_EQ(MPI_Comm_dup(last, &link), MPI_SUCCESS);
    last = link;
  }
  EXPECT_EQ(roll_call(last), everyone());
  for (MPI_Comm& link : chain) MPI_Comm_free(&link);
}

TEST(Comm, HintsAreMergedBySetInfoAndReplacedByDupWithInfo) {
  OwnedInfo first, second;
  MPI_Info_create(&first);
  MPI_Info_create(&second);
  MPI_Info_set(first, "first", "1");
  MPI_Info_set(second, "second", "2");
  OwnedComm parent, copy, replaced;
  MPI_Request request;
  EXPECT_OK(MPI_Comm_dup_with_info(MPI_COMM_WORLD, first, &parent));
  EXPECT_OK(MPI_Comm_dup_with_info(parent, first, &copy));
  EXPECT_OK(MPI_Comm_idup_with_info(parent, second, &replaced, &request));
  EXPECT_OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
  EXPECT_OK(MPI_Comm_set_info(copy, second));
  EXPECT_EQ(hint_of(copy, "first") + hint_of(copy, "second"), "12");
  EXPECT_EQ(hint_of(parent, "second"), "(unset)");
  EXPECT_EQ(hint_of(replaced, "first") + hint_of(replaced, "second"), "(unset)2");
}

TEST(Comm, ABadColourFailsOnItsOwnRankAndHoldsNobodyUp) {
  OwnedComm rest;
  const int code = MPI_Comm_split(MPI_COMM_WORLD, world_rank() == 0 ? -5 : 1, 0, &rest);
  EXPECT_CLASS(code, world_rank() == 0 ? MPI_ERR_ARG : MPI_SUCCESS);
  if (world_rank() == 0) return;
  EXPECT_EQ(roll_call(rest), counting(world_size() - 1, 1));
}

TEST(Comm, CreateRanksMembersInGroupOrderAndLeavesOthersOut) {
  OwnedGroup evens;
  make_world_subgroup(reversed(of_parity(0)), &evens);
  const bool even = world_rank() % 2 == 0;
  OwnedComm by_all, by_members;
  EXPECT_OK(MPI_Comm_create(MPI_COMM_WORLD, even ? MPI_Group{evens} : MPI_GROUP_EMPTY, &by_all));
  EXPECT_OK(MPI_Comm_create_group(MPI_COMM_WORLD, evens, 3, &by_members));
  for (MPI_Comm comm : {MPI_Comm{by_all}, MPI_Comm{by_members}}) {
    EXPECT_EQ(comm != MPI_COMM_NULL, even);
    if (!even) continue;
    EXPECT_EQ(roll_call(comm), reversed(of_parity(0)));
  }
}

TEST(Comm, BadArgumentsAreRefusedByName) {
  MPI_Comm comm = MPI_COMM_WORLD;
  EXPECT_TRUE(mentions(MPI_Comm_free(&comm), "predefined"));
  EXPECT_OK(MPI_Comm_dup(MPI_COMM_WORLD, &comm));
  MPI_Comm stale = comm;
  EXPECT_OK(MPI_Comm_free(&comm));
  EXPECT_CLASS(MPI_Comm_free(&stale), MPI_ERR_COMM);
  int size = 0;
  EXPECT_CLASS(MPI_Comm_remote_size(MPI_COMM_WORLD, &size), MPI_ERR_COMM);
  EXPECT_CLASS(MPI_Intercomm_merge(MPI_COMM_WORLD, 0, &comm), MPI_ERR_COMM);
  EXPECT_CLASS(MPI_Comm_split_type(MPI_COMM_WORLD, 99, 0, MPI_INFO_NULL, &comm), MPI_ERR_ARG);
  OwnedGroup all;
  MPI_Comm_group(MPI_COMM_WORLD, &all);
  EXPECT_CLASS(MPI_Comm_create_group(MPI_COMM_WORLD, all, -1, &comm), MPI_ERR_TAG);
  if (world_size() == 1) return;
  EXPECT_CLASS(MPI_Comm_create(MPI_COMM_SELF, all, &comm), MPI_ERR_GROUP);
  EXPECT_CLASS(MPI_Comm_create_group(MPI_COMM_SELF, all, 0, &comm), MPI_ERR_GROUP);
}

TEST(SplitType, SharedHoldsTheRanksThatAskForIt) {
  const bool asks = world_rank() % 2 == 0;
  OwnedComm node;
  EXPECT_OK(MPI_Comm_split_type(MPI_COMM_WORLD, asks ? MPI_COMM_TYPE_SHARED : MPI_UNDEFINED,
                                -world_rank(), MPI_INFO_NULL, &node));
  EXPECT_EQ(node != MPI_COMM_NULL, asks);
  if (!asks) return;
  EXPECT_EQ(roll_call(node), reversed(of_parity(0)));
}

#ifdef OPEN_MPI
TEST(SplitType, ACoreLiesWithinItsSocket) {
  OwnedComm core, socket;
  EXPECT_OK(MPI_Comm_split_type(MPI_COMM_WORLD, OMPI_COMM_TYPE_CORE, 0, MPI_INFO_NULL, &core));
  EXPECT_OK(MPI_Comm_split_type(MPI_COMM_WORLD, OMPI_COMM_TYPE_SOCKET, 0, MPI_INFO_NULL, &socket));
  const Ranks inner = roll_call(core), outer = roll_call(socket);
  EXPECT_TRUE(std::includes(outer.begin(), outer.end(), inner.begin(), inner.end()));
}
#endif

TEST(SplitType, GuidedFollowsItsHintAndUnguidedAlwaysDivides) {
  OwnedInfo info;
  MPI_Info_create(&info);
  OwnedComm unknown, shared, part;
  MPI_Info_set(info, "mpi_hw_resource_type", "teapot");
  EXPECT_OK(MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_HW_GUIDED, 0, info, &unknown));
  EXPECT_EQ(MPI_Comm{unknown}, MPI_COMM_NULL);
  MPI_Info_set(info, "mpi_hw_resource_type", "mpi_shared_memory");
  EXPECT_OK(MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_HW_GUIDED, 0, info, &shared));
  EXPECT_EQ(roll_call(shared), everyone());
  EXPECT_OK(MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_HW_UNGUIDED, 0, info, &part));
  if (part == MPI_COMM_NULL) return;
  EXPECT_LT(ask(MPI_Comm_size, part), world_size());
  EXPECT_EQ(hint_of(part, "mpi_hw_resource_type"), value_of(info, "mpi_hw_resource_type"));
}

class Intercomm : public testing::Test {
 protected:
  void SetUp() override {
    if (world_size() == 1) GTEST_SKIP() << "an intercommunicator needs two ranks";
    make_parity_intercomm(&inter);
  }
  OwnedComm inter;
  const int parity = world_rank() % 2;
};

TEST_F(Intercomm, KnowsBothGroupsAndSoDoesItsDuplicate) {
  OwnedComm copy;
  EXPECT_OK(MPI_Comm_dup(inter, &copy));
  EXPECT_EQ(comparison(inter, copy), MPI_CONGRUENT);
  EXPECT_EQ(comparison(inter, MPI_COMM_WORLD), MPI_UNEQUAL);
  EXPECT_EQ(ask(MPI_Comm_rank, copy), world_rank() / 2);
  EXPECT_EQ(ask(MPI_Comm_size, copy), std::ssize(of_parity(parity)));
  EXPECT_EQ(roll_call(copy), of_parity(1 - parity));
  OwnedGroup remote, expected;
  EXPECT_OK(MPI_Comm_remote_group(copy, &remote));
  make_world_subgroup(of_parity(1 - parity), &expected);
  int result = -1;
  MPI_Group_compare(remote, expected, &result);
  EXPECT_EQ(result, MPI_IDENT);
}

TEST_F(Intercomm, MergePutsTheHighGroupLast) {
  for (const int high : {0, 1}) {
    OwnedComm merged;
    EXPECT_OK(MPI_Intercomm_merge(inter, parity == high ? 42 : 0, &merged));
    Ranks expected = of_parity(1 - high);
    for (const int rank : of_parity(high)) expected.push_back(rank);
    EXPECT_EQ(roll_call(merged), expected);
  }
}

TEST_F(Intercomm, SplitOrdersEachSideAndDropsColoursThatOneSideLacks) {
  OwnedComm backwards, pair;
  EXPECT_OK(MPI_Comm_split(inter, 0, -world_rank(), &backwards));
  EXPECT_EQ(roll_call(backwards), reversed(of_parity(1 - parity)));
  EXPECT_OK(MPI_Comm_split(inter, world_rank() / 2, 0, &pair));
  const int partner = world_rank() ^ 1;
  EXPECT_EQ(pair != MPI_COMM_NULL, partner < world_size());
  if (partner >= world_size()) return;
  EXPECT_EQ(roll_call(pair), Ranks{partner});
}

TEST_F(Intercomm, CreateTakesAGroupFromEachSide) {
  OwnedGroup last;
  make_world_subgroup({of_parity(parity).back()}, &last);
  OwnedComm pair, none;
  EXPECT_OK(MPI_Comm_create(inter, last, &pair));
  EXPECT_OK(MPI_Comm_create(inter, parity ? MPI_GROUP_EMPTY : MPI_Group{last}, &none));
  EXPECT_EQ(MPI_Comm{none}, MPI_COMM_NULL);
  if (world_rank() != of_parity(parity).back()) return;
  EXPECT_EQ(roll_call(pair), Ranks{of_parity(1 - parity).back()});
}

TEST_F(Intercomm, LeadersMayMeetOnAnIntercommunicatorUnderAWildcardReceive) {
  OwnedComm half, second;
  MPI_Request wildcard;
  MPI_Irecv(nullptr, 0, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, inter, &wildcard);
  MPI_Comm_split(MPI_COMM_WORLD, parity, 0, &half);
  EXPECT_OK(MPI_Intercomm_create(half, ask(MPI_Comm_size, half) - 1, inter,
                                 ask(MPI_Comm_remote_size, inter) - 1, 0, &second));
  EXPECT_EQ(roll_call(second), of_parity(1 - parity));
  MPI_Cancel(&wildcard);
  EXPECT_OK(MPI_Wait(&wildcard, MPI_STATUS_IGNORE));
}

TEST_F(Intercomm, ALeadersMistakeIsRaisedOnItsWholeGroup) {
  MPI_Comm comm;
  EXPECT_CLASS(MPI_Intercomm_create(MPI_COMM_WORLD, 0, MPI_COMM_WORLD, 99, 0, &comm), MPI_ERR_RANK);
  EXPECT_CLASS(MPI_Intercomm_create(MPI_COMM_WORLD, 1, MPI_COMM_NULL, 0, 0, &comm), MPI_ERR_COMM);
  EXPECT_TRUE(
      mentions(MPI_Intercomm_create(MPI_COMM_WORLD, 0, MPI_COMM_WORLD, 0, 0, &comm), "overlap"));
}

}  // namespace
}  // namespace plumb::test
