#include "tests/device/node_cost/cost_models.hpp"

#include <map>

#include "device/collective/table/rules.hpp"
#include "tests/device/node_cost/area_models.hpp"

namespace plumb::test {
namespace {

constexpr int64_t model_chunk = 256 << 10;
constexpr int64_t model_piece = 16 << 10;

void apply_model(const Algorithm& algorithm, const Bound& b);

// A k-nomial tree whose edges carry the vector, and a binomial one whose edges carry their blocks.
void tree(const Bound& b, int64_t radix) {
  for (int64_t stride = 1; stride < b.p; stride *= radix) b.round(b.edges(stride, radix), b.n);
}
void tree_of_blocks(const Bound& b) {
  for (int64_t stride = 1; stride < b.p; stride *= 2)
    b.round(b.edges(stride, 2), std::min(b.n, std::min(stride, b.p - stride) * b.share(b.p)));
}

void ring(const Bound& b) {
  b.messages((b.p - 1) * b.shift(1), b.share(b.p));
  b.rounds(b.p - 1, b.share(b.p));
}

// A run of blocks that wraps goes as two messages, one after the other.
void bruck(const Bound& b) {
  for (int64_t distance = 1; distance < b.p; distance *= 2) {
    const int64_t blocks = std::min(distance, b.p - distance);
    const int64_t bytes = std::min(b.n, blocks * b.share(b.p));
    b.round(b.shift(distance), bytes);
    const int64_t wrapped = std::min(blocks - 1, b.shift(distance));
    b.messages(wrapped, std::min(bytes, Bound::eager_limit + 1));
    if (blocks > 1) b.rounds(1, bytes);
  }
}

void fold(const Bound& b) {
  if (b.corners() != b.p) b.round(b.folded(), b.n);
}
// Near ranks swap the most. Where ranks are folded, a corner may hold two blocks, and the
// corners that have not had to fold send early.
void halving(const Bound& b, int64_t most_in_corner) {
  if (b.corners() != b.p) b.steps(levels_in(b.corners(), 2));
  for (int64_t distance = 1; distance < b.corners(); distance *= 2)
    b.round(b.dimension(distance), std::min(b.n, b.corners() / (2 * distance) * most_in_corner));
}
void halving(const Bound& b) { halving(b, b.share(b.corners())); }
int64_t blocks_in_corner(const Bound& b) { return divide_up(b.p, b.corners()) * b.block(); }

// Every pair swaps so many bytes in pieces, `window` pairs of a rank at a time.
void all_to_all(const Bound& b, int64_t bytes, int64_t window, int64_t piece = INT32_MAX) {
  const int64_t pieces = std::max<int64_t>(1, divide_up(bytes, piece));
  b.messages(b.pairs() * pieces, std::min(bytes, piece));
  b.rounds(divide_up(b.p - 1, window) * pieces, std::min(bytes, piece));
}

// All pairs swap addresses before the copies, and a byte after them.
void direct(const Bound& b, int64_t copies, int64_t bytes) {
  b.round(b.pairs(), Bound::offer_bytes);
  b.copies(copies * divide_up(bytes, model_chunk), std::min(bytes, model_chunk));
  b.round(b.pairs(), 1);
}

// Those pairs that cross and whose first rank has a share, which all do in a long vector.
int64_t sharing_pairs(const Bound& b) { return divide_up(b.n, b.share(b.p)) * b.spokes(); }

// Within the domains nothing crosses a boundary of the machine.
void within_domains(const Bound& b) {
  const int64_t domains = b.machine.domains;
  b.messages(b.g > domains ? b.p - domains : 0, b.n);
  b.rounds(levels_in(b.p / domains, b.n <= 4096 ? 8 : 2), b.n);
}
Bound among_leaders(const Bound& b) {
  Bound leaders = b;
  leaders.p = b.machine.domains;
  leaders.g = std::min(b.g, leaders.p);
  return leaders;
}
void leaders_follow_the_rules(const Bound& b) {
  const Reduction commutative;
  const Call call{
      .collective = b.collective, .bytes = static_cast<size_t>(b.n), .reduction = &commutative};
  const Choice choice = choose_without_table(b.machine.domains, {}, call);
  Bound leaders = among_leaders(b);
  leaders.k = choice.radix;
  apply_model(*choice.algorithm, leaders);
}

void apply_model(const Algorithm& algorithm, const Bound& bound) {
  using namespace algorithms;
  using B = const Bound&;
  using Model = void (*)(B);
  const Model one_tree = [](B b) { tree(b, b.k); };
  const Model two_trees = [](B b) { tree(b, b.k), tree(b, b.k); };
  const Model linear = [](B b) {
    b.messages(b.spokes(), b.block());
    b.rounds(divide_up(b.p - 1, b.k), b.block());
  };
  const Model flat_vectors = [](B b) { all_to_all(b, b.n, b.p); };
  // Long blocks are taken, and answered, one after another.
  const Model flat_blocks = [](B b) {
    all_to_all(b, b.block(), b.p);
    if (b.block() > Bound::eager_limit) b.steps(b.p);
  };
  const Model flat_spokes = [](B b) {
    b.round(b.spokes(), b.block());
    if (b.block() > Bound::eager_limit) b.steps(b.p);
  };
  const Model pairwise = [](B b) { all_to_all(b, b.block(), 1); };
  const Model pipelined = [](B b) { all_to_all(b, b.block(), b.p, model_piece); };
  const Model direct_blocks = [](B b) { direct(b, b.pairs(), b.block()); };
  const Model domains_once = [](B b) { within_domains(b), leaders_follow_the_rules(b); };
  const Model domains_twice = [](B b) {
    within_domains(b), leaders_follow_the_rules(b), within_domains(b);
  };

  static const std::map<const Algorithm*, Model> models = {
      {&barrier_dissemination,
       [](B b) {
         for (int64_t distance = 1; distance < b.p; distance *= 2) b.round(b.shift(distance), 0);
       }},
      {&barrier_knomial, two_trees},
      {&barrier_flat, flat_vectors},
      {&barrier_area, area_tree_model},
      {&barrier_domains, domains_twice},

      {&bcast_knomial, one_tree},
      {&bcast_chain,
       [](B b) {
         const int64_t chunks = divide_up(b.n, model_chunk);
         b.messages((b.g - 1) * chunks, std::min(b.n, model_chunk));
         b.rounds(b.p - 2 + chunks, b.n);
       }},
      {&bcast_scatter_allgather, [](B b) { tree_of_blocks(b), bruck(b); }},
      {&bcast_flat,
       [](B b) {
         if (b.n <= Bound::eager_limit) return b.round(b.spokes(), b.n);
         b.round(b.spokes(), Bound::offer_bytes);
         b.copies(b.g - 1, b.n);
         b.round(b.spokes(), 0);
       }},
      // A group fetches the root's tail once, and the root writes a head to each rank.
      {&bcast_direct,
       [](B b) {
         direct(b, b.spokes(), b.block());
         b.copies(b.g - 1, b.n - b.block());
       }},
      {&bcast_area, area_distribute_model},
      {&bcast_domains, domains_once},

      {&reduce_in_order, [](B b) { fold(b), tree(b, 2); }},
      {&reduce_knomial, one_tree},
      {&reduce_scatter_gather,
       [](B b) {
         fold(b), halving(b);
         for (int64_t distance = 1; distance < b.corners(); distance *= 2)
           b.round(std::min(distance, b.dimension(distance)), b.share(2 * distance));
       }},
      {&reduce_flat, [](B b) { b.round(b.spokes(), b.n); }},
      {&reduce_pipelined,
       [](B b) {
         const int64_t pieces = std::max<int64_t>(1, divide_up(b.n, model_piece));
         b.messages(b.spokes() * pieces, std::min(b.n, model_piece));
         b.rounds(pieces, std::min(b.n, model_piece));
       }},
      {&reduce_direct, [](B b) { direct(b, sharing_pairs(b) + b.spokes(), b.share(b.p)); }},
      {&reduce_domains, domains_once},
      {&reduction_area, area_tree_model},
      {&reduction_area_shares, area_shares_model},

      {&allreduce_recursive_doubling,
       [](B b) {
         fold(b), fold(b);
         for (int64_t distance = 1; distance < b.corners(); distance *= 2)
           b.round(b.dimension(distance), b.n);
       }},
      {&allreduce_scatter_allgather, [](B b) { fold(b), halving(b), halving(b), fold(b); }},
      {&allreduce_ring, [](B b) { ring(b), ring(b); }},
      {&allreduce_reduce_bcast, two_trees},
      {&allreduce_flat, flat_vectors},
      {&allreduce_pipelined,
       [](B b) {
         all_to_all(b, b.share(b.p), b.p, model_piece);
         all_to_all(b, b.share(b.p), b.p, model_piece);
       }},
      {&allreduce_direct, [](B b) { direct(b, 2 * sharing_pairs(b), b.share(b.p)); }},
      {&allreduce_domains, domains_twice},

      {&reduce_scatter_recursive_halving,
       [](B b) { fold(b), halving(b, blocks_in_corner(b)), fold(b); }},
      {&reduce_scatter_ring, ring},
      {&reduce_scatter_pairwise, pairwise},
      {&reduce_scatter_flat, flat_blocks},
      {&reduce_scatter_pipelined, pipelined},
      {&reduce_scatter_direct, direct_blocks},

      {&gather_linear, linear},
      {&gather_binomial, tree_of_blocks},
      {&gather_flat, flat_spokes},
      {&gather_area, area_collect_model},
      {&scatter_linear, linear},
      {&scatter_flat, flat_spokes},
      {&scatter_binomial, tree_of_blocks},
      {&scatter_area, area_distribute_model},

      {&allgather_ring, ring},
      {&allgather_bruck, bruck},
      {&allgather_recursive_doubling,
       [](B b) {
         fold(b), fold(b);
         for (int64_t distance = 1; distance < b.corners(); distance *= 2)
           b.round(b.dimension(distance), distance * blocks_in_corner(b));
       }},
      {&allgather_flat, flat_blocks},
      {&allgather_pipelined, pipelined},
      {&allgather_direct, direct_blocks},
      {&allgather_area, area_collect_model},
      {&allgather_domains,
       [](B b) {
         b.round(b.g > b.machine.domains ? b.p - b.machine.domains : 0, b.block());
         bruck(among_leaders(b));
         within_domains(b);
       }},

      {&alltoall_in_place, [](B b) { all_to_all(b, b.block(), 1), b.rounds(1, b.block()); }},
      {&alltoall_bruck,
       [](B b) {
         for (int64_t distance = 1; distance < b.p; distance *= 2)
           b.round(b.shift(distance), b.n / 2);
       }},
      {&alltoall_pairwise, pairwise},
      {&alltoall_scattered, [](B b) { all_to_all(b, b.block(), b.k); }},
      {&alltoall_flat, flat_blocks},
      {&alltoall_pipelined, pipelined},
      {&alltoall_direct, direct_blocks},
      {&alltoall_area, area_exchange_model},
  };
  const auto found = models.find(&algorithm);
  if (found == models.end())
    throw std::logic_error("cost_models.cpp has no model of " + std::string(algorithm.name) +
                           " for " + std::string(name_of(bound.collective)));
  found->second(bound);
}

Bound::Sum sum_for(const Machine& machine, int groups, Collective collective, size_t bytes,
                   Choice choice) {
  Bound::Sum sum;
  apply_model(*choice.algorithm, {machine, collective, machine.ranks(), groups,
                                  static_cast<int64_t>(bytes), choice.radix, sum});
  return sum;
}

}  // namespace

Counts bound_on(const Machine& machine, Collective collective, size_t bytes, Choice choice) {
  const auto sum = [&](int groups) { return sum_for(machine, groups, collective, bytes, choice); };
  const Bound::Sum all = sum(machine.ranks());
  return {sum(machine.l3s).crossing, sum(machine.numa_nodes).crossing, all.system_calls, all.depth};
}

int64_t bytes_moved(const Machine& machine, Collective collective, size_t bytes, Choice choice) {
  return sum_for(machine, machine.ranks(), collective, bytes, choice).crossing.bytes;
}

}  // namespace plumb::test
