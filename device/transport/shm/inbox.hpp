#pragma once

#include "device/transport/shm/arena.hpp"

namespace plumb {

// A rank's inbox is a stack of slots that all its senders share. A sender claims a free slot, fills
// it, and pushes it with one compare-and-swap; the receiver takes the whole stack, and turns it
// round. Nobody sees a slot that is half filled, so a sender that stops there holds up no other.
// tests/model/inbox.pml checks this.
class InboxWriter {
 public:
  InboxWriter(const Arena& arena, size_t receiver)
      : mailbox_(arena.mailbox(receiver)),
        doorbell_(arena.principal_mailbox(receiver).doorbell),
        slots_(arena.slots(receiver)),
        count_(arena.slots_per_rank()) {}

  // Null if all are in use.
  Slot* claim() const {
    const size_t index = Occupancy(mailbox_.used_slots).claim(0, count_, 1);
    return index == Occupancy::none ? nullptr : slots_ + index;
  }
  void give_back(const Slot& slot) const {
    Occupancy(mailbox_.used_slots).release(&slot - slots_, 1);
  }
  void post(Slot& slot) const {
    const auto number = static_cast<uint32_t>(&slot - slots_ + 1);
    uint32_t latest = mailbox_.latest.load(std::memory_order_relaxed);
    do slot.earlier = latest;
    while (!mailbox_.latest.compare_exchange_weak(latest, number));
    doorbell_.ring<std::memory_order_seq_cst>();
  }

 private:
  Mailbox& mailbox_;
  Doorbell& doorbell_;
  Slot* slots_;
  size_t count_;
};

class InboxReader {
 public:
  InboxReader(const Arena& arena, size_t rank)
      : mailbox_(arena.mailbox(rank)), slots_(arena.slots(rank)) {}

  bool has_packets() const {
    return oldest_ != 0 || mailbox_.latest.load(std::memory_order_relaxed) != 0;
  }
  // Takes in what has been posted, unless some that was taken in before is left.
  void collect() {
    if (oldest_ != 0) return;
    for (uint32_t next = mailbox_.latest.exchange(0, std::memory_order_acquire); next != 0;)
      next = std::exchange(slots_[next - 1].earlier, std::exchange(oldest_, next));
  }
  // The oldest of those taken in, or null.
  const Slot* front() const { return oldest_ == 0 ? nullptr : &slots_[oldest_ - 1]; }
  void pop() {
    const uint32_t index = std::exchange(oldest_, front()->earlier) - 1;
    popped_[index / 64] |= uint64_t{1} << index % 64;
  }
  // Frees the slots that were popped, with one atomic operation for many.
  void free_slots() {
    for (size_t word = 0; word < std::size(popped_); ++word)
      if (popped_[word] != 0) mailbox_.used_slots[word].fetch_and(~std::exchange(popped_[word], 0));
  }

 private:
  Mailbox& mailbox_;
  Slot* slots_;
  // Counting from 1. From here on, each slot's `earlier` names the one after it.
  uint32_t oldest_ = 0;
  uint64_t popped_[Occupancy::words_for(Mailbox::most_slots)] = {};
};

}  // namespace plumb
