#pragma once

#include "device/data/buffer.hpp"
#include "src/mpi/attribute/attributes.hpp"

namespace plumb::mpi {

class Datatype : public Annotated {
 public:
  static constexpr Kind own_kind = Kind::datatype;
  using Handle = MPI_Datatype;
  static Handle null_handle() { return MPI_DATATYPE_NULL; }

  const Layout& layout() const { return *layout_; }
  size_t size() const { return layout_->size(); }
  int64_t extent() const { return layout_->extent(); }

  // `count` elements at `address`, for communication. The datatype must outlive the result. Raises
  // for an uncommitted type, an overflowing size, MPI_IN_PLACE, and a null address that is not
  // MPI_BOTTOM with absolute displacements.
  Buffer buffer(const void* address, int64_t count, const char* argument = "buf") const {
    if (!committed_ || reinterpret_cast<uintptr_t>(address) <= 1 || size() > UINT32_MAX ||
        count > INT32_MAX) [[unlikely]]
      check_unusual_buffer(address, count, argument);
    return {address, static_cast<size_t>(count), *layout_};
  }

 protected:
  Datatype() : Annotated(own_kind) {}

 private:
  void check_unusual_buffer(const void* address, int64_t count, const char* argument) const;

  Ref<const Layout> layout_;
  bool committed_ = false;
};

}  // namespace plumb::mpi
