#pragma once

#include "src/mpi/group/group.hpp"

namespace plumb::mpi::api {

void Group_size(Group& group, int& size);
void Group_rank(Group& group, int& rank);
void Group_translate_ranks(const Front& front, Group& group1, int n, const int* ranks1,
                           Group& group2, int* ranks2);
void Group_compare(Group& group1, Group& group2, int& result);
void Group_union(Group& group1, Group& group2, GroupHandle& newgroup);
void Group_intersection(Group& group1, Group& group2, GroupHandle& newgroup);
void Group_difference(Group& group1, Group& group2, GroupHandle& newgroup);
void Group_incl(Group& group, int n, const int* ranks, GroupHandle& newgroup);
void Group_excl(Group& group, int n, const int* ranks, GroupHandle& newgroup);
void Group_range_incl(Group& group, int n, int (*ranges)[3], GroupHandle& newgroup);
void Group_range_excl(Group& group, int n, int (*ranges)[3], GroupHandle& newgroup);
void Group_free(GroupHandle& group);

}  // namespace plumb::mpi::api
