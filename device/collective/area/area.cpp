#include "device/collective/area/area.hpp"

#include "device/collective/algorithm/parts.hpp"

namespace plumb {

Area::Area(Services& services, const View& view, const RankMap& members, int member,
           const ArrivalTree& tree, AreaShape shape)
    : memory_(*services.node_memory),
      progress_(services.progress),
      view_(view),
      members_(members),
      tree_(tree),
      shape_(shape),
      size_(members.size()),
      own_(member),
      entry_(services.ledger) {}

Area::~Area() {
  if (head_ && head_->holders.fetch_sub(1, std::memory_order_acq_rel) == 1)
    memory_.release(offset_, total_bytes());
}

size_t Area::control_bytes() const {
  return sizeof(Head) + size_ * sizeof(Member) +
         shape_.frames * (sizeof(Frame) + tree_.junctions() * sizeof(Counter));
}

std::optional<uint64_t> Area::create() {
  const std::optional<uint64_t> offset = memory_.claim(total_bytes());
  if (!offset) return std::nullopt;
  std::memset(memory_.at(*offset), 0, control_bytes());
  reinterpret_cast<Head*>(memory_.at(*offset))->holders.store(static_cast<uint32_t>(size_));
  return offset;
}

void Area::attach(uint64_t offset) {
  offset_ = offset;
  head_ = reinterpret_cast<Head*>(memory_.at(offset));
  frames_ = reinterpret_cast<Frame*>(&member(size_));
  counters_ = reinterpret_cast<Counter*>(frames_ + shape_.frames);
  data_ = memory_.at(offset) + control_bytes();
}

// One that has had to ask every member leaves the answer for the others.
Task Area::await_vacancy() {
  note(&head_->ended_by_all, sizeof(uint64_t), false);
  ended_by_all_ = std::max(ended_by_all_, head_->ended_by_all.load(std::memory_order_acquire));
  if (ended_by_all_ + shape_.frames >= step_) co_return;
  uint64_t least = step_ - 1;
  for (size_t index = 0; index < size_; ++index) {
    Member& other = member(index);
    co_await Awaiter(*this, other.ended, step_ - shape_.frames, other.wants_waking);
    least = std::min(least, other.ended.load(std::memory_order_acquire));
  }
  ended_by_all_ = least;
  note(&head_->ended_by_all, sizeof(uint64_t), true);
  head_->ended_by_all.store(least, std::memory_order_release);
}

void Area::end_step() {
  Member& own = member(own_);
  note(&own.ended, sizeof own.ended, true);
  own.ended.store(step_++, std::memory_order_release);
  if (own.wants_waking.load(std::memory_order_relaxed) != 0) [[unlikely]]
    wake(own.wants_waking);
}

void Area::wake(std::atomic<uint32_t>& wants_waking) {
  if (wants_waking.exchange(0) == 0) return;
  for (size_t distance = 1; distance < size_; ++distance)
    memory_.wake(view_.members()[members_[static_cast<int>((own_ + distance) % size_)]]);
}

void Area::write(const Buffer& from, const Buffer& place) const {
  const size_t bytes = std::min(from.bytes(), place.bytes());
  note(place.data(), bytes, true);
  payload_writer_.fill(from, {place.data(), bytes});
}

void Area::read(const Buffer& place, const Buffer& into) const {
  const size_t bytes = std::min(into.bytes(), place.bytes());
  note(place.data(), bytes, false);
  into.unpack(0, {place.data(), bytes});
}

void Area::combine(const Reduction& reduction, const Buffer& left, const Buffer& right,
                   const Buffer& out) const {
  note(left.data(), left.bytes(), false);
  note(right.data(), right.bytes(), false);
  note(out.data(), out.bytes(), true);
  plumb::combine(&reduction, left, right, out);
}

void Area::reduce_slots(const Reduction& reduction, ArrivalTree::Part part, size_t bytes,
                        size_t offset, size_t stretch) const {
  const auto of = [&](int member) { return slot(member, bytes).slice(offset, stretch); };
  tree_.fold(part, [&](int left, int right, bool is_last) {
    combine(reduction, of(left), of(right),
            is_last ? common(bytes).slice(offset, stretch) : of(left));
  });
}

// A subtree's result lies in the slot of its first member, but this member's own is `own`.
void Area::fold(const Reduction& reduction, const ArrivalTree::Junction& junction,
                const Buffer& own, const Buffer& out) const {
  const auto operand = [&](int index) {
    return index == junction.own ? own : slot(junction.subtrees[index], own.bytes());
  };
  const Buffer running = slot(junction.subtrees[0], own.bytes());
  for (int index = 1; index < junction.arity; ++index)
    combine(reduction, index == 1 ? operand(0) : running, operand(index),
            index + 1 == junction.arity ? out : running);
}

void Area::arrive(uint32_t mark, uint64_t size, const Reduction* reduction, Buffer operand) {
  const uint64_t arrival = size << 8 | 1;
  const size_t bytes = operand.bytes();
  for (const ArrivalTree::Junction& junction : tree_.path()) {
    std::atomic<uint64_t>& counter = counters_[turn() * tree_.junctions() + junction.number].value;
    const auto others = static_cast<uint64_t>(junction.arity - 1);
    // The last to come need not copy a long operand.
    constexpr size_t long_operand = 1024;
    uint64_t before = bytes >= long_operand ? counter.load(std::memory_order_acquire) : 0;
    if ((before & 0xff) != others) {
      const Buffer place = slot(junction.subtrees[junction.own], bytes);
      if (bytes != 0 && operand.data() != place.data()) write(operand, place);
      before = counter.fetch_add(arrival, std::memory_order_acq_rel);
    }
    note(&counter, sizeof counter, false);
    note(&counter, sizeof counter, true);
    if ((before & 0xff) != others) return;
    counter.store(0, std::memory_order_relaxed);
    if (before != others * arrival) frame().mismatch_at.store(step_, std::memory_order_relaxed);
    if (bytes == 0) continue;
    const Buffer out =
        &junction == &tree_.path().back() ? common(bytes) : slot(junction.subtrees[0], bytes);
    fold(*reduction, junction, operand, out);
    operand = out;
  }
  publish(mark);
}

void Area::publish(uint32_t mark, bool wakes) {
  note(&frame(), sizeof(uint64_t), true);
  frame().stamp.store(step_ << 32 | mark, std::memory_order_release);
  if (wakes && head_->wants_waking.load(std::memory_order_relaxed) != 0) [[unlikely]]
    wake(head_->wants_waking);
}

}  // namespace plumb
