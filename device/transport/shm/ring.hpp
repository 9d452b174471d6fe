#pragma once

#include <algorithm>
#include <atomic>

#include "device/platform/processor.hpp"
#include "device/platform/shared_mapping.hpp"
#include "device/transport/shm/payload_writer.hpp"
#include "device/transport/transport.hpp"

namespace plumb {

// One packet's cache line. Its first word publishes it, so a small message costs one line and no
// atomic read-modify-write. A longer payload lies in the ring's data area. Payloads never overlay
// cells, so old data cannot pass for a stamp.
struct alignas(64) Cell {
  static constexpr size_t inline_bytes = 32;
  // The packet's number in the high 24 bits, and its kind in the low 8.
  std::atomic<uint32_t> stamp;
  uint16_t length;
  // Where in its first line a payload in the data area starts.
  uint16_t skew;
  ContextId context;
  int32_t source;
  int32_t tag;
  std::byte payload[inline_bytes];

  uint32_t kind() const { return stamp.load(std::memory_order_relaxed) & 0xff; }
};
static_assert(sizeof(Cell) == 64);

// The start of a ring. The writer reads `consumed` only when it seems to be out of room.
struct RingControl {
  // The reader's position, and its count of data bytes.
  alignas(128) std::atomic<uint32_t> consumed;
  std::atomic<uint32_t> consumed_bytes;
  std::atomic<uint32_t> writer_waits;
};

// Sizes of a ring, both powers of two.
struct RingShape {
  uint32_t cells = 0;
  uint32_t data_bytes = 0;

  size_t max_payload() const { return std::min<size_t>(data_bytes / 4, 32 << 10); }
  size_t total_bytes() const { return sizeof(RingControl) + cells * sizeof(Cell) + data_bytes; }
};

// One end's place in a zero-filled ring that has a single writer and a single reader.
class RingEnd {
 public:
  // Not open: nothing can be written to it, and it must not be read.
  RingEnd() = default;
  RingEnd(std::byte* memory, RingShape shape)
      : control_(reinterpret_cast<RingControl*>(memory)),
        cells_(memory + sizeof(RingControl)),
        data_(cells_ + shape.cells * sizeof(Cell)),
        shape_(shape),
        cell_mask_((shape.cells - 1) * sizeof(Cell)) {}

  bool is_open() const { return control_ != nullptr; }
  const RingShape& shape() const { return shape_; }
  // Changes with each packet that passes.
  uint32_t position() const { return position_; }

 protected:
  // Positions count packets in the high 24 bits, as stamps do. A packet's stamp is the position
  // after it, so that none in the first lap is 0.
  static constexpr uint32_t step = 1 << 8;
  Cell& cell_at(uint32_t position) const {
    return *reinterpret_cast<Cell*>(cells_ + (position / (step / sizeof(Cell)) & cell_mask_));
  }
  // Where a payload starts in the stream of data bytes. One never wraps round the end.
  uint32_t start_of(uint32_t length) const {
    const uint32_t to_end = shape_.data_bytes - (byte_count_ & (shape_.data_bytes - 1));
    return byte_count_ + (length > to_end ? to_end : 0);
  }
  static uint32_t end_of(uint32_t start, uint32_t length) {
    return start + (length + 63) / 64 * 64;
  }
  std::byte* data_at(uint32_t start) const { return data_ + (start & (shape_.data_bytes - 1)); }

  RingControl* control_ = nullptr;
  std::byte* cells_ = nullptr;
  std::byte* data_ = nullptr;
  RingShape shape_;
  uint32_t cell_mask_ = 0;
  uint32_t position_ = 0;
  uint32_t byte_count_ = 0;
};

class RingWriter : public RingEnd {
 public:
  using RingEnd::RingEnd;

  [[gnu::always_inline]] bool try_write(const Header& header, const Buffer& payload) {
    const uint32_t length = header.length;
    if (position_ == end_position_ && !find_room(1, byte_count_)) [[unlikely]]
      return false;
    Cell& cell = cell_at(position_);
    const uint32_t skew = length <= Cell::inline_bytes ? 0 : PayloadWriter::skew_of(payload);
    if (length <= Cell::inline_bytes)
      payload.pack(0, {cell.payload, length});
    else if (!try_fill(payload, skew))
      return false;
    // The reader is polling the cell, so all stores to it come together, and last.
    const uint32_t position = position_ += step;
    const Cell& later = cell_at(position + cells_claimed_ahead * step);
    cell.length = static_cast<uint16_t>(length);
    cell.skew = static_cast<uint16_t>(skew);
    cell.context = header.context;
    cell.source = header.source;
    cell.tag = header.tag;
    cell.stamp.store(position | header.kind, std::memory_order_release);
    prefetch_for_writing(&later);
    return true;
  }

