#include <algorithm>

#include "src/mpi/file/access.hpp"

namespace plumb::mpi {
namespace {

constexpr size_t staging_bytes = 1 << 20;
static_assert(staging_bytes >= Representation::max_scalar_bytes);
// Reading this many bytes costs about as much as one more system call.
constexpr size_t bytes_worth_a_call = 8192;
// What is read with its gaps stays in the processor's cache until the runs are taken from it.
constexpr size_t image_bytes = 256 << 10;

// Reads a view's stream in a file, as plain bytes.
class ViewReader {
 public:
  ViewReader(const PosixFile& file, const Tiling& tiling) : file_(file), tiling_(tiling) {}

  // Less than `into` only at the end of the file.
  size_t read(size_t offset, std::span<std::byte> into) {
    if (tiling_.run_bytes() >= bytes_worth_a_call || !tiling_.is_ascending({offset, into.size()}))
      return read_runs(offset, into);
    size_t done = 0;
    while (done < into.size()) {
      const Stretch rest{offset + done, into.size() - done};
      const FileRange range = tiling_.range_of(rest);
      const int64_t limit = range.start + std::min(range.bytes(), image_bytes);
      const std::span part = into.subspan(done, tiling_.offset_at(limit, rest) - rest.offset);
      const size_t bytes = read_close_runs(rest.offset, part);
      done += bytes;
      if (bytes < part.size()) break;
    }
    return done;
  }

 private:
  size_t read_runs(size_t offset, std::span<std::byte> into) const {
    size_t done = 0;
    bool at_end = false;
    tiling_.for_each_run({offset, into.size()}, [&](int64_t position, size_t bytes) {
      if (at_end) return;
      const size_t got = file_.read(position, into.subspan(done, bytes));
      done += got;
      at_end = got < bytes;
    });
    return done;
  }

  // Runs within one image's length of the file: gaps and all, if that is cheaper.
  size_t read_close_runs(size_t offset, std::span<std::byte> into) {
    const FileRange range = tiling_.range_of({offset, into.size()});
    const size_t runs = into.size() / tiling_.run_bytes();
    if (runs < 2 || range.bytes() > runs * bytes_worth_a_call) return read_runs(offset, into);
    if (!image_) image_ = std::make_unique_for_overwrite<std::byte[]>(image_bytes);
    const int64_t end = range.start + file_.read(range.start, {image_.get(), range.bytes()});
    const size_t bytes = tiling_.offset_at(end, {offset, into.size()}) - offset;
    if (bytes != 0)
      tiling_.within(image_.get(), range.start, {offset, bytes}).pack(0, into.first(bytes));
    return bytes;
  }

  const PosixFile& file_;
  const Tiling& tiling_;
  std::unique_ptr<std::byte[]> image_;
};

// Moves bytes that are in the file's representation. In atomic mode it does so indivisibly.
size_t move_file_bytes(const Access& access, size_t offset, std::span<std::byte> bytes) {
  File& file = *access.file;
  const Tiling& tiling = access.view->tiling();
  std::optional<PosixFile::RangeLock> lock;
  if (file.is_atomic || file.storage.locks_every_access()) {
    const FileRange range = tiling.range_of({offset, bytes.size()});
    lock.emplace(file.storage, range.start, range.end, access.direction == Direction::write);
  }
  if (access.direction == Direction::read)
    return ViewReader(file.storage, tiling).read(offset, bytes);
  RunWriter writer(file.sieving, lock.has_value());
  tiling.for_each_run({offset, bytes.size()},
                      [&, rest = bytes](int64_t position, size_t length) mutable {
                        writer.add(position, rest.first(length));
                        rest = rest.subspan(length);
                      });
  writer.finish();
  return bytes.size();
}

size_t move_through_stage(const Access& access) {
  const Stretch whole = access.stretch;
  // An atomic access is staged whole, so that no callback runs while the file is locked.
  const size_t room = access.file->is_atomic ? whole.bytes : std::min(whole.bytes, staging_bytes);
  const auto stage = std::make_unique_for_overwrite<std::byte[]>(room);
  const auto converter = access.view->representation().converter(access.data);
  for (size_t offset = whole.offset; offset < whole.end();) {
    const std::span part(stage.get(), std::min(room, whole.end() - offset));
    if (access.direction == Direction::write) {
      offset += move_file_bytes(access, offset, part.first(converter->encode(part)));
    } else {
      const size_t bytes = move_file_bytes(access, offset, part);
      offset += converter->decode(part.first(bytes));
      if (bytes < part.size()) break;
    }
  }
  return converter->native_bytes();
}

}  // namespace

size_t access_independently(const Access& access) {
  if (access.stretch.bytes == 0) return 0;
  const Buffer& buffer = access.data.buffer;
  if (!buffer.is_contiguous() || access.needs_conversion) return move_through_stage(access);
  return move_file_bytes(access, access.stretch.offset, {buffer.data(), buffer.bytes()});
}

}  // namespace plumb::mpi
