#pragma once

#include "src/mpi/base/status.hpp"
#include "src/mpi/comm/comm.hpp"
#include "src/mpi/request/waiting.hpp"

namespace plumb::mpi {

[[noreturn, gnu::cold]] void reject_rank(const Comm& comm, int rank, const char* argument);
[[noreturn, gnu::cold]] void reject_tag(int tag, const char* argument);

// The other end of a message, checked. Its wildcards are the device's.
struct Address {
  static Address to(const Comm& comm, int dest, int tag, const char* tag_name = "tag") {
    if (!is_peer(comm, dest)) [[unlikely]]
      return to_nobody(comm, dest, tag, tag_name);
    if (tag < 0) [[unlikely]]
      reject_tag(tag, tag_name);
    return {comm, dest, tag};
  }
  static Address from(const Comm& comm, int source, int tag, const char* tag_name = "tag") {
    if (!is_peer(comm, source) && source != MPI_PROC_NULL) {
      if (source != MPI_ANY_SOURCE) [[unlikely]]
        reject_rank(comm, source, "source");
      source = any_source;
    }
    if (tag < 0) {
      if (tag != MPI_ANY_TAG) [[unlikely]]
        reject_tag(tag, tag_name);
      tag = any_tag;
    }
    return {comm, source, tag};
  }

  bool is_null() const { return rank == MPI_PROC_NULL; }
  Services& shard() const { return comm.shard(); }
  Messenger& messenger() const { return shard().messenger; }
  ProcessId process() const { return comm.peers()[rank]; }
  Envelope envelope() const { return {comm.geometry().context(), comm.rank(), tag}; }
  Envelope pattern() const { return {comm.geometry().context(), rank, tag}; }
  Waiting::Peer described() const { return {&comm, rank, tag}; }

  const Comm& comm;
  int rank;
  int tag;

 private:
  static Address to_nobody(const Comm& comm, int dest, int tag, const char* tag_name) {
    if (dest != MPI_PROC_NULL) reject_rank(comm, dest, "dest");
    if (tag < 0) reject_tag(tag, tag_name);
    return {comm, MPI_PROC_NULL, tag};
  }
  static bool is_peer(const Comm& comm, int rank) {
    return static_cast<unsigned>(rank) < static_cast<unsigned>(comm.peers().size());
  }
};

inline void report_null_peer(Status* status) { set_status(status, MPI_PROC_NULL, MPI_ANY_TAG, 0); }

[[noreturn, gnu::cold]] void reject_truncation(const Arrival& arrival, size_t capacity);
[[noreturn, gnu::cold]] void reject_failed_transfer();

// Fills the status, and raises if the message did not fit.
inline void report_arrival(const Arrival& arrival, size_t capacity, Status* status) {
  set_status(status, arrival.source, arrival.tag, std::min(arrival.bytes, capacity));
  if (arrival.bytes > capacity) [[unlikely]]
    reject_truncation(arrival, capacity);
}

inline void report_receive(const Receive& receive, Status* status) {
  if (receive.cancelled()) return set_status(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0, true);
  if (receive.failed()) reject_failed_transfer();
  report_arrival(receive.arrival(), receive.capacity(), status);
}

}  // namespace plumb::mpi
