#pragma once

#include "device/collective/algorithm/parts.hpp"

namespace plumb {

// The pipelined algorithms cut each block into pieces that are small enough to go straight into the
// peer's ring, and to be used while still in the nearest cache. A piece is received `depth` steps
// after it was sent, so ranks that keep pace never wait. Both copy at once, with no system call.
class Pipeline {
 public:
  Pipeline(Team team, size_t largest_block, size_t element_bytes, int depth)
      : piece_bytes_(piece_bytes(chunk_bytes(team), element_bytes)),
        pieces_(chunks_in(largest_block, piece_bytes_)),
        window_(size_t{2} * (team.size() - 1) * (depth + 1)),
        sends_(team) {}

  int64_t pieces() const { return pieces_; }
  bool has(int64_t piece) const { return piece >= 0 && piece < pieces_; }
  Buffer cut(const Buffer& block, int64_t piece) const {
    return clip(block, piece * piece_bytes_, piece_bytes_);
  }
  void send(int to, const Buffer& block, int64_t piece) { sends_.send(to, cut(block, piece)); }

  // Waits only for sends so old that their receivers need nothing more from this rank to take them.
  Task keep_pace() { return sends_.shrink_to(window_); }
  Task finish() { return sends_.finish(); }

  // For cost models: one pass of pieces between every pair.
  static int64_t messages(const Problem& problem, size_t largest_block, size_t element_bytes) {
    return all_pairs(problem) *
           chunks_in(largest_block, piece_bytes(problem.chunk_bytes, element_bytes));
  }

 private:
  static size_t piece_bytes(size_t chunk, size_t element_bytes) {
    return whole_elements(chunk / 16, element_bytes);
  }

  size_t piece_bytes_;
  int64_t pieces_;
  size_t window_;
  Batch sends_;
};

// Reduces `own` with a piece from every other rank. `out` may be `own`.
Task reduce_pieces(Team team, const Reduction* reduction, Buffer own, Buffer out);

}  // namespace plumb
