#pragma once

#include <algorithm>
#include <cstring>

#include "device/data/bulk_copy.hpp"
#include "device/data/layout.hpp"

// This folder describes data in memory, and packs, copies and reduces it. Buffer is what the other
// layers pass around.
namespace plumb {

// Address arithmetic that is defined for a null base, which absolute layouts have.
inline std::byte* displace(const void* base, int64_t bytes) {
  return reinterpret_cast<std::byte*>(reinterpret_cast<uintptr_t>(base) + bytes);
}

// Data in memory: plain bytes, or elements of a layout. It owns neither. Elements that happen to
// be contiguous become plain bytes here, so that the rest of the device asks only once.
class Buffer {
 public:
  Buffer() = default;
  Buffer(const void* data, size_t bytes) : base_(displace(data, 0)), bytes_(bytes) {}
  Buffer(const void* base, size_t count, const Layout& layout)
      : base_(displace(base, 0)), bytes_(count * layout.size()) {
    if (bytes_ == 0) return;
    if (layout.is_one_run() &&
        (count == 1 || layout.extent() == static_cast<int64_t>(layout.size())))
      base_ = displace(base, layout.true_lower_bound());
    else
      layout_ = &layout;
  }
  template <class T>
  static Buffer of(const T& value) {
    return {&value, sizeof value};
  }

  size_t bytes() const { return bytes_; }
  bool is_contiguous() const { return layout_ == nullptr; }
  // The first byte; only for a contiguous buffer.
  std::byte* data() const { return base_; }

  // The same data, if no more than `bytes` of it are of any use.
  Buffer cut_to(size_t bytes) const {
    Buffer part = *this;
    part.bytes_ = std::min(bytes, bytes_);
    return part;
  }
  // A part of the packed stream. It need not fall on element boundaries.
  Buffer slice(size_t offset, size_t bytes) const {
    Buffer part = *this;
    part.bytes_ = bytes;
    if (layout_) {
      part.start_ += offset;
    } else {
      part.base_ = displace(base_, static_cast<int64_t>(offset));
      part.start_ = std::max(bytes_, start_);
    }
    return part;
  }

  // Visits its runs, as displacements from `data()`.
  void walk(RunVisitor& visitor) const {
    layout_ ? layout_->walk(start_, bytes_, visitor) : visitor.visit(0, bytes_);
  }

  void pack(size_t offset, std::span<std::byte> into) const {
    if (layout_) return layout_->pack(base_, start_ + offset, into);
    move_bytes(into.data(), displace(base_, static_cast<int64_t>(offset)), into.size(), false);
  }
  void unpack(size_t offset, std::span<const std::byte> from) const {
    if (layout_) return layout_->unpack(base_, start_ + offset, from);
    move_bytes(displace(base_, static_cast<int64_t>(offset)), from.data(), from.size(),
               std::max(start_, from.size()) >= cache_filling_bytes);
  }
  // From the start, and drops what there is no room for.
  [[gnu::always_inline]] void unpack_what_fits(const std::byte* from, size_t bytes) const {
    unpack(0, {from, std::min(bytes, bytes_)});
  }

 private:
  // With its source and a peer's two, a buffer of this size fills a last-level cache.
  static constexpr size_t cache_filling_bytes = 8 << 20;

  // Most small messages are a few words, for which a call costs more than the copy.
  [[gnu::always_inline]] static void move_bytes(std::byte* to, const std::byte* from, size_t bytes,
                                                bool skips_cache) {
    if (bytes >= 8 && bytes <= 16) {
      std::memcpy(to, from, 8);
      std::memcpy(to + bytes - 8, from + bytes - 8, 8);
    } else if (bytes > 16 && bytes <= 32) {
      std::memcpy(to, from, 16);
      std::memcpy(to + bytes - 16, from + bytes - 16, 16);
    } else if (bytes == 4) {
      std::memcpy(to, from, 4);
    } else if (bytes >= least_bulk_copy) {
      bulk_copy(to, from, bytes, skips_cache);
    } else if (bytes != 0) {
      std::memcpy(to, from, bytes);
    }
  }

  std::byte* base_ = nullptr;
  size_t bytes_ = 0;
  const Layout* layout_ = nullptr;
  // With a layout, the offset in its packed stream. Without, the size of what this is a slice of.
  size_t start_ = 0;
};

// Whether two contiguous buffers have a byte in common.
inline bool overlap(const Buffer& one, const Buffer& other) {
  const auto start = reinterpret_cast<uintptr_t>(one.data());
  const auto other_start = reinterpret_cast<uintptr_t>(other.data());
  return start < other_start + other.bytes() && other_start < start + one.bytes() &&
         one.bytes() != 0 && other.bytes() != 0;
}

void copy_through_layouts(Buffer from, Buffer to);

// Copies as many bytes as both buffers hold, with bounded temporary memory.
inline void copy(const Buffer& from, const Buffer& to) {
  if (!from.is_contiguous() || !to.is_contiguous()) return copy_through_layouts(from, to);
  if (to.data() != from.data()) to.unpack_what_fits(from.data(), from.bytes());
}

}  // namespace plumb
