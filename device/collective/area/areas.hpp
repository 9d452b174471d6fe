#pragma once

#include "device/collective/area/area.hpp"

namespace plumb {

// The areas that a view has earned on this node. Small calls need many small frames and large calls
// few large ones, so there may be an area of each of three sizes. The library's own calls have
// theirs apart from the application's.
class Areas {
 public:
  // Here and below, `team` is the view's members on this node, and `bytes` is what a call would
  // like a slot to hold. Null unless the area for that has been earned.
  static Area* held(Team team, size_t bytes) {
    Areas* areas = team.view().areas().get();
    const Operation::Sequence sequence = team.operation().sequence();
    if (!areas || sequence == Operation::Sequence::none) return nullptr;
    return areas->holding(team, bytes).area.get();
  }
  static bool may_earn(Team team) {
    return team.services().node_memory && team.size() > 1 &&
           team.operation().sequence() != Operation::Sequence::none;
  }
  // Counts a call that has no area, and asks for one when it is time. Every member counts the same
  // calls, and follows the first member's verdict, so all set `area` or all leave it null.
  static Task earn(Team team, size_t bytes, Area*& area);
  static Task find(Team team, size_t bytes, Area*& area) {
    area = held(team, bytes);
    return area ? Task() : earn(team, bytes, area);
  }

  // Made on first use, and shared with duplicates.
  static const ArrivalTree& tree_of(Team team);
  static size_t largest_slot(const Services& services);

  explicit Areas(const Services& services);

 private:
  static constexpr size_t sizes = 3;
  struct Holding {
    std::unique_ptr<Area> area;
    uint64_t refused_at = 0;
  };
  struct Sequence {
    uint64_t calls = 0;
    std::array<Holding, sizes> holdings;
  };

  size_t size_for(size_t bytes) const {
    return bytes <= shapes_[0].slot_bytes ? 0 : bytes <= shapes_[1].slot_bytes ? 1 : 2;
  }
  Sequence& sequence_of(Team team) {
    return sequences_[team.operation().sequence() == Operation::Sequence::internal ? 1 : 0];
  }
  Holding& holding(Team team, size_t bytes) { return sequence_of(team).holdings[size_for(bytes)]; }
  static Task ask(Team team, size_t bytes, Area*& area);

  std::array<AreaShape, sizes> shapes_;
  RankMap members_;
  std::array<Sequence, 2> sequences_;
};

}  // namespace plumb
