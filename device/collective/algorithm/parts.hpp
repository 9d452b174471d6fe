#pragma once

#include "device/collective/dispatch.hpp"
#include "device/collective/pattern/hypercube.hpp"
#include "device/collective/pattern/knomial_tree.hpp"
#include "device/collective/scratch_array.hpp"

// This folder holds the algorithms that work by messages between ranks anywhere, a file for each.
// This header has what several of them are made of.
namespace plumb {

inline Buffer buffer_of(const Scratch& scratch) { return {scratch.data(), scratch.size()}; }

// A slice, less whatever lies past the end.
inline Buffer clip(const Buffer& buffer, size_t offset, size_t bytes) {
  offset = std::min(offset, buffer.bytes());
  return buffer.slice(offset, std::min(bytes, buffer.bytes() - offset));
}

// Rounded down to whole elements, but at least one.
inline size_t whole_elements(size_t bytes, size_t element_bytes) {
  return element_bytes == 0 ? bytes + 1 : std::max(element_bytes, bytes - bytes % element_bytes);
}
inline size_t whole_elements(size_t bytes, const Call& call) {
  return whole_elements(bytes, call.reduction->element_bytes);
}

inline size_t elements_in(size_t bytes, const Reduction& reduction) {
  const size_t element = reduction.element_bytes;
  if (bytes == 0) return 0;
  return element & (element - 1) ? bytes / element : bytes >> std::countr_zero(element);
}

// The vector as a block of whole elements for each rank.
inline Blocks shares_of(const Buffer& vector, int ranks, const Reduction& reduction) {
  const size_t each = (elements_in(vector.bytes(), reduction) + ranks - 1) / ranks;
  return {vector, each * reduction.element_bytes};
}

inline size_t chunk_bytes(Team team) { return team.services().algorithm_tables.chunk_bytes(); }
// Even no bytes make one, so that a peer that expects some is not left waiting.
inline int64_t chunks_in(size_t bytes, size_t chunk) {
  return static_cast<int64_t>(std::max<size_t>(1, (bytes + chunk - 1) / chunk));
}
inline int ceil_log2(int64_t value) { return std::bit_width(static_cast<uint64_t>(value - 1)); }

// A rank's message to itself.
inline void copy_block(Team team, const Buffer& from, const Buffer& to) {
  if (from.bytes() > to.bytes()) [[unlikely]]
    team.operation().note_truncation();
  copy(from, to);
}

// The same while sends are under way, which go on between its pieces.
Task copy_block_between_polls(Team team, Buffer from, Buffer to);

// `left` comes from the lower ranks. `out` may be either.
inline void combine(const Reduction* reduction, const Buffer& left, const Buffer& right,
                    const Buffer& out) {
  if (out.bytes() != 0)
    (*reduction)(left.data(), right.data(), out.data(), elements_in(out.bytes(), *reduction));
}

// A rank's running result. It starts as the input, uncopied, and moves to `out` with the first
// contribution; so a single exchange between separate buffers needs no copy and no scratch.
class Partial {
 public:
  // An empty `out` is replaced by scratch memory when needed.
  Partial(Pool& pool, const Reduction* reduction, const Buffer& input, const Buffer& out)
      : pool_(pool),
        reduction_(reduction),
        bytes_(input.bytes()),
        value_(input.data()),
        out_(out.bytes() != 0 ? out.data() : nullptr) {}

  Buffer value() const { return {value_, bytes_}; }
  // Where the next contribution is to arrive. It never overlaps the value.
  Buffer landing() {
    if (bytes_ == 0) return {};
    if (!out_) out_ = (own_out_ = Scratch(pool_, bytes_)).data();
    if (value_ != out_) return {out_, bytes_};
    if (!spare_.data()) spare_ = Scratch(pool_, bytes_);
    return {spare_.data(), bytes_};
  }
  // Takes in what is at the landing place.
  void absorb(bool from_lower_ranks) {
    if (bytes_ != 0) absorb(value_ != out_ ? out_ : spare_.data(), from_lower_ranks);
  }
  // Takes in the next message from a rank straight from its ring, if it is there.
  bool try_absorb(Team team, int from, bool from_lower_ranks) {
    // A user's function may drop the lock.
    if (reduction_->op == Operator::user || !out_ || team.operation().form() != Operation::blocking)
      return false;
    return team.try_take(from, [&](const Arrival& arrival, const std::byte* bytes) {
      if (arrival.bytes > bytes_) team.operation().note_truncation();
      if (arrival.bytes >= bytes_) absorb(bytes, from_lower_ranks);
    });
  }
  // Copies the value to `out`, if nothing has.
  void settle() {
    if (out_ && value_ != out_) std::memcpy(out_, value_, bytes_);
  }

 private:
  void absorb(const std::byte* arrived, bool from_lower_ranks) {
    (*reduction_)(from_lower_ranks ? arrived : value_, from_lower_ranks ? value_ : arrived, out_,
                  elements_in(bytes_, *reduction_));
    value_ = out_;
  }

  Pool& pool_;
  const Reduction* reduction_;
  size_t bytes_;
  const std::byte* value_;
  std::byte* out_;
  Scratch own_out_;
  Scratch spare_;
};

// Down and up a k-nomial tree. `out` matters only at the root, and elsewhere may lend its memory.
// The reduction keeps rank order if the root is 0. A `holder` has the data, and is not sent it.
Task tree_broadcast(Team team, Buffer data, int root, int radix, int holder = nobody);
Task tree_reduce(Team team, const Reduction* reduction, Buffer in, Buffer out, int root, int radix);

// Rings. The first leaves the reduction of each rank's block in that rank's `out`.
Task ring_reduce_scatter(Team team, const Reduction* reduction, Blocks in, Buffer out);
Task ring_allgather(Team team, Blocks blocks);

// Bruck's allgather of adjacent blocks. With a `source`, which has them all and is sent none, the
// blocks are numbered from that rank.
Task bruck_allgather(Team team, Blocks blocks, int source = nobody);
int64_t bruck_allgather_messages(int64_t ranks);

// Runs an allgather that needs adjacent blocks, through scratch memory if the call's are not.
Task allgather_adjacent(Team team, const Call& call, Task (*rounds)(Team, Blocks));

// Recursive halving of a vector. Each corner of the cube ends with its share, reduced, in `work`;
// a rank that sits out only hands its input to its partner.
Task halve_vector(Team team, Hypercube cube, const Reduction* reduction, Buffer in, Buffer work);
inline Buffer share_of(const Buffer& vector, const Reduction& reduction, int corner, int distance) {
  const auto share = Hypercube::share(elements_in(vector.bytes(), reduction), corner, distance);
  return vector.slice(share.first * reduction.element_bytes, share.count * reduction.element_bytes);
}

// Cost models that several algorithms share.
inline int64_t one_message_a_rank(const Problem& problem) { return problem.ranks - 1; }
inline int64_t two_messages_a_rank(const Problem& problem) { return 2 * (problem.ranks - 1); }
inline int64_t all_pairs(const Problem& problem) { return problem.ranks * (problem.ranks - 1); }
inline int64_t all_pairs_twice(const Problem& problem) { return 2 * all_pairs(problem); }
// In and out of the pairs, and once along every edge in both directions.
inline int64_t hypercube_messages(const Problem& problem) {
  const Hypercube cube(static_cast<int>(problem.ranks));
  return 2 * cube.pairs() + int64_t{cube.corners()} * cube.dimensions();
}

}  // namespace plumb
