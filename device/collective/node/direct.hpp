#pragma once

#include "device/collective/algorithm/parts.hpp"

namespace plumb {

inline constexpr uint32_t direct_needs = need::one_node | need::cross_process_copy;

// The direct algorithms copy between the ranks' own buffers. Each rank offers every peer a stretch
// to read and a stretch to write; all open, copy, and close.
class DirectAccess {
 public:
  DirectAccess(Team team, const Call& call);

  void offer(int peer, const Buffer& readable, const Buffer& writable);
  // Says that this rank's side of the copies is `buffer`.
  void use(const Buffer& buffer) { usable_ = usable_ && buffer.is_contiguous(); }
  Task open();
  // The same on every rank. If it is false after `open` or after `close`, the ranks must do the
  // whole call with messages: a buffer is not contiguous, sizes differ, or the kernel refused a
  // copy.
  bool works() const { return usable_; }

  // Offsets count from the start of what the peer offered. Nothing is copied outside that.
  void read(int peer, size_t offset, const Buffer& into);
  void write(int peer, size_t offset, const Buffer& data);
  // Reduces `own` with what every peer has at `offset`. `out` may be `own`.
  void reduce(const Reduction* reduction, size_t offset, const Buffer& own, const Buffer& out);

  // Ends when every peer has finished with this rank's memory.
  Task close();
  Pool& pool() const { return team_.pool(); }

 private:
  struct Stretch {
    uint64_t address;
    uint64_t bytes;
    bool holds(size_t offset, size_t length) const {
      return offset <= bytes && length <= bytes - offset;
    }
  };
  struct Offer {
    // Tells an offer from the data of a peer that passed another size and chose another algorithm.
    uint64_t seal;
    Stretch readable;
    Stretch writable;
  };
  // Bits of what a rank tells each peer when it closes.
  enum News : uint8_t { refused = 1, has_copied = 2, overwrites_input = 4, too_long = 8 };

  Team team_;
  uint64_t seal_;
  ScratchArray<Offer> made_;
  ScratchArray<Offer> taken_;
  ScratchArray<uint8_t> news_for_peer_;
  uint8_t news_for_all_;
  bool usable_ = true;
};

}  // namespace plumb
