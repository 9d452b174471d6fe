#pragma once

#include "device/collective/algorithm/parts.hpp"
#include "device/collective/area/areas.hpp"

// What the area algorithms share with each other, and with the node step of two-level ones.
namespace plumb {

inline constexpr uint32_t area_needs = need::one_node | need::node_area;

// A collective's work, given its area.
using AreaBody = Task (*)(Team team, Area& area, const Call& call);

// What the rules would choose if there were no areas.
Task run_without_area(Team team, const Call& call);
Task earn_and_run(Team team, const Call& call, size_t slot_bytes, AreaBody body);

// Runs `body` in the area for that size of slot, or else the call with messages.
inline Task run_in_area(Team team, const Call& call, size_t slot_bytes, AreaBody body) {
  Area* area = Areas::held(team, slot_bytes);
  return area ? body(team, *area, call) : earn_and_run(team, call, slot_bytes, body);
}

// A barrier, or any reduction but a scan, whose elements fit a slot. A reduce without a reduction
// is half a barrier: only the root waits.
Task combine_in_tree(Team team, Area& area, const Call& call);
// A reduction that has no area yet, or was refused one, bracketed as it would be in one: its result
// must not change from call to call. The second leaves the result in `out`, on the tree's top.
Task combine_by_messages(Team team, const Call& call);
Task reduce_up_tree(Team team, const Reduction* reduction, Buffer in, Buffer out);
// A broadcast or scatter. It finds its own areas, by the root's size; `done` tells if there were
// any.
Task distribute(Team team, const Call& call, bool& done);
// A gather, or an allgather of either kind.
Task collect(Team team, Area& area, const Call& call);

// The part of `stream` that lies in `place`, where the two start at these offsets of one sequence.
struct Overlap {
  Overlap(const Buffer& stream, size_t stream_start, const Buffer& place, size_t place_start)
      : outside(clip(stream, std::max(stream_start, place_start) - stream_start, SIZE_MAX)),
        inside(clip(place, std::max(stream_start, place_start) - place_start, SIZE_MAX)) {}
  Buffer outside;
  Buffer inside;
};
inline void write_overlap(const Area& area, const Overlap& part) {
  area.write(part.outside, part.inside);
}
inline void read_overlap(const Area& area, const Overlap& part) {
  area.read(part.inside, part.outside);
}

// A reduction in chunks of a slot, as one member sees it.
class ReducedVector {
 public:
  ReducedVector(Team team, const Area& area, const Call& call);

  size_t chunk_bytes() const { return chunk_bytes_; }
  size_t bytes_at(size_t offset) const { return std::min(chunk_bytes_, call_.bytes - offset); }
  // Contiguous: where the input lies, or else gathered into this member's slot.
  Buffer input_at(size_t offset) const;
  bool wants_result() const { return wants_result_; }
  // Copies this member's part out of the common cell.
  void take_result(size_t offset) const;

 private:
  Team team_;
  const Area& area_;
  const Call& call_;
  size_t chunk_bytes_;
  bool wants_result_;
  size_t result_start_ = 0;
};

// For a reduction: in the area, unless an element is longer than any slot.
template <AreaBody body>
Task reduce_in_area(Team team, const Call& call, int /*radix*/) {
  if (call.reduction->element_bytes > Areas::largest_slot(team.services())) [[unlikely]]
    return run_without_area(team, call);
  return run_in_area(team, call, call.bytes, body);
}

// The cost model of a geometry that has its area.
inline int64_t no_messages(const Problem&) { return 0; }

}  // namespace plumb
