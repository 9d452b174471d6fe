#pragma once

#include "device/data/buffer.hpp"

namespace plumb::mpi {

// Bytes of a view's stream, which is the data that the view makes visible, in order.
struct Stretch {
  size_t offset = 0;
  size_t bytes = 0;
  size_t end() const { return offset + bytes; }
};

// Bytes of a file.
struct FileRange {
  int64_t start = 0;
  int64_t end = 0;
  size_t bytes() const { return end - start; }
};

// A filetype laid over a file again and again: it takes offsets in the stream to positions in the
// file, and back. Stretches given to it are not empty, and have passed `check`.
class Tiling {
 public:
  Tiling(int64_t displacement, Ref<const Layout> tile)
      : displacement_(displacement), tile_(std::move(tile)) {}

  int64_t displacement() const { return displacement_; }
  const Layout& tile() const { return *tile_; }

  // Raises if the view has no such bytes, or if their positions overflow.
  void check(Stretch stretch) const;
  int64_t position_of(size_t offset) const;
  // Holds the whole stretch, and is tight if that ascends.
  FileRange range_of(Stretch stretch) const;
  bool is_ascending(Stretch stretch) const;
  // Of an ascending stretch, the first offset that lies at or after `position`, or else its end.
  size_t offset_at(int64_t position, Stretch stretch) const;
  // The first offset that lies at or after `position`, in the whole stream.
  size_t offset_at(int64_t position) const;
  // The mean length of a run in the file.
  size_t run_bytes() const;

  // The stretch's place in `image`, a copy of the file from position `start` on.
  Buffer within(std::byte* image, int64_t start, Stretch stretch) const;

  // Calls `visit(position, bytes)` for each run.
  template <class Visit>
  void for_each_run(Stretch stretch, Visit visit) const {
    struct Visitor final : RunVisitor {
      Visitor(int64_t displacement, Visit& function) : origin(displacement), call(function) {}
      void visit(int64_t position, size_t bytes) override { call(origin + position, bytes); }
      int64_t origin;
      Visit& call;
    } visitor(displacement_, visit);
    tile_->walk(stretch.offset, stretch.bytes, visitor);
  }

 private:
  int64_t displacement_;
  Ref<const Layout> tile_;
};

}  // namespace plumb::mpi
