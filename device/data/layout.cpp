#include "device/data/layout.hpp"

#include <algorithm>
#include <cstring>

#include "device/data/pattern_nodes.hpp"

namespace plumb {
namespace {

// Unsigned, so that adding a negative displacement or stride is defined.
using Address = uintptr_t;

enum class Direction { pack, unpack };

// Copies between the runs that it is given and the packed stream.
template <Direction direction>
class Copier {
 public:
  explicit Copier(const std::byte* stream) : stream_(reinterpret_cast<Address>(stream)) {}

  [[gnu::always_inline]] void run(Address at, size_t bytes) {
    if (bytes > 32 || bytes < 4)
      move(at, stream_, bytes);
    else if (bytes >= 16)
      move_ends<16>(at, bytes);
    else if (bytes >= 8)
      move_ends<8>(at, bytes);
    else
      move_ends<4>(at, bytes);
    stream_ += bytes;
  }

  void runs(Address at, size_t bytes, size_t count, Address stride) {
    switch (bytes) {
      case 1: return fixed_runs<1>(at, count, stride);
      case 2: return fixed_runs<2>(at, count, stride);
      case 4: return fixed_runs<4>(at, count, stride);
      case 8: return fixed_runs<8>(at, count, stride);
      case 16: return fixed_runs<16>(at, count, stride);
      default:
        for (; count != 0; --count, at += stride) run(at, bytes);
    }
  }

 private:
  [[gnu::always_inline]] static void move(Address at, Address stream, size_t bytes) {
    if constexpr (direction == Direction::pack)
      std::memcpy(reinterpret_cast<void*>(stream), reinterpret_cast<const void*>(at), bytes);
    else
      std::memcpy(reinterpret_cast<void*>(at), reinterpret_cast<const void*>(stream), bytes);
  }

  // Two moves that may overlap cover any length from `width` to twice that, with no call.
  template <size_t width>
  [[gnu::always_inline]] void move_ends(Address at, size_t bytes) const {
    move(at, stream_, width);
    move(at + bytes - width, stream_ + bytes - width, width);
  }

  template <size_t bytes>
  [[gnu::always_inline]] static void move_two(Address at, Address stride, Address stream) {
    if constexpr (direction == Direction::pack && bytes == 8) {
      // Halves the stores to the stream, whose lines often have to come from another core.
      using TwoWords [[gnu::vector_size(16)]] = uint64_t;
      uint64_t first = 0, second = 0;
      std::memcpy(&first, reinterpret_cast<const void*>(at), bytes);
      std::memcpy(&second, reinterpret_cast<const void*>(at + stride), bytes);
      const TwoWords both = {first, second};
      std::memcpy(reinterpret_cast<void*>(stream), &both, sizeof both);
    } else {
      move(at, stream, bytes);
      move(at + stride, stream + bytes, bytes);
    }
  }

  template <size_t bytes>
  void fixed_runs(Address at, size_t count, Address stride) {
    // A local, since the compiler must assume that each copy may write to a member.
    Address stream = stream_;
    for (; count >= 4; count -= 4, at += 4 * stride, stream += 4 * bytes) {
      move_two<bytes>(at, stride, stream);
      move_two<bytes>(at + 2 * stride, stride, stream + 2 * bytes);
    }
    for (; count != 0; --count, at += stride, stream += bytes) move(at, stream, bytes);
    stream_ = stream;
  }

  Address stream_;
};

// Holds each run back until it knows that the next does not continue it.
class RunJoiner {
 public:
  explicit RunJoiner(RunVisitor& visitor) : visitor_(visitor) {}

  void run(Address at, size_t bytes) {
    if (at != start_ + bytes_) {
      flush();
      start_ = at;
    }
    bytes_ += bytes;
  }
  void runs(Address at, size_t bytes, size_t count, Address stride) {
    if (stride == bytes) return run(at, bytes * count);
    for (; count != 0; --count, at += stride) run(at, bytes);
  }
  void flush() {
    if (bytes_ != 0) visitor_.visit(static_cast<int64_t>(start_), std::exchange(bytes_, 0));
  }

