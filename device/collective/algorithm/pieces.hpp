#pragma once

#include "device/collective/dispatch.hpp"

// Cuts buffers into the pieces that algorithms send, and copies and combines those.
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

}  // namespace plumb
