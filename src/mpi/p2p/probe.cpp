#include "src/mpi/p2p/api.hpp"
#include "src/mpi/p2p/checked.hpp"
#include "src/mpi/p2p/requests.hpp"

namespace plumb::mpi {
namespace {

class MatchedMessage final : public Object {
 public:
  static constexpr Kind own_kind = Kind::message;

  explicit MatchedMessage(Comm* owner = nullptr) : Object(own_kind), comm(owner) {}

  Ref<Comm> comm;
  ClaimedMessage message;
};

[[maybe_unused]] const bool no_proc_message_is_bound =
    (library().handles.bind(MPI_MESSAGE_NO_PROC.slot(), make_ref<MatchedMessage>()), true);

// Looks for a message once more after a round of progress, or until there is one.
bool look_for(const Address& address, bool wait, Status* status) {
  if (address.is_null()) {
    report_null_peer(status);
    return true;
  }
  const Ref<const Comm> kept(address.comm);
  const Envelope pattern = address.pattern();
  const Message* message = nullptr;
  const auto found = [&] {
    message = active_checks ? check::probe(address) : address.messenger().probe(pattern);
    return message != nullptr;
  };
  const Waiting waiting({}, address.described());
  if (wait) {
    address.shard().progress.wait_until(
        found, [&] { return std::array{&address.messenger().next_parking()}; });
  } else if (!found()) {
    address.shard().progress.advance_politely();
    if (!found()) return false;
  }
  set_status(status, message->envelope().source, message->envelope().tag, message->bytes);
  return true;
}

// Null if there is none.
MessageHandle look_and_claim(const Address& address, Comm& comm, bool wait, Status* status) {
  const Ref<Comm> kept(comm);
  while (look_for(address, wait, status)) {
    if (address.is_null()) return MPI_MESSAGE_NO_PROC;
    const auto matched = make_ref<MatchedMessage>(&comm);
    // The handle comes first, so that no message is lost for want of one. That may drop the lock.
    MessageHandle handle = publish(*matched, comm.shard().shard);
    matched->message =
        active_checks ? check::claim(address) : address.messenger().claim(address.pattern());
    if (const Message* message = matched->message.get()) {
      set_status(status, message->envelope().source, message->envelope().tag, message->bytes);
      return handle;
    }
    library().handles.retire(*matched);
  }
  return MPI_MESSAGE_NULL;
}

Ref<Request> receive_matched(void* buf, Count count, Datatype& type, MessageHandle& handle) {
  MatchedMessage& matched = resolve<MatchedMessage>(handle, "message");
  const Buffer into = type.buffer(buf, count);
  if (!matched.comm) {
    handle = MPI_MESSAGE_NULL;
    return make_ref<FinishedRequest>(device().services(), MPI_PROC_NULL);
  }
  const Envelope& envelope = matched.message->envelope();
  const Address address{*matched.comm, envelope.source, envelope.tag};
  if (active_checks) {
    Ref<Request> checked =
        check::receive_claimed({address, type, into}, std::move(matched.message));
    retire<MatchedMessage>(handle, "message");
    return checked;
  }
  const auto request =
      make_request<ReceiveRequest>(address.shard(), *matched.comm, address, type, into, false);
  request->take(std::move(matched.message), into);
  retire<MatchedMessage>(handle, "message");
  return request;
}

}  // namespace

void api::Probe(int source, int tag, Comm& comm, Status* status) {
  look_for(Address::from(comm, source, tag), true, status);
}

void api::Iprobe(int source, int tag, Comm& comm, int& flag, Status* status) {
  flag = look_for(Address::from(comm, source, tag), false, status);
}

void api::Mprobe(int source, int tag, Comm& comm, MessageHandle& message, Status* status) {
  message = look_and_claim(Address::from(comm, source, tag), comm, true, status);
}

void api::Improbe(int source, int tag, Comm& comm, int& flag, MessageHandle& message,
                  Status* status) {
  message = look_and_claim(Address::from(comm, source, tag), comm, false, status);
  flag = message != MPI_MESSAGE_NULL;
}

void api::Mrecv(void* buf, Count count, Datatype& datatype, MessageHandle& message,
                Status* status) {
  const Ref<Request> request = receive_matched(buf, count, datatype, message);
  request->shard().progress.wait(request->done());
  try {
    request->report(status);
  } catch (Failure& failure) {
    failure.owner = Ref<Object>(request->owner());
    throw;
  }
}

void api::Imrecv(void* buf, Count count, Datatype& datatype, MessageHandle& message,
                 RequestHandle& request) {
  request = publish(receive_matched(buf, count, datatype, message));
}

}  // namespace plumb::mpi