 private:
  RunVisitor& visitor_;
  Address start_ = 0;
  size_t bytes_ = 0;
};

// Hands a sink the runs that hold a part of the packed stream. No part is empty.
template <class Sink>
class Traversal {
 public:
  // A part of the stream of copies of `pattern`, which lie `stride` apart.
  static void repeats(Sink& sink, const Pattern& pattern, Address stride, Address origin,
                      size_t offset, size_t bytes) {
    const size_t size = pattern.size();
    if (offset != 0) {
      origin += offset / size * stride;
      if (const size_t within = offset % size; within != 0) {
        const size_t head = std::min(bytes, size - within);
        part(sink, pattern, origin, within, head);
        origin += stride;
        bytes -= head;
      }
    }
    const size_t count = bytes / size;
    if (count != 0) copies(sink, pattern, origin, count, stride);
    if (const size_t tail = bytes % size; tail != 0)
      part(sink, pattern, origin + count * stride, 0, tail);
  }

 private:
  static void copies(Sink& sink, const Pattern& pattern, Address origin, size_t count,
                     Address stride) {
    const Address at = origin + pattern.displacement();
    if (const RepeatNode* repeat = as_repeat(pattern.node())) {
      for (size_t index = 0; index < count; ++index)
        copies(sink, repeat->child, at + index * stride, repeat->count, repeat->stride);
    } else if (const PartListNode* list = as_list(pattern.node())) {
      for (size_t index = 0; index < count; ++index)
        for (const Pattern& entry : list->parts) whole(sink, entry, at + index * stride);
    } else {
      sink.runs(at, pattern.size(), count, stride);
    }
  }

  [[gnu::always_inline]] static void whole(Sink& sink, const Pattern& pattern, Address origin) {
    if (pattern.node())
      copies(sink, pattern, origin, 1, 0);
    else
      sink.run(origin + pattern.displacement(), pattern.size());
  }

  static void part(Sink& sink, const Pattern& pattern, Address origin, size_t offset,
                   size_t bytes) {
    const Address at = origin + pattern.displacement();
    if (const RepeatNode* repeat = as_repeat(pattern.node()))
      repeats(sink, repeat->child, repeat->stride, at, offset, bytes);
    else if (const PartListNode* list = as_list(pattern.node()))
      part_of_list(sink, *list, at, offset, bytes);
    else
      sink.run(at + offset, bytes);
  }

  static void part_of_list(Sink& sink, const PartListNode& list, Address origin, size_t offset,
                           size_t bytes) {
    size_t index = std::upper_bound(list.ends.begin(), list.ends.end(), offset) - list.ends.begin();
    size_t within = offset - (index == 0 ? 0 : list.ends[index - 1]);
    for (; bytes != 0; ++index, within = 0) {
      const Pattern& entry = list.parts[index];
      const size_t taken = std::min(bytes, entry.size() - within);
      if (taken == entry.size())
        whole(sink, entry, origin);
      else
        part(sink, entry, origin, within, taken);
      bytes -= taken;
    }
  }
};

template <class Sink>
void traverse(const Layout& layout, const void* base, size_t offset, size_t bytes, Sink& sink) {
  if (bytes == 0) return;
  Traversal<Sink>::repeats(sink, layout.pattern(), layout.extent(), reinterpret_cast<Address>(base),
                           offset, bytes);
}

}  // namespace

void Layout::pack(const void* base, size_t offset, std::span<std::byte> into) const {
  Copier<Direction::pack> copier(into.data());
  traverse(*this, base, offset, into.size(), copier);
}

void Layout::unpack(void* base, size_t offset, std::span<const std::byte> from) const {
  Copier<Direction::unpack> copier(from.data());
  traverse(*this, base, offset, from.size(), copier);
}

void Layout::walk(size_t offset, size_t bytes, RunVisitor& visitor) const {
  RunJoiner joiner(visitor);
  traverse(*this, nullptr, offset, bytes, joiner);
  joiner.flush();
}

}  // namespace plumb
