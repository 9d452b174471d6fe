#pragma once

#include "device/core/error.hpp"
#include "device/transport/ofi/peers.hpp"

namespace plumb::ofi {

// Room for one frame.
struct Slot : Operation {
  std::byte* data = nullptr;
  Peer* peer = nullptr;  // of a send in flight
};

// A fixed set of frame buffers, in one region if the provider wants one. The last to be given back
// is the first to be taken, so pages that light traffic never needs stay untouched.
class Slots {
 public:
  Slots(Endpoint& endpoint, Operation::Kind kind, size_t count)
      : memory_(std::make_unique_for_overwrite<std::byte[]>(count * stride)), slots_(count) {
    if (endpoint.wants_local_regions()) {
      region_ = endpoint.register_memory(memory_.get(), count * stride, FI_SEND | FI_RECV);
      if (!region_)
        fail(Fault::system,
             "cannot register {} bytes with libfabric provider {}; check `ulimit -l`",
             count * stride, endpoint.provider());
    }
    for (size_t index = 0; index < count; ++index) {
      slots_[index].kind = kind;
      slots_[index].data = memory_.get() + index * stride;
      free_.push_back(&slots_[index]);
    }
  }

  const Region* region() const { return region_.get(); }
  bool all_free() const { return free_.size() == slots_.size(); }
  // The slot that `take` would remove, or null.
  Slot* next() const { return free_.empty() ? nullptr : free_.back(); }
  void take() { free_.pop_back(); }
  void give_back(Slot& slot) { free_.push_back(&slot); }

 private:
  static constexpr size_t stride = (largest_frame + 63) / 64 * 64;

  std::unique_ptr<std::byte[]> memory_;
  std::unique_ptr<Region> region_;
  std::vector<Slot> slots_;
  std::vector<Slot*> free_;
};

}  // namespace plumb::ofi
