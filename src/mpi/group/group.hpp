#pragma once

#include <atomic>

#include "device/connection/connection_table.hpp"
#include "src/mpi/base/library.hpp"
#include "src/mpi/runtime/send_buffer.hpp"

// This folder has groups: ordered sets of processes, which need no communication.
namespace plumb::mpi {

class Group : public Object {
 public:
  static constexpr Kind own_kind = Kind::group;

  Group(Ref<const ConnectionTable> members, Ref<SendBuffer> of_session)
      : Object(own_kind), session_buffer(std::move(of_session)), members_(std::move(members)) {}

  int size() const { return members_ ? members_->size() : 0; }
  // -1 for a process that is no member.
  int rank_of(ProcessId process) const { return members_ ? members_->rank_of(process) : -1; }
  // The same for this process. It needs no lock, as it builds no index.
  int own_rank() const;
  ProcessId operator[](int rank) const { return (*members_)[rank]; }
  // Null for the empty group.
  const Ref<const ConnectionTable>& members() const { return members_; }

  // Of the session that it derives from, or null.
  const Ref<SendBuffer> session_buffer;

 private:
  static constexpr int unknown_rank = -2;
  Ref<const ConnectionTable> members_;
  mutable std::atomic<int> own_rank_ = unknown_rank;
};

// MPI_IDENT, MPI_SIMILAR or MPI_UNEQUAL.
int compare_members(const ConnectionTable& first, const ConnectionTable& second);
// The first rank of `part` that `whole` lacks, or -1.
int first_outsider(const ConnectionTable& part, const ConnectionTable& whole);

}  // namespace plumb::mpi
