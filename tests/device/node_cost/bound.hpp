#pragma once

#include <algorithm>
#include <bit>

#include "device/collective/call.hpp"
#include "tests/device/node_cost/counts.hpp"
#include "tests/device/node_cost/machine.hpp"

namespace plumb::test {

constexpr int64_t levels_in(int64_t leaves, int64_t radix) {
  return leaves <= 1 ? 0 : 1 + levels_in(divide_up(leaves, radix), radix);
}

// The terms in which cost models are written, and their sum for one kind of boundary. With a group
// for each rank everything crosses, which is how system calls are bounded.
struct Bound {
  static constexpr int64_t eager_limit = 16 << 10;
  // An offer, or the addresses that open a direct algorithm.
  static constexpr int64_t offer_bytes = 40;

  struct Sum {
    Crossing crossing;
    int64_t system_calls = 0;
    int64_t depth = 0;
  };

  const Machine& machine;
  Collective collective;
  // Ranks, the equal groups that the boundaries part them into, bytes, and the radix.
  int64_t p;
  int64_t g;
  int64_t n;
  int64_t k;
  Sum& sum;

  // Ranks in a group, and bytes for each rank.
  int64_t q() const { return p / g; }
  int64_t block() const { return n / p; }
  // The longest share of a vector of doubles.
  int64_t share(int64_t parts) const { return divide_up(n / 8, parts) * 8; }

  // How many cross, of: all ordered pairs; the root's pairs; a shift of every rank round the ring;
  // and the exchanges along one dimension of the hypercube.
  int64_t pairs() const { return p * (p - q()); }
  int64_t spokes() const { return p - q(); }
  int64_t shift(int64_t distance) const { return g * std::min({distance, p - distance, q()}); }
  int64_t corners() const { return static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(p))); }
  int64_t dimension(int64_t distance) const {
    const auto group = [&](int64_t corner) {
      return (corner + std::min(corner, p - corners())) / q();
    };
    int64_t count = 0;
    for (int64_t corner = 0; corner < corners(); ++corner)
      count += group(corner) != group(corner ^ distance) ? 1 : 0;
    return count;
  }
  // The same of the ranks beyond the corners, which fold into a neighbour; and of the edges of a
  // k-nomial tree to subtrees of `stride` ranks.
  int64_t folded() const { return q() % 2 == 0 ? 0 : p - corners(); }
  int64_t edges(int64_t stride, int64_t radix) const {
    if (q() % (stride * radix) == 0) return 0;
    return std::min(divide_up(p, stride) - divide_up(p, stride * radix), (g - 1) * (radix - 1));
  }

  // These add `count` things that cross, each of so many bytes.
  void lines(int64_t count, int64_t bytes) const {
    sum.crossing.lines += count * lines_in(bytes);
    sum.crossing.bytes += count * bytes;
  }
  void copies(int64_t count, int64_t bytes) const {
    lines(count, bytes);
    sum.system_calls += count;
  }
  void packets(int64_t count, int64_t bytes) const {
    sum.crossing.lines += count * lines_in_packet(bytes);
    sum.crossing.bytes += count * bytes;
  }
  // A long message is an offer, a copy and an answer.
  void messages(int64_t count, int64_t bytes) const {
    if (bytes <= eager_limit) return packets(count, bytes);
    packets(count, offer_bytes);
    copies(count, bytes);
    packets(count, 0);
  }

  void steps(int64_t count) const { sum.depth += count; }
  // A long message's offer and answer may follow a packet that came early for a later round.
  void rounds(int64_t count, int64_t bytes) const {
    steps(bytes <= eager_limit ? count : 3 * count);
  }
  // One round, in which `count` messages cross.
  void round(int64_t count, int64_t bytes) const {
    messages(count, bytes);
    rounds(1, bytes);
  }
};

}  // namespace plumb::test
