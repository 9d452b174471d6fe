#pragma once

#include "device/collective/dispatch.hpp"
#include "src/mpi/base/argument.hpp"
#include "src/mpi/coll/observer.hpp"
#include "src/mpi/runtime/runtime.hpp"

// A short cut for the blocking calls that are most often small. Contiguous data and a predefined op
// need nothing held, so there is no Plan; the call and its algorithm are those that a Plan would
// give. Each function returns false, having done nothing, if the call is not that plain.
namespace plumb::mpi::plain {

inline bool is_plain(const Comm& comm) {
  return !comm.sides() && !comm.hints() && !CollectiveObserver::first();
}

inline bool are_plain_and_apart(const Buffer& in, const Buffer& out) {
  const auto in_start = reinterpret_cast<uintptr_t>(in.data());
  const auto out_start = reinterpret_cast<uintptr_t>(out.data());
  return in.is_contiguous() && out.is_contiguous() &&
         (in_start >= out_start + out.bytes() || out_start >= in_start + in.bytes());
}

inline bool run(Comm& comm, const Call& call) {
  Geometry& geometry = comm.geometry();
  const Choice choice = geometry.algorithms()->choose(call);
  Operation operation(geometry, Operation::blocking);
  run_collective_now(operation, call, choice);
  operation.check();
  return true;
}

inline bool barrier(Comm& comm) {
  static constexpr Call call;
  return is_plain(comm) && run(comm, call);
}

inline bool bcast(void* buffer, int count, MPI_Datatype datatype, int root, Comm& comm) {
  if (!is_plain(comm) || count < 0 || root < 0 || root >= comm.peers().size()) return false;
  Call call;
  call.collective = Collective::bcast;
  call.root = root;
  call.out = resolve<Datatype>(datatype, "datatype").buffer(buffer, count, "buffer");
  call.bytes = call.out.bytes();
  return call.out.is_contiguous() && run(comm, call);
}

inline bool allreduce(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype,
                      MPI_Op handle, Comm& comm) {
  if (!is_plain(comm) || count < 0) return false;
  const Datatype& type = resolve<Datatype>(datatype, "datatype");
  const Op& op = resolve<Op>(handle, "op");
  // Replace, no-op and users' ops come last.
  if (op.which() >= Operator::replace || !type.admits(op.which())) return false;
  const Element element = type.primitive().element;
  const Reduction reduction{op.kernel(element), nullptr, size_of(element), op.which()};
  Call call;
  call.collective = Collective::allreduce;
  call.in_place = sendbuf == MPI_IN_PLACE;
  call.out = type.buffer(recvbuf, count, "recvbuf");
  call.in = type.buffer(call.in_place ? recvbuf : sendbuf, count, "sendbuf");
  call.bytes = call.out.bytes();
  call.reduction = &reduction;
  return (call.in_place ? call.out.is_contiguous() : are_plain_and_apart(call.in, call.out)) &&
         run(comm, call);
}

// An allgather or an alltoall.
inline bool exchange(Collective collective, const Side& send, const Side& receive, Comm& comm) {
  if (!is_plain(comm) || send.address == MPI_IN_PLACE || send.count < 0 || receive.count < 0)
    return false;
  const Datatype& send_type = resolve<Datatype>(send.type, "sendtype");
  const Datatype& receive_type = resolve<Datatype>(receive.type, "recvtype");
  const int64_t ranks = comm.peers().size();
  const int64_t blocks_sent = collective == Collective::alltoall ? ranks : 1;
  const size_t each = send.count * send_type.size();
  Call call;
  call.collective = collective;
  call.in = {send_type.buffer(send.address, send.count * blocks_sent, "sendbuf"), each};
  call.out = {receive_type.buffer(receive.address, receive.count * ranks, "recvbuf"),
              receive.count * receive_type.size()};
  call.bytes = each * ranks;
  return are_plain_and_apart(call.in, call.out) && run(comm, call);
}

}  // namespace plumb::mpi::plain
