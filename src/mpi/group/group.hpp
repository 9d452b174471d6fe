#pragma once

#include "device/connection/connection_table.hpp"
#include "src/mpi/base/library.hpp"

namespace plumb::mpi {

class Group : public Object {
 public:
  static constexpr Kind own_kind = Kind::group;
  using Handle = MPI_Group;
  static Handle null_handle() { return MPI_GROUP_NULL; }

  explicit Group(Ref<const ConnectionTable> members)
      : Object(own_kind), members_(std::move(members)) {}

  int size() const { return members_ ? members_->size() : 0; }
  // Null for the empty group.
  const Ref<const ConnectionTable>& members() const { return members_; }

 private:
  Ref<const ConnectionTable> members_;
};

}  // namespace plumb::mpi
