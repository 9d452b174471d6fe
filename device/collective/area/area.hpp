#pragma once

#include "device/collective/area/arrival_tree.hpp"
#include "device/collective/team.hpp"
#include "device/data/reduction.hpp"
#include "device/transport/node_memory.hpp"

// This folder holds the collectives that go through a node area: shared memory that belongs to the
// members of one geometry on one node, in which data is written once for all of its readers.
namespace plumb {

struct AreaShape {
  // For each member in each frame.
  size_t slot_bytes;
  // A power of two. A member may be this many steps ahead of the slowest.
  size_t frames;
};

// One member's hold on an area. All members take the same steps in the same order, and each step
// uses the next of a ring of frames. A frame has a slot for each member, a common cell, and a stamp
// that says how much of the step has been published. A member that writes to a frame first waits
// until all have ended the step that last used it. tests/model/area.pml checks this, and the life.
class Area {
 public:
  // `members` and `tree` must outlive it.
  Area(Services& services, const View& view, const RankMap& members, int member,
       const ArrivalTree& tree, AreaShape shape);
  // The last member to leave gives the memory back.
  ~Area();

  // By one member, for all: where the area is, or nothing if the budget has no room. It counts as
  // held by every member from now on, since a quick one may leave before a slow one has come.
  std::optional<uint64_t> create();
  void attach(uint64_t offset);

  const ArrivalTree& tree() const { return tree_; }
  size_t slot_bytes() const { return shape_.slot_bytes; }
  size_t frame_bytes() const { return (size_ + 1) * shape_.slot_bytes; }

  // Ends when this step's frame may be written.
  Task vacancy() { return ended_by_all_ + shape_.frames >= step_ ? Task() : await_vacancy(); }
  void end_step();

  // Places in this step's frame. Members must agree on `bytes`, by which the slots are spaced.
  Buffer slot(int member, size_t bytes) const {
    return {data() + shape_.slot_bytes + member * spacing_for(bytes), bytes};
  }
  // Up to `frame_bytes`; past `slot_bytes` it covers the slots. A few share the stamp's line.
  Buffer common(size_t bytes) const {
    return {bytes <= sizeof frame().payload ? frame().payload : data(), bytes};
  }
  // Each copies as much as both sides hold.
  void write(const Buffer& from, const Buffer& place) const;
  void read(const Buffer& place, const Buffer& into) const;
  // Reduces the `stretch` bytes at `offset` of slots of `bytes`, for a part of the tree. The result
  // of the whole tree goes to `common`.
  void reduce_slots(const Reduction& reduction, ArrivalTree::Part part, size_t bytes, size_t offset,
                    size_t stretch) const;

  // Counts this member in, and returns at once. The last to come to a junction goes on to the next,
  // and the last of all publishes `mark`: nobody waits to pass something on. With a reduction,
  // `operand` is reduced with the others' on the way, always in the same order, into `common`.
  void arrive(uint32_t mark, uint64_t size, const Reduction* reduction = nullptr,
              Buffer operand = {});
  // Marks rise within a step, from 1.
  void publish(uint32_t mark, bool wakes = true);
  class Awaiter;
  Awaiter published(uint32_t mark);
  // The same for a mark that `arrive` publishes.
  Awaiter all_arrived(uint32_t mark);
  // After `published`. This one says how far the step has got.
  uint32_t mark() const {
    return static_cast<uint32_t>(frame().stamp.load(std::memory_order_acquire));
  }
  // The members arrived with different sizes.
  bool has_mismatch() const { return frame().mismatch_at.load(std::memory_order_relaxed) == step_; }
  // What was said before publishing or arriving.
  void set_total(uint64_t bytes) { frame().total = bytes; }
  uint64_t total() const { return frame().total; }
  void ask_for_more() { frame().more_at.store(step_, std::memory_order_relaxed); }
  bool has_more() const { return frame().more_at.load(std::memory_order_relaxed) == step_; }

 private:
  struct alignas(128) Head {
    std::atomic<uint32_t> holders;
    // Some member sleeps until a stamp moves.
    std::atomic<uint32_t> wants_waking;
    // A step that all members are known to have ended; it may lag.
    alignas(128) std::atomic<uint64_t> ended_by_all;
  };
  struct alignas(128) Member {
    std::atomic<uint64_t> ended;
    // Some member sleeps until this one ends a step.
    std::atomic<uint32_t> wants_waking;
  };
  struct alignas(128) Frame {
    // The step in the high half, and the mark in the low.
    std::atomic<uint64_t> stamp;
    uint64_t total;
    std::atomic<uint64_t> mismatch_at;
    std::atomic<uint64_t> more_at;
    std::byte payload[32];
  };
  // Arrivals in the low byte, and above it the sum of their sizes.
  struct alignas(64) Counter {
    std::atomic<uint64_t> value;
  };

  // Whole lines, and not whole pages, which would put every slot in the same sets of a cache.
  static size_t spacing_for(size_t bytes) {
    const size_t lines = (bytes + 63) / 64;
    return 64 * (lines + (lines % 64 == 0 ? 1 : 0));
  }
  size_t frame_spacing() const {
    return shape_.slot_bytes + size_ * spacing_for(shape_.slot_bytes);
  }
  size_t control_bytes() const;
  size_t total_bytes() const { return control_bytes() + shape_.frames * frame_spacing(); }
  size_t turn() const { return step_ & (shape_.frames - 1); }
  Member& member(size_t index) const { return reinterpret_cast<Member*>(head_ + 1)[index]; }
  Frame& frame() const { return frames_[turn()]; }
  std::byte* data() const { return data_ + turn() * frame_spacing(); }

  Task await_vacancy();
  void fold(const Reduction& reduction, const ArrivalTree::Junction& junction, const Buffer& own,
            const Buffer& out) const;
  void combine(const Reduction& reduction, const Buffer& left, const Buffer& right,
               const Buffer& out) const;
  void wake(std::atomic<uint32_t>& wants_waking);
  void note(const void* data, size_t bytes, bool is_write) const {
    if (memory_.observer) [[unlikely]]
      memory_.observer->accessed(data, bytes, is_write);
  }

  NodeMemory& memory_;
  Progress& progress_;
  const View& view_;
  const RankMap& members_;
  const ArrivalTree& tree_;
  AreaShape shape_;
  size_t size_;
  size_t own_;
  uint64_t offset_ = 0;
  Head* head_ = nullptr;
  Frame* frames_ = nullptr;
  Counter* counters_ = nullptr;
  std::byte* data_ = nullptr;
  uint64_t step_ = 1;
  uint64_t ended_by_all_ = 0;
  mutable PayloadWriter payload_writer_;
  LedgerEntry<Resource::node_area> entry_;
};

class Area::Awaiter : public Watch {
 public:
  Awaiter(const Area& area, const std::atomic<uint64_t>& counter, uint64_t target,
          std::atomic<uint32_t>& wants_waking)
      : Watch(area.progress_.watches(), counter, target, wants_waking),
        area_(area),
        counter_(counter) {}
  bool await_ready() const { return has_arrived() || area_.progress_.see_soon(*this); }
  void await_resume() const { area_.note(&counter_, sizeof counter_, false); }

 private:
  const Area& area_;
  const std::atomic<uint64_t>& counter_;
};

inline Area::Awaiter Area::published(uint32_t mark) {
  return {*this, frame().stamp, step_ << 32 | mark, head_->wants_waking};
}

// All will have ended the step before, which spares this member from asking them.
inline Area::Awaiter Area::all_arrived(uint32_t mark) {
  ended_by_all_ = step_ - 1;
  return published(mark);
}

}  // namespace plumb
