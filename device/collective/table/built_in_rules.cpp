#include "device/collective/table/rules.hpp"

namespace plumb {

// Small calls come first, since a table is searched from the top. A rule whose algorithm does not
// fit a shape drops out of its table, so few rules need to mention nodes.
std::span<const Rule> built_in_rules() {
  using namespace algorithms;
  using enum Collective;
  constexpr size_t KiB = 1024;
  constexpr size_t MiB = 1024 * KiB;
  // One exchange is the whole of a small call, and the rings keep both ranks busy in a large one.
  constexpr Interval<int> pair{1, 2};
  // One round of many messages beats several of one, above all when the ranks share cores.
  constexpr Interval<int> few{1, 8};
  constexpr Interval<int> some{1, 32};
  constexpr Interval<int> one{1, 1};

  constexpr auto if_kernel_is_quick = [](Rule rule) {
    rule.needs = need::quick_kernel_copy;
    return rule;
  };

  // collectives, algorithm, bytes, ranks, nodes, radix
  static constexpr Rule rules[] = {
      {barrier, &barrier_flat, {}, few},
      {barrier, &barrier_dissemination, {}, pair},
      {barrier, &barrier_domains},
      {barrier, &barrier_two_level},
      {barrier, &barrier_dissemination},

      {bcast, &bcast_flat, {}, few},
      {bcast, &bcast_direct, {64 * KiB}, {1, 16}},
      {bcast, &bcast_domains},
      {bcast, &bcast_two_level},
      {bcast, &bcast_knomial, {0, 16 * KiB}},
      {bcast, &bcast_knomial, {0, 256 * KiB}, {}, {}, 2},
      {bcast, &bcast_knomial, {}, pair},
      {bcast, &bcast_chain, {8 * MiB}, few},
      {bcast, &bcast_scatter_allgather},

      {reduce, &reduce_flat, {0, 4 * KiB}, few},
      if_kernel_is_quick({reduce, &reduce_direct, {64 * KiB}, pair}),
      {reduce, &reduce_in_order, {}, pair},
      {reduce, &reduce_direct, {64 * KiB}, {3, 8}},
      {reduce, &reduce_direct, {512 * KiB}, {3}},
      {reduce, &reduce_domains, {0, 32 * KiB}},
      {reduce, &reduce_two_level, {0, 32 * KiB}},
      {reduce, &reduce_knomial, {0, 4 * KiB}},
      {reduce, &reduce_in_order, {0, 64 * KiB}},
      {reduce, &reduce_scatter_gather},

      {allreduce, &allreduce_flat, {}, pair},
      {allreduce, &allreduce_recursive_doubling, {0, 16 * KiB}, pair},
      if_kernel_is_quick({allreduce, &allreduce_direct, {64 * KiB}, pair}),
      {allreduce, &allreduce_pipelined, {}, pair},
      {allreduce, &allreduce_flat, {0, 512}, few},
      {allreduce, &allreduce_reduce_bcast, {0, 16 * KiB}, few, one, 8},
      {allreduce, &allreduce_direct, {64 * KiB}, few},
      {allreduce, &allreduce_pipelined, {16 * KiB}, few},
      {allreduce, &allreduce_direct, {512 * KiB}},
      {allreduce, &allreduce_domains, {0, 16 * KiB}},
      {allreduce, &allreduce_two_level, {0, 16 * KiB}},
      {allreduce, &allreduce_recursive_doubling, {0, 8 * KiB}},
      {allreduce, &allreduce_ring, {1 * MiB}, {3, 7}},
      {allreduce, &allreduce_scatter_allgather},

      {reduce_scatters, &reduce_scatter_flat, {0, 32 * KiB}, pair},
      {reduce_scatters, &reduce_scatter_pairwise, {0, 32 * KiB}, pair},
      if_kernel_is_quick({reduce_scatters, &reduce_scatter_direct, {128 * KiB}, pair}),
      {reduce_scatters, &reduce_scatter_pipelined, {}, pair},
      {reduce_scatters, &reduce_scatter_flat, {0, 64 * KiB}, few},
      if_kernel_is_quick({reduce_scatters, &reduce_scatter_direct, {64 * KiB}, few}),
      {reduce_scatters, &reduce_scatter_pipelined, {64 * KiB}, few, {}, 8},
      {reduce_scatters, &reduce_scatter_direct, {512 * KiB}},
      {reduce_scatters, &reduce_scatter_pairwise, {64 * KiB}, few},
      {reduce_scatters, &reduce_scatter_ring, {1 * MiB}, some},
      {reduce_scatters, &reduce_scatter_recursive_halving},

      {scans, &scan_chain, {1 * MiB}, few},
      {scans, &scan_recursive_doubling},

      {gather, &gather_binomial, {0, 1 * MiB}, {33}},
      {gathers, &gather_linear},
      {scatter, &scatter_binomial, {0, 1 * MiB}, {33}},
      {scatters, &scatter_linear},

      {allgathers, &allgather_flat, {0, 32 * KiB}, pair},
      {allgathers, &allgather_ring, {0, 32 * KiB}, pair},
      if_kernel_is_quick({allgather, &allgather_direct, {128 * KiB}, pair}),
      {allgather, &allgather_pipelined, {}, pair},
      {allgathers, &allgather_direct, {128 * KiB}, few},
      {allgathers, &allgather_flat, {}, few},
      {allgather, &allgather_domains, {0, 64 * KiB}},
      {allgather, &allgather_two_level, {0, 256 * KiB}},
      {allgathers, &allgather_direct, {2 * MiB}},
      {allgathers, &allgather_recursive_doubling, {0, 512 * KiB}},
      {allgathers, &allgather_bruck, {0, 512 * KiB}},
      {allgather, &allgather_bruck, {}, {257}},
      {allgathers, &allgather_ring},

      {alltoalls, &alltoall_flat, {0, 32 * KiB}, pair},
      {alltoalls, &alltoall_pairwise, {0, 32 * KiB}, pair},
      if_kernel_is_quick({alltoall, &alltoall_direct, {128 * KiB}, pair}),
      {alltoall, &alltoall_pipelined, {}, pair},
      {alltoall, &alltoall_direct, {128 * KiB}, few},
      {alltoalls, &alltoall_flat, {}, some},
      {alltoall, &alltoall_bruck, {0, 4 * KiB}, {9}},
      {alltoall, &alltoall_bruck, {0, 32 * KiB}, {128}},
      {alltoall, &alltoall_bruck, {0, 1 * MiB}, {4096}},
      {alltoall, &alltoall_pairwise, {16 * MiB}, {1, 256}},
      {alltoalls, &alltoall_scattered},
      {alltoalls, &alltoall_in_place},
  };
  return rules;
}

}  // namespace plumb
