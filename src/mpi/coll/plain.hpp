#pragma once

#include "device/collective/dispatch.hpp"
#include "src/mpi/base/argument.hpp"
#include "src/mpi/coll/plan.hpp"
#include "src/mpi/runtime/runtime.hpp"

// A short cut for the blocking calls that are most often small. Contiguous data and a predefined op
// need nothing held, so there is no Plan; the call and its algorithm are those that a Plan would
// give. Each function returns false, having done nothing, if the call is not that plain.
namespace plumb::mpi::plain {

inline bool is_plain(const Comm& comm) {
  return !comm.sides() && !comm.hints() && !collective_events;
}

inline bool run(Comm& comm, const Call& call) {
  run_blocking_collective(comm.geometry(), call);
  return true;
}

inline bool barrier(Comm& comm) {
  static constexpr Call call;
  return is_plain(comm) && run(comm, call);
}

inline bool bcast(const void* buffer, int64_t count, DatatypeHandle datatype, int root,
                  Comm& comm) {
  if (!is_plain(comm) || root < 0 || root >= comm.peers().size()) return false;
  const Datatype& type = resolve<Datatype>(datatype, "datatype");
  if (!type.is_plain(buffer, count)) return false;
  const size_t bytes = count * type.plain_size();
  return run(comm, {.collective = Collective::bcast,
                    .root = root,
                    .bytes = bytes,
                    .out = Buffer(buffer, bytes)});
}

inline bool allreduce(const void* sendbuf, const void* recvbuf, int64_t count,
                      DatatypeHandle datatype, OpHandle handle, Comm& comm) {
  if (!is_plain(comm)) return false;
  const Datatype& type = resolve<Datatype>(datatype, "datatype");
  const Op& op = resolve<Op>(handle, "op");
  // Replace, no-op and users' ops come last.
  if (op.which() >= Operator::replace || !type.admits(op.which()) || !sendbuf ||
      !type.is_plain(recvbuf, count))
    return false;
  const bool in_place = is_in_place(sendbuf);
  const size_t bytes = count * type.plain_size();
  const Buffer in(in_place ? recvbuf : sendbuf, bytes);
  const Buffer out(recvbuf, bytes);
  if (!in_place && overlap(in, out)) return false;
  const Element element = type.primitive().element;
  const Reduction reduction{op.kernel(element), nullptr, size_of(element), op.which()};
  return run(comm, {Collective::allreduce, in_place, 0, bytes, in, out, &reduction});
}

// An allgather or an alltoall.
inline bool exchange(Collective collective, const Side& send, const Side& receive, Comm& comm) {
  if (!is_plain(comm) || is_in_place(send.address)) return false;
  const Datatype& send_type = resolve<Datatype>(send.type, "sendtype");
  const Datatype& receive_type = resolve<Datatype>(receive.type, "recvtype");
  const uint64_t ranks = comm.peers().size();
  // With the count's own bits, so that a product which has wrapped round cannot pass.
  if (!send_type.is_plain(send.address, send.count | send.count * ranks) ||
      !receive_type.is_plain(receive.address, receive.count | receive.count * ranks))
    return false;
  const size_t each = send.count * send_type.plain_size();
  const size_t room = receive.count * receive_type.plain_size();
  const Buffer in(send.address, collective == Collective::alltoall ? each * ranks : each);
  const Buffer out(receive.address, room * ranks);
  return !overlap(in, out) && run(comm, {.collective = collective,
                                         .bytes = each * ranks,
                                         .in = {in, each},
                                         .out = {out, room}});
}

inline bool attempt(Comm& comm, const Arguments& given) {
  const Side& receive = given.receive;
  switch (given.collective) {
    case Collective::barrier: return barrier(comm);
    case Collective::bcast:
      return bcast(receive.address, receive.count, receive.type, given.root, comm);
    case Collective::allreduce:
      return allreduce(given.send.address, receive.address, receive.count, receive.type, given.op,
                       comm);
    case Collective::allgather:
    case Collective::alltoall: return exchange(given.collective, given.send, receive, comm);
    default: return false;
  }
}

}  // namespace plumb::mpi::plain
