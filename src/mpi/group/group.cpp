#include "src/mpi/group/group.hpp"

#include <algorithm>

#include "src/mpi/base/argument.hpp"
#include "src/mpi/group/api.hpp"
#include "src/mpi/runtime/runtime.hpp"

namespace plumb::mpi {
namespace {

const struct EmptyGroup {
  EmptyGroup() {
    library().handles.bind(MPI_GROUP_EMPTY.slot(), make_ref<Group>(nullptr, nullptr));
  }
} empty_group;

GroupHandle publish_processes(const Group& origin, RankMap processes) {
  if (processes.size() == 0) return MPI_GROUP_EMPTY;
  return publish(make_ref<Group>(make_ref<ConnectionTable>(device().ledger(), std::move(processes)),
                                 origin.session_buffer));
}

GroupHandle publish_ranks(const Group& group, const RankMap& ranks) {
  if (ranks.size() == 0) return MPI_GROUP_EMPTY;
  return publish_processes(group, group.members()->processes().select(ranks));
}

// Appends those of `group` that are in `other`, or those that are not.
void append_members(const Group& group, const Group& other, bool in_other, std::vector<int>& into) {
  for (int rank = 0; rank < group.size(); ++rank)
    if ((other.rank_of(group[rank]) >= 0) == in_other)
      into.push_back(static_cast<int>(group[rank]));
}

GroupHandle publish_filtered(const Group& group, const Group& other, bool in_other) {
  std::vector<int> processes;
  append_members(group, other, in_other, processes);
  return publish_processes(group, RankMap(std::move(processes)));
}

void check_group_rank(const Group& group, int64_t rank, const char* argument) {
  if (rank < 0 || rank >= group.size())
    raise(MPI_ERR_RANK, "{} names rank {}, but the group has {} ranks", argument, rank,
          group.size());
}

RankMap distinct_ranks(std::vector<int> ranks, const char* argument) {
  std::vector<int> sorted = ranks;
  std::sort(sorted.begin(), sorted.end());
  if (const auto twice = std::adjacent_find(sorted.begin(), sorted.end()); twice != sorted.end())
    raise(MPI_ERR_RANK, "{} names rank {} twice", argument, *twice);
  return RankMap(std::move(ranks));
}

RankMap listed_ranks(const Group& group, int n, const int* ranks) {
  for (const int rank : checked_array(ranks, n, "ranks")) check_group_rank(group, rank, "ranks");
  return distinct_ranks({ranks, ranks + n}, "ranks");
}

RankMap ranks_of_range(const Group& group, int first, int last, int stride) {
  if (stride == 0) raise(MPI_ERR_ARG, "a range has a stride of 0");
  check_group_rank(group, first, "ranges");
  if (stride > 0 ? last < first : last > first)
    raise(MPI_ERR_ARG, "a range from {} never reaches {} by steps of {}", first, last, stride);
  const int64_t steps = (int64_t{last} - first) / stride;
  check_group_rank(group, first + steps * stride, "ranges");
  return {static_cast<int>(steps) + 1, first, stride};
}

RankMap ranks_of_ranges(const Group& group, int n, int (*ranges)[3]) {
  std::vector<int> ranks;
  for (const auto& triple : checked_array(ranges, n, "ranges")) {
    RankMap range = ranks_of_range(group, triple[0], triple[1], triple[2]);
    if (n == 1) return range;
    for (int index = 0; index < range.size(); ++index) ranks.push_back(range[index]);
    // Some rank is then named twice, and no more need be listed to find it.
    if (std::ssize(ranks) > group.size()) break;
  }
  return distinct_ranks(std::move(ranks), "ranges");
}

RankMap other_ranks(const Group& group, const RankMap& excluded) {
  std::vector<int> ranks;
  ranks.reserve(group.size() - excluded.size());
  for (int rank = 0; rank < group.size(); ++rank)
    if (excluded.find(rank) < 0) ranks.push_back(rank);
  return RankMap(std::move(ranks));
}

int or_undefined(int rank) { return rank < 0 ? MPI_UNDEFINED : rank; }

}  // namespace

int first_outsider(const ConnectionTable& part, const ConnectionTable& whole) {
  if (&part == &whole) return -1;
  for (int rank = 0; rank < part.size(); ++rank)
    if (whole.rank_of(part[rank]) < 0) return rank;
  return -1;
}

int Group::own_rank() const {
  if (size() == 0) return -1;
  const ProcessId self = device().directory().self();
  if (members_->processes().is_strided()) return rank_of(self);
  int rank = own_rank_.load(std::memory_order_relaxed);
  if (rank != unknown_rank) return rank;
  rank = size() - 1;
  while (rank >= 0 && (*this)[rank] != self) --rank;
  own_rank_.store(rank, std::memory_order_relaxed);
  return rank;
}

int compare_members(const ConnectionTable& first, const ConnectionTable& second) {
  if (&first == &second || first.processes() == second.processes()) return MPI_IDENT;
  return first.size() == second.size() && first_outsider(first, second) < 0 ? MPI_SIMILAR
                                                                            : MPI_UNEQUAL;
}

namespace api {

void Group_size(Group& group, int& size) { size = group.size(); }

void Group_rank(Group& group, int& rank) { rank = or_undefined(group.own_rank()); }

void Group_translate_ranks(const Front& front, Group& group1, int n, const int* ranks1,
                           Group& group2, int* ranks2) {
  checked_array(ranks2, n, "ranks2");
  for (const int rank : checked_array(ranks1, n, "ranks1")) {
    const bool is_null = rank == front.from_core(MPI_PROC_NULL);
    if (!is_null) check_group_rank(group1, rank, "ranks1");
    *ranks2++ = is_null ? rank : or_undefined(group2.rank_of(group1[rank]));
  }
}

void Group_compare(Group& group1, Group& group2, int& result) {
  if (group1.size() != group2.size())
    result = MPI_UNEQUAL;
  else
    result = group1.size() == 0 ? MPI_IDENT : compare_members(*group1.members(), *group2.members());
}

void Group_union(Group& group1, Group& group2, GroupHandle& newgroup) {
  std::vector<int> processes(group1.size());
  for (int rank = 0; rank < group1.size(); ++rank) processes[rank] = static_cast<int>(group1[rank]);
  append_members(group2, group1, false, processes);
  newgroup = publish_processes(group1.size() != 0 ? group1 : group2, RankMap(std::move(processes)));
}

void Group_intersection(Group& group1, Group& group2, GroupHandle& newgroup) {
  newgroup = publish_filtered(group1, group2, true);
}

void Group_difference(Group& group1, Group& group2, GroupHandle& newgroup) {
  newgroup = publish_filtered(group1, group2, false);
}

void Group_incl(Group& group, int n, const int* ranks, GroupHandle& newgroup) {
  newgroup = publish_ranks(group, listed_ranks(group, n, ranks));
}

void Group_excl(Group& group, int n, const int* ranks, GroupHandle& newgroup) {
  newgroup = publish_ranks(group, other_ranks(group, listed_ranks(group, n, ranks)));
}

void Group_range_incl(Group& group, int n, int (*ranges)[3], GroupHandle& newgroup) {
  newgroup = publish_ranks(group, ranks_of_ranges(group, n, ranges));
}

void Group_range_excl(Group& group, int n, int (*ranges)[3], GroupHandle& newgroup) {
  newgroup = publish_ranks(group, other_ranks(group, ranks_of_ranges(group, n, ranges)));
}

void Group_free(GroupHandle& group) { retire<Group>(group, "group"); }

}  // namespace api
}  // namespace plumb::mpi
