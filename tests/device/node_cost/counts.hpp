#pragma once

#include <cstdint>

namespace plumb::test {

inline constexpr int64_t line_bytes = 64;
constexpr int64_t divide_up(int64_t value, int64_t by) { return (value + by - 1) / by; }
constexpr int64_t lines_in(int64_t bytes) { return divide_up(bytes, line_bytes); }
// A header's line, which has room for a short payload.
constexpr int64_t lines_in_packet(int64_t bytes) { return 1 + (bytes > 32 ? lines_in(bytes) : 0); }

// What crosses the boundaries of one kind: cache lines, and the bytes in them that were asked for.
struct Crossing {
  int64_t lines = 0;
  int64_t bytes = 0;
};

// Of one call, over all ranks.
struct Counts {
  Crossing l3;
  Crossing numa;
  int64_t system_calls = 0;
  // The longest chain in which each rank uses what another has written or sent.
  int64_t depth = 0;
};

}  // namespace plumb::test
