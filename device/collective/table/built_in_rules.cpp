#include "device/collective/table/rules.hpp"

namespace plumb {
namespace {

constexpr size_t KiB = 1024;
constexpr size_t MiB = 1024 * KiB;

// Sizes of a call: what is in it for each rank, and what a rank takes in if all send it the whole.
constexpr Sizes each(size_t least, size_t most = SIZE_MAX) { return {least, most, Sizes::each}; }
constexpr Sizes taken_in(size_t most) { return {0, most, Sizes::taken_in}; }

constexpr Rule where(uint32_t needs, Rule rule) {
  rule.needs = needs;
  return rule;
}

}  // namespace

// Small calls come first, since a table is searched from the top. A rule whose algorithm does not
// fit a shape drops out of its table, so few rules need to mention nodes. The rules after an area's
// also serve the calls that have none: nonblocking ones, and those of a young geometry.
std::span<const Rule> built_in_rules() {
  using namespace algorithms;
  using namespace need;
  using enum Collective;
  // Between so few a tree is a single message, and an area has no second reader to write once for.
  constexpr Interval<int> one_hop{1, 2};
  constexpr Interval<int> more{3};
  // One round of many messages beats several of one.
  constexpr Interval<int> few{1, 8};
  constexpr Interval<int> some{1, 32};
  constexpr Interval<int> one{1, 1};
  // Where ranks share cores every dependent step costs a turn of them all, so trees are wide.
  constexpr int wide = 32;
  // A copy by the kernel pays for its system call from this much.
  constexpr size_t kernel_copy = 32 * KiB;
  // Sharing out a reduction pays for two more meetings from this much: see docs/counted-costs.md.
  constexpr size_t shared_reduction = 2 * KiB;
  // Past one step of an area, only a few ranks at a time have a part of a reduce-scatter to read.
  constexpr size_t area_step = 128 * KiB;

  // collectives, algorithm, bytes, ranks, nodes, radix
  static constexpr Rule rules[] = {
      {barrier, &barrier_flat, {}, {1, 4}},
      {barrier, &barrier_area},
      {barrier, &barrier_flat, {}, few},
      where(shared_cores, {barrier, &barrier_knomial, {}, {}, {}, wide}),
      {barrier, &barrier_domains},
      {barrier, &barrier_two_level},
      {barrier, &barrier_dissemination},

      {bcast, &bcast_flat, {}, one_hop},
      where(wide_lanes, {bcast, &bcast_flat, taken_in(4 * KiB)}),
      {bcast, &bcast_area},
      {bcast, &bcast_flat, {}, few},
      where(shared_cores, {bcast, &bcast_knomial, {}, {}, {}, wide}),
      {bcast, &bcast_direct, each(kernel_copy), some},
      {bcast, &bcast_domains},
      {bcast, &bcast_two_level},
      {bcast, &bcast_knomial, {0, 16 * KiB}},
      {bcast, &bcast_knomial, {0, 256 * KiB}, {}, {}, 2},
      {bcast, &bcast_knomial, {}, one_hop},
      {bcast, &bcast_chain, each(1 * MiB), few},
      {bcast, &bcast_scatter_allgather},

      where(wide_lanes, {reduce, &reduce_flat, taken_in(4 * KiB)}),
      where(own_cores, {reduce, &reduction_area_shares, {shared_reduction}, more}),
      {reduce, &reduction_area, {}, more},
      {reduce, &reduce_flat, {0, 4 * KiB}, few},
      where(quick_kernel_copy, {reduce, &reduce_direct, each(kernel_copy)}),
      {reduce, &reduce_flat, {}, one_hop},
      where(wide_lanes, {reduce, &reduce_pipelined, {}, {1, 3}}),
      {reduce, &reduce_in_order, {}, one_hop},
      {reduce, &reduce_direct, each(kernel_copy)},
      {reduce, &reduce_domains, {0, 32 * KiB}},
      {reduce, &reduce_two_level, {0, 32 * KiB}},
      {reduce, &reduce_knomial, {0, 4 * KiB}},
      where(shared_cores, {reduce, &reduce_knomial, {}, {}, {}, 8}),
      {reduce, &reduce_in_order, {0, 64 * KiB}},
      {reduce, &reduce_scatter_gather},

      {allreduce, &allreduce_flat, {}, one_hop},
      {allreduce, &allreduce_flat, taken_in(1 * KiB), {1, 4}},
      where(own_cores, {allreduce, &reduction_area_shares, {shared_reduction}, more}),
      {allreduce, &reduction_area, {}, more},
      {allreduce, &allreduce_flat, taken_in(4 * KiB), few},
      {allreduce, &allreduce_recursive_doubling, {0, 16 * KiB}, one_hop},
      {allreduce, &allreduce_reduce_bcast, {0, 16 * KiB}, few, one, 8},
      where(quick_kernel_copy, {allreduce, &allreduce_direct, each(kernel_copy)}),
      where(wide_lanes, {allreduce, &allreduce_pipelined}),
      {allreduce, &allreduce_direct, each(kernel_copy)},
      where(shared_cores, {allreduce, &allreduce_reduce_bcast, {0, 16 * KiB}, {}, {}, wide}),
      where(shared_cores, {allreduce, &allreduce_reduce_bcast, {}, {}, {}, 8}),
      {allreduce, &allreduce_domains, {0, 16 * KiB}},
      {allreduce, &allreduce_two_level, {0, 16 * KiB}},
      {allreduce, &allreduce_recursive_doubling, {0, 8 * KiB}},
      {allreduce, &allreduce_ring, {1 * MiB}, {3, 7}},
      {allreduce, &allreduce_scatter_allgather},

      where(wide_lanes, {reduce_scatters, &reduce_scatter_flat, taken_in(32 * KiB)}),
      where(own_cores,
            {reduce_scatters, &reduce_scatter_recursive_halving, {area_step + 1}, {9}, one}),
      where(own_cores, {reduce_scatters, &reduction_area_shares, {shared_reduction}, more}),
      {reduce_scatters, &reduction_area, {}, more},
      {reduce_scatters, &reduce_scatter_flat, each(0, 16 * KiB), few},
      {reduce_scatters, &reduce_scatter_pairwise, each(0, 16 * KiB), one_hop},
      where(quick_kernel_copy, {reduce_scatters, &reduce_scatter_direct, each(2 * kernel_copy)}),
      where(wide_lanes, {reduce_scatters, &reduce_scatter_pipelined}),
      {reduce_scatters, &reduce_scatter_direct, each(kernel_copy)},
      {reduce_scatters, &reduce_scatter_pairwise, {64 * KiB}, few},
      {reduce_scatters, &reduce_scatter_ring, each(32 * KiB), some},
      {reduce_scatters, &reduce_scatter_recursive_halving},

      {scans, &scan_chain, {1 * MiB}, few},
      {scans, &scan_recursive_doubling},

      {gather, &gather_flat, each(0, 16 * KiB), {1, 4}},
      {gather, &gather_area, each(0, 2 * kernel_copy), {9}},
      where(shared_cores, {gather, &gather_linear}),
      {gather, &gather_binomial, {0, 1 * MiB}, {33}},
      {gathers, &gather_linear},
      {scatter, &scatter_flat, each(0, 16 * KiB), {1, 4}},
      {scatter, &scatter_area, each(0, 16 * KiB), {9}},
      where(shared_cores, {scatter, &scatter_linear}),
      {scatter, &scatter_binomial, {0, 1 * MiB}, {33}},
      {scatters, &scatter_linear},

      {allgathers, &allgather_flat, each(0, 16 * KiB), one_hop},
      {allgathers, &allgather_flat, each(0, 256), {1, 4}},
      {allgathers, &allgather_area, {}, more},
      {allgathers, &allgather_ring, each(0, 16 * KiB), one_hop},
      {allgathers, &allgather_flat, each(0, 16 * KiB), few},
      where(quick_kernel_copy, {allgathers, &allgather_direct, each(2 * kernel_copy)}),
      where(wide_lanes, {allgather, &allgather_pipelined}),
      where(wide_lanes, {allgathers, &allgather_flat}),
      {allgathers, &allgather_direct, each(2 * kernel_copy)},
      {allgathers, &allgather_flat, {}, few},
      {allgather, &allgather_domains, {0, 64 * KiB}},
      {allgather, &allgather_two_level, {0, 256 * KiB}},
      {allgathers, &allgather_recursive_doubling, {0, 512 * KiB}},
      {allgathers, &allgather_bruck, {0, 512 * KiB}},
      where(shared_cores, {allgathers, &allgather_bruck}),
      {allgather, &allgather_bruck, {}, {257}},
      {allgathers, &allgather_ring},

      where(wide_lanes, {alltoalls, &alltoall_flat, each(0, 16 * KiB)}),
      {alltoalls, &alltoall_area, each(0, kernel_copy), {5}},
      {alltoalls, &alltoall_flat, each(0, 16 * KiB), few},
      {alltoalls, &alltoall_pairwise, each(0, 16 * KiB), one_hop},
      where(quick_kernel_copy, {alltoall, &alltoall_direct, each(2 * kernel_copy)}),
      where(shared_cores, {alltoall, &alltoall_direct, each(kernel_copy)}),
      where(wide_lanes, {alltoall, &alltoall_pipelined}),
      {alltoall, &alltoall_direct, each(kernel_copy)},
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
