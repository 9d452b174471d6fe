#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "device/data/buffer.hpp"
#include "device/data/reduction.hpp"

namespace plumb {

enum class Collective : uint8_t {
  barrier,
  bcast,
  reduce,
  allreduce,
  reduce_scatter,
  reduce_scatter_block,
  scan,
  exscan,
  gather,
  gatherv,
  scatter,
  scatterv,
  allgather,
  allgatherv,
  alltoall,
  alltoallv,
  alltoallw,
  // These follow a graph, so they have one algorithm and no place in the tables.
  neighbor_allgather,
  neighbor_allgatherv,
  neighbor_alltoall,
  neighbor_alltoallv,
  neighbor_alltoallw,
};
inline constexpr size_t tabled_collectives = 17;
inline constexpr size_t collective_kinds = 22;

std::string_view name_of(Collective collective);
// In any letter case.
std::optional<Collective> collective_named(std::string_view name);

class CollectiveSet {
 public:
  template <class... Members>
  constexpr CollectiveSet(Members... members) : bits_((bit(members) | ...)) {}
  constexpr bool has(Collective collective) const { return (bits_ & bit(collective)) != 0; }
  constexpr uint32_t bits() const { return bits_; }

 private:
  static constexpr uint32_t bit(Collective collective) {
    return 1U << static_cast<int>(collective);
  }
  uint32_t bits_;
};

inline constexpr CollectiveSet reduce_scatters{Collective::reduce_scatter,
                                               Collective::reduce_scatter_block};
inline constexpr CollectiveSet scans{Collective::scan, Collective::exscan};
inline constexpr CollectiveSet gathers{Collective::gather, Collective::gatherv};
inline constexpr CollectiveSet scatters{Collective::scatter, Collective::scatterv};
inline constexpr CollectiveSet allgathers{Collective::allgather, Collective::allgatherv};
inline constexpr CollectiveSet alltoalls{Collective::alltoall, Collective::alltoallv,
                                         Collective::alltoallw};
inline constexpr CollectiveSet reductions{
    Collective::reduce, Collective::allreduce, Collective::reduce_scatter,
    Collective::scan,   Collective::exscan,    Collective::reduce_scatter_block};
// Those whose buffers are not cut into blocks.
inline constexpr CollectiveSet vector_collectives{Collective::bcast, Collective::reduce,
                                                  Collective::allreduce, Collective::scan,
                                                  Collective::exscan};
inline constexpr CollectiveSet rooted_collectives{Collective::bcast,   Collective::reduce,
                                                  Collective::gather,  Collective::gatherv,
                                                  Collective::scatter, Collective::scatterv};
// No rank knows how much the others move, so these are chosen as if they moved nothing.
inline constexpr CollectiveSet unsized_collectives{Collective::barrier, Collective::gatherv,
                                                   Collective::scatterv, Collective::alltoallv,
                                                   Collective::alltoallw};

// A buffer that may be cut into a block for each rank.
class Blocks : public Buffer {
 public:
  Blocks() = default;
  // Blocks of `each` bytes; the last ones are short or empty if the buffer runs out.
  Blocks(const Buffer& whole, size_t each = 0) : Buffer(whole), each_(each) {}
  // Blocks of any size. Either they are consecutive slices of `whole`, or it is empty.
  Blocks(const Buffer& whole, const Buffer* list) : Buffer(whole), list_(list) {}

  Buffer operator[](int rank) const { return list_ ? list_[rank] : range(rank, rank + 1); }
  bool are_adjacent() const { return !list_ || bytes() != 0; }
  // The blocks from `first` up to `end`, which must be adjacent.
  Buffer range(int first, int end) const {
    if (list_) return listed_range(first, end);
    const size_t start = std::min(first * each_, bytes());
    return slice(start, std::min(end * each_, bytes()) - start);
  }
  size_t largest(int ranks) const;

 private:
  Buffer listed_range(int first, int end) const;

  size_t each_ = 0;
  const Buffer* list_ = nullptr;
};

// One rank's part in a collective. It must outlive the task that runs it.
struct Call {
  Collective collective = Collective::barrier;
  // The caller's own data is in `out` already (for a scatter, it stays in `in`). Both sides are
  // filled in all the same, and name the same memory.
  bool in_place = false;
  int root = 0;
  // The size of the whole vector, or of all the blocks of one buffer. It is the same on every rank,
  // and the only size that a choice of algorithm may depend on.
  size_t bytes = 0;
  // A side that means nothing on this rank is empty. A broadcast uses `out` on every rank.
  Blocks in;
  Blocks out;
  const Reduction* reduction = nullptr;
};

}  // namespace plumb
