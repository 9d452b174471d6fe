#include "src/mpi/p2p/api.hpp"
#include "src/mpi/p2p/checked.hpp"
#include "src/mpi/p2p/requests.hpp"

namespace plumb::mpi {
namespace {

// One half of a send-receive.
struct Half {
  Address address;
  Kept<Datatype> type;
  Buffer buffer;
  check::Half checked() const { return {address, *type, buffer}; }
};

bool send_half_at_once(const Half& out) {
  return out.address.is_null() || out.address.messenger().try_send(
                                      out.address.process(), out.address.envelope(), out.buffer);
}

Task exchange_halves(Messenger& messenger, Half out, bool sent, Half in, bool replace,
                     Status* status) {
  Scratch copy;
  Send send;
  Receive receive;
  if (!sent) {
    if (replace) {
      copy = Scratch(messenger.pool(), out.buffer.bytes());
      out.buffer.pack(0, {copy.data(), copy.size()});
      out.buffer = {copy.data(), copy.size()};
    }
    messenger.start(send, out.address.process(), out.address.envelope(), out.buffer);
  }
  if (!in.address.is_null()) {
    messenger.start(receive, in.address.pattern(), in.buffer);
    co_await receive.done;
  }
  if (!sent) co_await send.done;
  if (send.failed()) reject_failed_transfer();
  if (in.address.is_null())
    report_null_peer(status);
  else
    report_receive(receive, status);
}

void exchange_blocking(const Half& out, const Half& in, bool replace, Status* status) {
  if (active_checks) [[unlikely]]
    return (void)check::exchange(check::Form::blocking, out.checked(), in.checked(), replace,
                                 status);
  if (send_half_at_once(out)) return receive_blocking(in.address, *in.type, in.buffer, status);
  const Ref<const Comm> kept(out.address.comm);
  const Waiting waiting(out.address.described(), in.address.described());
  out.address.shard().progress.run(
      exchange_halves(out.address.messenger(), out, false, in, replace, status));
}

RequestHandle exchange_nonblocking(Comm& comm, const Half& out, const Half& in, bool replace) {
  if (active_checks)
    return check::exchange(check::Form::nonblocking, out.checked(), in.checked(), replace);
  const auto request = make_request<TaskRequest>(comm.shard(), &comm, false, comm.shard());
  Task task = exchange_halves(comm.shard().messenger, out, send_half_at_once(out), in, replace,
                              &request->status);
  task.set_thread_rule({.stays_in_shard = true});
  request->launch(std::move(task));
  return publish<Request>(*request);
}

Half outgoing(const void* buf, Count count, Datatype& type, int dest, int tag, Comm& comm) {
  return {Address::to(comm, dest, tag, "sendtag"), type, type.buffer(buf, count, "sendbuf")};
}

Half incoming(void* buf, Count count, Datatype& type, int source, int tag, Comm& comm) {
  return {Address::from(comm, source, tag, "recvtag"), type, type.buffer(buf, count, "recvbuf")};
}

}  // namespace

void api::Sendrecv(const void* sendbuf, Count sendcount, Datatype& sendtype, int dest, int sendtag,
                   void* recvbuf, Count recvcount, Datatype& recvtype, int source, int recvtag,
                   Comm& comm, Status* status) {
  exchange_blocking(outgoing(sendbuf, sendcount, sendtype, dest, sendtag, comm),
                    incoming(recvbuf, recvcount, recvtype, source, recvtag, comm), false, status);
}

void api::Sendrecv_replace(void* buf, Count count, Datatype& datatype, int dest, int sendtag,
                           int source, int recvtag, Comm& comm, Status* status) {
  exchange_blocking(outgoing(buf, count, datatype, dest, sendtag, comm),
                    incoming(buf, count, datatype, source, recvtag, comm), true, status);
}

void api::Isendrecv(const void* sendbuf, Count sendcount, Datatype& sendtype, int dest, int sendtag,
                    void* recvbuf, Count recvcount, Datatype& recvtype, int source, int recvtag,
                    Comm& comm, RequestHandle& request) {
  request =
      exchange_nonblocking(comm, outgoing(sendbuf, sendcount, sendtype, dest, sendtag, comm),
                           incoming(recvbuf, recvcount, recvtype, source, recvtag, comm), false);
}

void api::Isendrecv_replace(void* buf, Count count, Datatype& datatype, int dest, int sendtag,
                            int source, int recvtag, Comm& comm, RequestHandle& request) {
  request = exchange_nonblocking(comm, outgoing(buf, count, datatype, dest, sendtag, comm),
                                 incoming(buf, count, datatype, source, recvtag, comm), true);
}

}  // namespace plumb::mpi