  // Whether so many packets, with so many bytes among them, would all be taken now.
  bool has_room_for(size_t packets, size_t bytes) {
    // Each may be padded at both ends, and one may have to skip the end of the data area.
    const size_t most = bytes == 0 ? 0 : bytes + 128 * packets + shape_.max_payload();
    if (most > shape_.data_bytes) return false;
    const auto end = static_cast<uint32_t>(byte_count_ + most);
    return has_room(packets, end) || find_room(packets, end);
  }

 private:
  // In a burst, cells are then already this core's when their turn comes.
  static constexpr uint32_t cells_claimed_ahead = 16;
  // The same for short payloads; the processor sees long ones coming.
  static constexpr uint32_t bytes_claimed_ahead = 2048;

  [[gnu::noinline]] bool try_fill(Buffer payload, uint32_t skew) {
    const auto length = static_cast<uint32_t>(payload.bytes());
    const uint32_t start = start_of(skew + length);
    const uint32_t end = end_of(start, skew + length);
    if (!has_room(1, end) && !find_room(1, end)) return false;
    // Page faults one by one would take as long as hundreds of messages, and mislead the choosers.
    if (length >= PayloadWriter::least_bulk && !std::exchange(is_resident_, true))
      make_resident({data_, shape_.data_bytes});
    payload_writer_.fill(payload, {data_at(start) + skew, length});
    byte_count_ = end;
    for (uint32_t line = start; length < PayloadWriter::least_bulk && line != end; line += 64)
      prefetch_for_writing(data_at(line + bytes_claimed_ahead));
    return true;
  }
  bool has_room(size_t packets, uint32_t end) const {
    return (end_position_ - position_) / step >= packets &&
           end - consumed_bytes_ <= shape_.data_bytes;
  }
  [[gnu::noinline]] bool find_room(size_t packets, uint32_t end) {
    if (!is_open()) return false;
    // Acquire: the reader's loads of the old contents come before the stores that replace them.
    end_position_ = control_->consumed.load(std::memory_order_acquire) + shape_.cells * step;
    consumed_bytes_ = control_->consumed_bytes.load(std::memory_order_acquire);
    if (has_room(packets, end)) return true;
    if (control_->writer_waits.load(std::memory_order_relaxed) == 0)
      control_->writer_waits.store(1, std::memory_order_relaxed);
    return false;
  }

  // As last seen.
  uint32_t end_position_ = shape_.cells * step;
  uint32_t consumed_bytes_ = 0;
  bool is_resident_ = false;
  PayloadWriter payload_writer_;
};

class RingReader : public RingEnd {
 public:
  using RingEnd::RingEnd;

  // The next packet's cell if it is there, else null. It looks up to `attempts` times.
  const Cell* next(int attempts = 1) const {
    const Cell& cell = cell_at(position_);
    const uint32_t expected = position_ + step;
    for (;;) {
      for (uint32_t offset = 0; offset < bytes_expected_; offset += 64)
        __builtin_prefetch(data_at(byte_count_ + offset));
      if ((cell.stamp.load(std::memory_order_acquire) ^ expected) < step) return &cell;
      if (--attempts <= 0) return nullptr;
      relax_processor();
    }
  }

  const std::byte* payload_in(const Cell& cell) const {
    return cell.length <= Cell::inline_bytes
               ? cell.payload
               : data_at(start_of(cell.skew + cell.length)) + cell.skew;
  }
  Packet packet_in(const Cell& cell) const {
    return {{cell.kind(), cell.length, cell.context, cell.source, cell.tag}, payload_in(cell)};
  }
  // Gives back the next packet, whose payload had this length. Returns whether the writer was
  // waiting for room.
  bool pop(uint32_t length) {
    bytes_expected_ = 0;
    if (length > Cell::inline_bytes) {
      if (length <= most_expected) bytes_expected_ = length;
      length += cell_at(position_).skew;
      byte_count_ = end_of(start_of(length), length);
      control_->consumed_bytes.store(byte_count_, std::memory_order_release);
    }
    control_->consumed.store(position_ += step, std::memory_order_release);
    if (control_->writer_waits.load(std::memory_order_relaxed) == 0) [[likely]]
      return false;
    control_->writer_waits.store(0, std::memory_order_relaxed);
    return true;
  }
  // Makes the ring as new, once its writer has left it.
  void wipe() const {
    std::memset(static_cast<void*>(control_), 0, data_ - cells_ + sizeof(RingControl));
  }

 private:
  // After a short payload another is likely, and its lines are fetched together with its cell
  // instead of after it. With more lines, that hinders the writer more than it helps.
  static constexpr uint32_t most_expected = 256;
  uint32_t bytes_expected_ = 0;
};

}  // namespace plumb
