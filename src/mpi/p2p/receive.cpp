#include "src/mpi/p2p/api.hpp"
#include "src/mpi/p2p/checked.hpp"
#include "src/mpi/p2p/requests.hpp"

namespace plumb::mpi {
namespace {

[[gnu::noinline]] void receive_and_wait(Address address, Envelope pattern, Buffer into,
                                        Status* status) {
  const Waiting waiting({}, address.described());
  Receive receive;
  address.messenger().start(receive, pattern, into);
  address.shard().progress.wait(receive.done);
  report_receive(receive, status);
}

}  // namespace

void receive_blocking(const Address& address, Datatype& type, const Buffer& into, Status* status) {
  if (address.is_null()) return report_null_peer(status);
  const Kept<Datatype> kept_type(type);
  const Ref<const Comm> kept_comm(address.comm);
  const Envelope pattern = address.pattern();
  if (address.rank != any_source) {
    const ProcessId sender = address.process();
    Arrival arrival;
    if (address.shard().progress.take_soon(sender, pattern, copying(into, arrival)))
      return report_arrival(arrival, into.bytes(), status);
  }
  receive_and_wait(address, pattern, into, status);
}

[[gnu::flatten]] void api::Recv(void* buf, Count count, Datatype& datatype, int source, int tag,
                                Comm& comm, Status* status) {
  if (active_checks) [[unlikely]]
    return (void)check::receive(check::Form::blocking, buf, count, datatype, source, tag, comm,
                                status);
  const Address address = Address::from(comm, source, tag);
  receive_blocking(address, datatype, datatype.buffer(buf, count), status);
}

[[gnu::flatten]] void api::Irecv(void* buf, Count count, Datatype& datatype, int source, int tag,
                                 Comm& comm, RequestHandle& request) {
  if (active_checks) [[unlikely]]
    return (void)(request = check::receive(check::Form::nonblocking, buf, count, datatype, source,
                                           tag, comm));
  const Address address = Address::from(comm, source, tag);
  const Buffer into = datatype.buffer(buf, count);
  const auto receive =
      make_request<ReceiveRequest>(comm.shard(), comm, address, datatype, into, false);
  receive->post(address, into);
  request = publish<Request>(*receive);
}

void api::Recv_init(void* buf, Count count, Datatype& datatype, int source, int tag, Comm& comm,
                    RequestHandle& request) {
  if (active_checks)
    return (void)(request = check::receive(check::Form::persistent, buf, count, datatype, source,
                                           tag, comm));
  const Address address = Address::from(comm, source, tag);
  request = publish<Request>(*make_request<ReceiveRequest>(comm.shard(), comm, address, datatype,
                                                           datatype.buffer(buf, count), true));
}

}  // namespace plumb::mpi
