#pragma once

#include <limits>

#include "device/collective/call.hpp"
#include "device/collective/table/shape.hpp"
#include "device/collective/team.hpp"

namespace plumb {

// What an algorithm can need, as bits.
namespace need {
// Of the geometry.
inline constexpr uint32_t power_of_two = 1;
inline constexpr uint32_t one_node = 2;
inline constexpr uint32_t shared_nodes = 4;    // several nodes, not all with one rank
inline constexpr uint32_t shared_domains = 8;  // one node, several domains, not all with one rank
inline constexpr uint32_t ranks_in_order = 16;
inline constexpr uint32_t cross_process_copy = 32;
// Of the call.
inline constexpr uint32_t commutative_op = 64;
inline constexpr uint32_t separate_buffers = 128;
inline constexpr uint32_t of_the_call = commutative_op | separate_buffers;
// Of the node.
inline constexpr uint32_t node_area = 256;
// Only rules ask for these. See Abilities.
inline constexpr uint32_t quick_kernel_copy = 512;
inline constexpr uint32_t wide_lanes = 1024;
inline constexpr uint32_t shared_cores = 2048;
inline constexpr uint32_t own_cores = 4096;
}  // namespace need

// Such as "one node".
std::vector<std::string_view> describe_needs(uint32_t needs);

template <class T>
struct Interval {
  T least = 0;
  T most = std::numeric_limits<T>::max();

  constexpr bool has(T value) const { return least <= value && value <= most; }
  bool operator==(const Interval&) const = default;
};

// What a cost model is asked about. A reduction must fit in one segment.
struct Problem {
  Collective collective;
  int64_t ranks;
  // Of the shape, and whether the root leads one of them.
  int groups;
  bool root_leads;
  size_t bytes;
  // Of the input; it matters where blocks vary.
  size_t largest_block;
  size_t element_bytes;
  size_t chunk_bytes;
  int radix;
};

// An algorithm and all that is known of it.
struct Algorithm {
  std::string_view name;
  CollectiveSet serves;
  // A reduction's buffers are contiguous and at most a segment long; `in` is `out` or apart from
  // it, and always apart in a reduce-scatter.
  Task (*run)(Team team, const Call& call, int radix);
  // If not null, the same messages for a blocking call on a whole view, with no coroutine. It
  // waits, so it is never called from a task.
  void (*run_now)(Operation& operation, const Call& call) = nullptr;
  uint32_t needs = 0;
  Interval<size_t> bytes;
  // The default; 0 if it takes none.
  int radix = 0;
  // It brackets a reduction in the one way that depends on the number of ranks alone.
  bool reproducible = false;
  // For p ranks, n bytes and radix k, with a for the time of a message, b to move a byte and c to
  // combine one.
  std::string_view time;
  std::string_view scratch = "0";
  // Sent by all ranks together.
  int64_t (*messages)(const Problem& problem);

  bool always_works() const { return !(needs & need::of_the_call) && bytes == Interval<size_t>{}; }
  bool uses_area() const { return (needs & need::node_area) != 0; }
  bool can_serve(const Call& call) const {
    return bytes.has(call.bytes) && !(needs & need::separate_buffers && call.in_place) &&
           !(needs & need::commutative_op && !call.reduction->commutative);
  }
};

struct Choice {
  const Algorithm* algorithm = nullptr;
  int radix = 0;

  // Such as "knomial:4", which is also how a setting names it.
  std::string name() const;
};

// What the machine can do. All but the first may differ between nodes, but not within one, and so
// count only for a geometry on one node.
struct Abilities {
  bool cross_process_copy = false;
  // The kernel copies as fast as a process does.
  bool quick_kernel_copy = false;
  bool node_areas = false;
  // Every pair of ranks has rings that hold large messages.
  bool wide_lanes = false;
  // The ranks cannot each have a processor.
  bool shared_cores = false;
};

// What a job allows, whatever the geometry.
struct Conditions : Abilities {
  bool reproducible = false;
};

// The needs that geometries of a shape meet.
uint32_t needs_met(const Shape& shape, const Conditions& conditions);
// Whether the algorithm belongs in that shape's table.
bool fits(const Algorithm& algorithm, uint32_t met, const Conditions& conditions);
// Why it cannot serve this call on this shape; empty if it can.
std::string obstacle(const Algorithm& algorithm, const Shape& shape, const Conditions& conditions,
                     const Call& call);

}  // namespace plumb
