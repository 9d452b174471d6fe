#include <algorithm>
#include <random>

#include "tests/mpi/comm/helpers.hpp"

namespace plumb::test {
namespace {

Ranks world_ranks_of(MPI_Group group) {
  OwnedGroup all;
  MPI_Comm_group(MPI_COMM_WORLD, &all);
  const int size = ask(MPI_Group_size, group);
  Ranks ranks(size);
  EXPECT_OK(MPI_Group_translate_ranks(group, size, counting(size).data(), all, ranks.data()));
  return ranks;
}

Ranks filtered(Ranks ranks, const Ranks& other, bool keep_common) {
  std::erase_if(ranks, [&](int rank) {
    return (std::count(other.begin(), other.end(), rank) != 0) != keep_common;
  });
  return ranks;
}

TEST(Group, SetOperationsAgreeWithAListModel) {
  std::mt19937 random(7);
  const auto some_ranks = [&] {
    Ranks ranks = everyone();
    std::shuffle(ranks.begin(), ranks.end(), random);
    ranks.resize(random() % (ranks.size() + 1));
    return ranks;
  };
  for (int round = 0; round < (under_valgrind() ? 10 : 60); ++round) {
    const Ranks a = some_ranks(), b = some_ranks();
    OwnedGroup all, first, second, either, both, only_first, rest;
    MPI_Comm_group(MPI_COMM_WORLD, &all);
    make_world_subgroup(a, &first);
    make_world_subgroup(b, &second);
    EXPECT_OK(MPI_Group_union(first, second, &either));
    EXPECT_OK(MPI_Group_intersection(first, second, &both));
    EXPECT_OK(MPI_Group_difference(first, second, &only_first));
    EXPECT_OK(MPI_Group_excl(all, static_cast<int>(a.size()), a.data(), &rest));
    Ranks joined = a;
    for (const int rank : filtered(b, a, false)) joined.push_back(rank);
    EXPECT_EQ(world_ranks_of(either), joined);
    EXPECT_EQ(world_ranks_of(both), filtered(a, b, true));
    EXPECT_EQ(world_ranks_of(only_first), filtered(a, b, false));
    EXPECT_EQ(world_ranks_of(rest), filtered(everyone(), a, false));
    EXPECT_EQ(first == MPI_GROUP_EMPTY, a.empty());

    const auto own = std::find(a.begin(), a.end(), world_rank());
    EXPECT_EQ(ask(MPI_Group_rank, first), own == a.end() ? MPI_UNDEFINED : own - a.begin());
    int result = -1;
    MPI_Group_compare(first, second, &result);
    const bool same_members = std::is_permutation(a.begin(), a.end(), b.begin(), b.end());
    EXPECT_EQ(result, a == b ? MPI_IDENT : same_members ? MPI_SIMILAR : MPI_UNEQUAL);
  }
}

TEST(Group, RangesMayRunBackwardsAndStopShortOfTheirEnd) {
  OwnedGroup all, backwards, odd;
  MPI_Comm_group(MPI_COMM_WORLD, &all);
  int down[][3] = {{world_size() - 1, 0, -1}};
  int evens[][3] = {{0, 0, INT32_MAX}, {2, world_size() - 1, 2}};
  EXPECT_OK(MPI_Group_range_incl(all, 1, down, &backwards));
  EXPECT_OK(MPI_Group_range_excl(all, world_size() > 2 ? 2 : 1, evens, &odd));
  EXPECT_EQ(world_ranks_of(backwards), reversed(everyone()));
  EXPECT_EQ(world_ranks_of(odd), of_parity(1));
}

TEST(Group, TranslationKeepsTheNullProcessAndMarksOutsiders) {
  OwnedGroup all;
  MPI_Comm_group(MPI_COMM_WORLD, &all);
  Ranks ranks{MPI_PROC_NULL, 0};
  EXPECT_OK(MPI_Group_translate_ranks(all, 2, ranks.data(), MPI_GROUP_EMPTY, ranks.data()));
  EXPECT_EQ(ranks, (Ranks{MPI_PROC_NULL, MPI_UNDEFINED}));
}

TEST(Group, BadRanksAndRangesAreRefused) {
  OwnedGroup all;
  MPI_Comm_group(MPI_COMM_WORLD, &all);
  MPI_Group group;
  int twice[] = {0, 0}, beyond = world_size();
  int still[][3] = {{0, 0, 0}}, endless[][3] = {{0, INT32_MAX, 1}};
  EXPECT_CLASS(MPI_Group_incl(all, 2, twice, &group), MPI_ERR_RANK);
  EXPECT_CLASS(MPI_Group_excl(all, 1, &beyond, &group), MPI_ERR_RANK);
  EXPECT_CLASS(MPI_Group_incl(all, -1, twice, &group), MPI_ERR_ARG);
  EXPECT_CLASS(MPI_Group_incl(all, 1, nullptr, &group), MPI_ERR_ARG);
  EXPECT_CLASS(MPI_Group_range_incl(all, 1, still, &group), MPI_ERR_ARG);
  EXPECT_CLASS(MPI_Group_range_incl(all, 1, endless, &group), MPI_ERR_RANK);
  EXPECT_CLASS(MPI_Group_size(MPI_GROUP_NULL, &beyond), MPI_ERR_GROUP);
}

}  // namespace
}  // namespace plumb::test
