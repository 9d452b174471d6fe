#include "src/mpi/p2p/api.hpp"
#include "src/mpi/p2p/checked.hpp"
#include "src/mpi/p2p/requests.hpp"
#include "src/mpi/runtime/chapter.hpp"

namespace plumb::mpi {
namespace {

// One request stands for every send that was over at once, as in Open MPI; but the audit needs one
// for each, to name those that are never waited for.
class FinishedSends final : public ChapterOf<FinishedSends> {
 public:
  RequestHandle publish_one(Services& shard) {
    if (library().handles.is_observed())
      return publish<Request>(*make_request<FinishedRequest>(shard, shard));
    const Ref<Request>& shared = shared_[shard.shard];
    if (!shared) [[unlikely]]
      make_shared(shard);
    return publish(*shared, shard.shard);
  }

 private:
  // With the whole lock, since its first publishing may drop a shard's.
  [[gnu::noinline]] void make_shared(Services& shard) {
    const WholeLock whole(library().lock);
    if (shared_[shard.shard]) return;
    Ref<Request> request = make_request<FinishedRequest>(shard, shard);
    library().handles.retire(*library().handles.publish(*request, shard.shard).object);
    shared_[shard.shard] = request;
  }
  std::array<Ref<Request>, 1 + most_side_shards> shared_{};
};

SendMode device_mode(Mode mode) {
  return mode == Mode::synchronous ? SendMode::synchronous : SendMode::standard;
}

// Ends a send that needs no request, if it is one.
[[gnu::always_inline]] inline bool send_at_once(const Address& address, const Buffer& data,
                                                Mode mode) {
  if (address.is_null()) return true;
  if (mode == Mode::buffered) send_buffered(address, data);
  return mode == Mode::buffered ||
         (mode == Mode::standard &&
          address.messenger().try_send(address.process(), address.envelope(), data));
}

[[gnu::noinline]] void send_and_wait(Address address, Datatype& type, Buffer data, Mode mode) {
  const Kept<Datatype> kept_type(type);
  const Ref<const Comm> kept_comm(address.comm);
  const Waiting waiting(address.described(), {});
  Send send;
  address.messenger().start(send, address.process(), address.envelope(), data, device_mode(mode));
  address.shard().progress.wait(send.done);
  if (send.failed()) reject_failed_transfer();
}

[[gnu::always_inline]] inline void send_blocking(const void* buf, Count count, Datatype& type,
                                                 int dest, int tag, Comm& comm, Mode mode) {
  if (active_checks) [[unlikely]]
    return (void)check::send(check::Form::blocking, buf, count, type, dest, tag, comm, mode);
  const Address address = Address::to(comm, dest, tag);
  const Buffer data = type.buffer(buf, count);
  if (!send_at_once(address, data, mode)) send_and_wait(address, type, data, mode);
}

[[gnu::noinline]] RequestHandle send_by_request(Comm& comm, Address address, Datatype& type,
                                                Buffer data, Mode mode) {
  const auto request =
      make_request<SendRequest>(comm.shard(), comm, address, type, data, mode, false);
  request->send(data);
  return publish<Request>(*request);
}

[[gnu::always_inline]] inline RequestHandle send_nonblocking(const void* buf, Count count,
                                                             Datatype& type, int dest, int tag,
                                                             Comm& comm, Mode mode) {
  if (active_checks) [[unlikely]]
    return check::send(check::Form::nonblocking, buf, count, type, dest, tag, comm, mode);
  const Address address = Address::to(comm, dest, tag);
  const Buffer data = type.buffer(buf, count);
  if (send_at_once(address, data, mode)) return FinishedSends::get().publish_one(comm.shard());
  return send_by_request(comm, address, type, data, mode);
}

RequestHandle send_persistent(const void* buf, Count count, Datatype& type, int dest, int tag,
                              Comm& comm, Mode mode) {
  if (active_checks)
    return check::send(check::Form::persistent, buf, count, type, dest, tag, comm, mode);
  return publish<Request>(*make_request<SendRequest>(
      comm.shard(), comm, Address::to(comm, dest, tag), type, type.buffer(buf, count), mode, true));
}

}  // namespace

std::unique_ptr<Chapter> open_finished_sends() { return std::make_unique<FinishedSends>(); }

void SendRequest::send(Buffer data) {
  if (address_.is_null() || mode_ == Mode::buffered) {
    send_at_once(address_, data, mode_);
    return transfer_.done.set(shard().messenger.scheduler());
  }
  shard().messenger.start(transfer_, address_.process(), address_.envelope(), data,
                          device_mode(mode_));
}

void SendRequest::report(Status* status) {
  set_status(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0, transfer_.cancelled());
  if (transfer_.failed()) reject_failed_transfer();
}

[[gnu::flatten]] void api::Send(const void* buf, Count count, Datatype& datatype, int dest, int tag,
                                Comm& comm) {
  send_blocking(buf, count, datatype, dest, tag, comm, Mode::standard);
}

[[gnu::flatten]] void api::Isend(const void* buf, Count count, Datatype& datatype, int dest,
                                 int tag, Comm& comm, RequestHandle& request) {
  request = send_nonblocking(buf, count, datatype, dest, tag, comm, Mode::standard);
}

void api::Send_init(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm,
                    RequestHandle& request) {
  request = send_persistent(buf, count, datatype, dest, tag, comm, Mode::standard);
}

// A ready send may always be a standard one.
void api::Rsend(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm) {
  send_blocking(buf, count, datatype, dest, tag, comm, Mode::standard);
}

void api::Irsend(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm,
                 RequestHandle& request) {
  request = send_nonblocking(buf, count, datatype, dest, tag, comm, Mode::standard);
}

void api::Rsend_init(const void* buf, Count count, Datatype& datatype, int dest, int tag,
                     Comm& comm, RequestHandle& request) {
  request = send_persistent(buf, count, datatype, dest, tag, comm, Mode::standard);
}

void api::Ssend(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm) {
  send_blocking(buf, count, datatype, dest, tag, comm, Mode::synchronous);
}

void api::Issend(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm,
                 RequestHandle& request) {
  request = send_nonblocking(buf, count, datatype, dest, tag, comm, Mode::synchronous);
}

void api::Ssend_init(const void* buf, Count count, Datatype& datatype, int dest, int tag,
                     Comm& comm, RequestHandle& request) {
  request = send_persistent(buf, count, datatype, dest, tag, comm, Mode::synchronous);
}

void api::Bsend(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm) {
  send_blocking(buf, count, datatype, dest, tag, comm, Mode::buffered);
}

void api::Ibsend(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm,
                 RequestHandle& request) {
  request = send_nonblocking(buf, count, datatype, dest, tag, comm, Mode::buffered);
}

void api::Bsend_init(const void* buf, Count count, Datatype& datatype, int dest, int tag,
                     Comm& comm, RequestHandle& request) {
  request = send_persistent(buf, count, datatype, dest, tag, comm, Mode::buffered);
}

}  // namespace plumb::mpi
