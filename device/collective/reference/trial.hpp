#pragma once

#include <string>

#include "device/collective/call.hpp"

namespace plumb {

// Reductions on bytes. Each depends on a byte's place in its element, so that cutting one shows.
enum class Arithmetic : uint8_t {
  commutative,
  // Associative only.
  ordered,
  // Not even associative, though it claims to be both, as floating point does. Only a reproducible
  // algorithm gets the reference's result.
  bracketed,
};

enum class Gaps : uint8_t { nowhere, everywhere, on_odd_ranks };

// A call on made-up data, which every rank can work out the right result of by itself.
struct Trial {
  Collective collective = Collective::barrier;
  // In the vector, or in one block. Blocks that may vary have none, this many, or one more.
  size_t elements = 1;
  size_t element_bytes = 1;
  int root = 0;
  bool in_place = false;
  Arithmetic arithmetic = Arithmetic::commutative;
  // Which ranks' buffers are not contiguous.
  Gaps gaps = Gaps::nowhere;
  uint32_t seed = 0;
  // Where there are gaps, this in place of the built-in one. Its data starts at 0, ends within its
  // extent, and does not overlap.
  const Layout* layout = nullptr;

  std::string describe() const;
  Reduction reduction() const;

  // Of what `from` has for `to`. Where it has one vector or block for all, `to` does not matter.
  size_t bytes(int from, int to) const;
  uint8_t input(int from, int to, size_t offset) const;
  // The naive reduction, over the ranks below `end`, of their input for `to`.
  uint8_t reduced(int end, int to, size_t offset) const;
};

}  // namespace plumb
