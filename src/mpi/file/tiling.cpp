#include "src/mpi/file/tiling.hpp"

#include <algorithm>

#include "device/data/pattern_shape.hpp"
#include "src/mpi/base/error.hpp"

namespace plumb::mpi {

void Tiling::check(Stretch stretch) const {
  if (tile_->size() == 0) raise(MPI_ERR_TYPE, "the view's filetype holds no data");
  const __int128_t end = static_cast<__int128_t>(stretch.offset) + stretch.bytes;
  if (end > INT64_MAX ||
      (end - 1) / tile_->size() * tile_->extent() + displacement_ + tile_->pattern().high() >
          INT64_MAX)
    raise(MPI_ERR_ARG, "the access reaches past the largest position that a file can have");
}

int64_t Tiling::position_of(size_t offset) const {
  int64_t result = 0;
  for_each_run({offset, 1}, [&](int64_t position, size_t) { result = position; });
  return result;
}

FileRange Tiling::range_of(Stretch stretch) const {
  if (is_ascending(stretch))
    return {position_of(stretch.offset), position_of(stretch.end() - 1) + 1};
  const auto tile_at = [&](size_t offset) {
    return displacement_ + static_cast<int64_t>(offset / tile_->size()) * tile_->extent();
  };
  return {tile_at(stretch.offset) + tile_->pattern().low(),
          tile_at(stretch.end() - 1) + tile_->pattern().high()};
}

bool Tiling::is_ascending(Stretch stretch) const {
  return shape_of(tile_->pattern()).is_ascending &&
         (tile_->extent() >= tile_->true_extent() ||
          stretch.offset / tile_->size() == (stretch.end() - 1) / tile_->size());
}

size_t Tiling::offset_at(int64_t position, Stretch stretch) const {
  size_t low = stretch.offset;
  size_t high = stretch.end();
  if (position_of(low) >= position) return low;
  // No two bytes share a position, which bounds the search.
  high = std::min(high, low + static_cast<size_t>(position - position_of(low)));
  while (low < high) {
    const size_t middle = low + (high - low) / 2;
    if (position_of(middle) < position)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

size_t Tiling::offset_at(int64_t position) const {
  const int64_t first = displacement_ + tile_->true_lower_bound();
  if (tile_->size() == 0 || position <= first) return 0;
  const size_t tiles = tile_->extent() == 0 ? 1 : (position - first - 1) / tile_->extent() + 1;
  return offset_at(position, {0, tiles * tile_->size()});
}

size_t Tiling::run_bytes() const {
  if (tile_->is_one_run() && tile_->extent() == tile_->true_extent()) return INT64_MAX;
  return tile_->size() / shape_of(tile_->pattern()).runs;
}

Buffer Tiling::within(std::byte* image, int64_t start, Stretch stretch) const {
  const size_t tiles = (stretch.end() - 1) / tile_->size() + 1;
  return Buffer(displace(image, displacement_ - start), tiles, *tile_)
      .slice(stretch.offset, stretch.bytes);
}

}  // namespace plumb::mpi
