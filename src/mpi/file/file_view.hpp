#pragma once

#include "src/mpi/file/representation.hpp"
#include "src/mpi/file/tiling.hpp"

namespace plumb::mpi {

// What MPI_File_set_view sets. Immutable, so that an access in flight keeps the one it began with.
class FileView : public Counted {
 public:
  // Raises for types that make no view.
  FileView(int64_t displacement, Datatype& etype, Datatype& filetype,
           Ref<Representation> representation);

  const Datatype& etype() const { return *etype_; }
  const Datatype& filetype() const { return *filetype_; }
  Representation& representation() const { return *representation_; }
  const Tiling& tiling() const { return tiling_; }

  // Between the application's offsets, which count etypes, and bytes of the stream.
  size_t bytes_of(int64_t etypes) const;
  int64_t etypes_in(size_t bytes) const { return static_cast<int64_t>(bytes / etype_bytes_); }
  int64_t etype_bytes() const { return static_cast<int64_t>(etype_bytes_); }
  // The offset, in bytes, of the first etype that begins at or after the end of the file.
  size_t end_of_file(int64_t file_size) const;
  // The position in the file of a byte of the stream.
  int64_t position_of(size_t offset) const;

 private:
  Ref<Datatype> etype_;
  Ref<Datatype> filetype_;
  Ref<Representation> representation_;
  Tiling tiling_;
  size_t etype_bytes_;
};

}  // namespace plumb::mpi
