#include "src/mpi/file/file_view.hpp"

namespace plumb::mpi {
namespace {

Ref<const Layout> tile_of(const Datatype& filetype, Representation& representation) {
  const TypeMap map = representation.map_in_file(filetype);
  return make_ref<Layout>(map.pattern, map.extent());
}

}  // namespace

FileView::FileView(int64_t displacement, Datatype& etype, Datatype& filetype,
                   Ref<Representation> representation)
    : etype_(etype),
      filetype_(filetype),
      representation_(std::move(representation)),
      tiling_(displacement, tile_of(filetype, *representation_)),
      etype_bytes_(representation_->size_in_file(etype)) {
  const Layout& tile = tiling_.tile();
  if (displacement < 0) raise(MPI_ERR_ARG, "disp is {}, which is negative", displacement);
  if (!etype.is_committed() || !filetype.is_committed())
    raise(MPI_ERR_TYPE, "{} is not committed; call MPI_Type_commit first",
          etype.is_committed() ? "filetype" : "etype");
  if (etype_bytes_ == 0) raise(MPI_ERR_TYPE, "etype holds no data");
  if (tile.size() % etype_bytes_ != 0)
    raise(MPI_ERR_TYPE, "filetype has {} bytes, which is no multiple of etype's {}", tile.size(),
          etype_bytes_);
  if (tile.size() == 0) return;
  if (tile.true_lower_bound() < -displacement || tile.extent() < 0)
    raise(MPI_ERR_TYPE, "filetype reaches before the start of the file");
  tiling_.check({0, tile.size()});
}

size_t FileView::bytes_of(int64_t etypes) const {
  if (etypes < 0) raise(MPI_ERR_ARG, "offset is {}, which is negative", etypes);
  int64_t bytes = 0;
  if (__builtin_mul_overflow(etypes, etype_bytes_, &bytes))
    raise(MPI_ERR_ARG, "offset is {}, which is past the largest that a file can have", etypes);
  return bytes;
}

size_t FileView::end_of_file(int64_t file_size) const {
  return (tiling_.offset_at(file_size) + etype_bytes_ - 1) / etype_bytes_ * etype_bytes_;
}

int64_t FileView::position_of(size_t offset) const {
  if (tiling_.tile().size() == 0) return tiling_.displacement();
  tiling_.check({offset, 1});
  return tiling_.position_of(offset);
}

}  // namespace plumb::mpi
