#pragma once

#include <algorithm>
#include <atomic>

#include "device/transport/shm/filler.hpp"
#include "device/transport/transport.hpp"

namespace plumb {

// One packet's cache line. Its first word publishes it, so a small message costs one line and no
// atomic read-modify-write. A longer payload lies in the ring's data area. Payloads never overlay
// cells, so old data cannot pass for a stamp.
struct alignas(64) Cell {
  static constexpr size_t inline_bytes = 32;
  // The packet's number in the high 24 bits, and its kind in the low 8.
  std::atomic<uint32_t> stamp;
  uint32_t length;
  ContextId context;
  int32_t source;
  int32_t tag;
  std::byte payload[inline_bytes];
};
static_assert(sizeof(Cell) == 64);

// The start of a ring. The writer reads `consumed` only when it seems to be out of room.
struct RingControl {
  // Cells in the high half and data bytes in the low, both modulo 2^32.
  alignas(128) std::atomic<uint64_t> consumed;
  std::atomic<uint32_t> writer_waits;
  // The reader polls this ring, so the writer need not knock.
  alignas(128) std::atomic<uint32_t> watched;
};

// Sizes of a ring, both powers of two.
struct RingShape {
  uint32_t cells;
  uint32_t data_bytes;

  size_t max_payload() const { return std::min<size_t>(data_bytes / 4, 32 << 10); }
  size_t total_bytes() const { return sizeof(RingControl) + cells * sizeof(Cell) + data_bytes; }
};

// One end's place in a zero-filled ring that has a single writer and a single reader.
class RingEnd {
 public:
  RingEnd(std::byte* memory, RingShape shape)
      : control_(reinterpret_cast<RingControl*>(memory)),
        cells_(reinterpret_cast<Cell*>(control_ + 1)),
        data_(reinterpret_cast<std::byte*>(cells_ + shape.cells)),
        shape_(shape) {}

  RingControl& control() const { return *control_; }
  // Modulo 2^32.
  uint32_t packets_passed() const { return cell_count_; }

 protected:
  Cell& next_cell(uint32_t ahead = 0) const {
    return cells_[(cell_count_ + ahead) & (shape_.cells - 1)];
  }
  uint32_t next_stamp() const { return (cell_count_ + 1) << 8; }
  // Where a payload starts in the stream of data bytes. One never wraps round the end.
  uint32_t start_of(uint32_t length) const {
    const uint32_t to_end = shape_.data_bytes - (byte_count_ & (shape_.data_bytes - 1));
    return byte_count_ + (length > to_end ? to_end : 0);
  }
  static uint32_t end_of(uint32_t start, uint32_t length) {
    return start + (length + 63) / 64 * 64;
  }
  std::byte* data_at(uint32_t start) const { return data_ + (start & (shape_.data_bytes - 1)); }

  RingControl* control_;
  Cell* cells_;
  std::byte* data_;
  RingShape shape_;
  uint32_t cell_count_ = 0;
  uint32_t byte_count_ = 0;
};

class RingWriter : public RingEnd {
 public:
  using RingEnd::RingEnd;

  [[gnu::always_inline]] bool try_write(const Header& header, const Buffer& payload) {
    const uint32_t length = header.length;
    if (length > Cell::inline_bytes) {
      if (!try_fill(payload)) return false;
    } else {
      if (!has_room(1, byte_count_) && !find_room(1, byte_count_)) [[unlikely]]
        return false;
      payload.pack(0, {next_cell().payload, length});
    }
    // The reader is polling the cell, so all stores to it come together, and last.
    Cell& cell = next_cell();
    const Cell& later = next_cell(cells_claimed_ahead);
    const uint32_t stamp = ++cell_count_ << 8 | header.kind;
    cell.length = length;
    cell.context = header.context;
    cell.source = header.source;
    cell.tag = header.tag;
    cell.stamp.store(stamp, std::memory_order_release);
    prefetch_for_writing(&later);
    return true;
  }

  // Whether so many packets, with so many bytes among them, would all be taken now.
  bool has_room_for(size_t packets, size_t bytes) {
    // Each may be padded to a line, and one may have to skip the end of the data area.
    const size_t most = bytes + 64 * packets + shape_.max_payload();
    if (most > shape_.data_bytes) return false;
    const auto end = static_cast<uint32_t>(byte_count_ + most);
    return has_room(packets, end) || find_room(packets, end);
  }

 private:
  // In a burst, cells are then already this core's when their turn comes.
  static constexpr uint32_t cells_claimed_ahead = 16;

  static void prefetch_for_writing(const Cell* cell) {
#if defined(__x86_64__)
    // The builtin gives a plain prefetch unless the whole build asks for a newer processor.
    asm("prefetchw %0" : : "m"(*reinterpret_cast<const char*>(cell)));
#else
    __builtin_prefetch(cell, 1);
#endif
  }
  [[gnu::noinline]] bool try_fill(Buffer payload) {
    const auto length = static_cast<uint32_t>(payload.bytes());
    const uint32_t start = start_of(length);
    const uint32_t end = end_of(start, length);
    if (!has_room(1, end) && !find_room(1, end)) return false;
    filler_.fill(payload, {data_at(start), length});
    byte_count_ = end;
    return true;
  }
  bool has_room(size_t packets, uint32_t end) const {
    return cell_count_ - static_cast<uint32_t>(consumed_ >> 32) + packets <= shape_.cells &&
           end - static_cast<uint32_t>(consumed_) <= shape_.data_bytes;
  }
  [[gnu::noinline]] bool find_room(size_t packets, uint32_t end) {
    // Acquire: the reader's loads of the old contents come before the stores that replace them.
    consumed_ = control_->consumed.load(std::memory_order_acquire);
    if (has_room(packets, end)) return true;
    if (control_->writer_waits.load(std::memory_order_relaxed) == 0)
      control_->writer_waits.store(1, std::memory_order_relaxed);
    return false;
  }

  uint64_t consumed_ = 0;
  Filler filler_;
};

class RingReader : public RingEnd {
 public:
  using RingEnd::RingEnd;

  bool is_ready() const {
    return (next_cell().stamp.load(std::memory_order_acquire) & ~0xffU) == next_stamp();
  }
  // For a reader that has fallen behind: fetches cells that it is likely to find written.
  void prefetch(uint32_t ahead) const { __builtin_prefetch(&next_cell(ahead)); }
  // Once ready.
  Packet front() const {
    const Cell& cell = next_cell();
    const uint32_t length = cell.length;
    return {{cell.stamp.load(std::memory_order_relaxed) & 0xff, length, cell.context, cell.source,
             cell.tag},
            length <= Cell::inline_bytes ? cell.payload : data_at(start_of(length))};
  }
  // Returns whether the writer was waiting for room.
  bool pop() {
    const uint32_t length = next_cell().length;
    if (length > Cell::inline_bytes) byte_count_ = end_of(start_of(length), length);
    control_->consumed.store(uint64_t{++cell_count_} << 32 | byte_count_,
                             std::memory_order_release);
    if (control_->writer_waits.load(std::memory_order_relaxed) == 0) [[likely]]
      return false;
    control_->writer_waits.store(0, std::memory_order_relaxed);
    return true;
  }
};

}  // namespace plumb
