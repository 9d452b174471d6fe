#pragma once

#include "src/events/application_call.hpp"
#include "src/mpi/base/kept.hpp"
#include "src/mpi/check/checks.hpp"
#include "src/mpi/datatype/datatype.hpp"
#include "src/mpi/p2p/address.hpp"
#include "src/mpi/request/request.hpp"

// This folder is point-to-point communication: sends in all modes, receives and probes.
namespace plumb::mpi {

// Work that was over before its call returned.
class FinishedRequest final : public Request {
 public:
  explicit FinishedRequest(Services& shard, int source = MPI_ANY_SOURCE)
      : Request(nullptr, done_, false, shard), source_(source) {
    done_.set(shard.messenger.scheduler());
  }
  void report(Status* status) override { set_status(status, source_, MPI_ANY_TAG, 0); }

 private:
  Signal done_;
  int source_;
};

// What send and receive requests share. They keep the communicator and datatype alive.
template <class End>
class MessageRequest : public Request {
 public:
  void cancel() override { shard().messenger.cancel(transfer_); }
  bool describe_peer(bool& is_send, int& rank, int& tag) const override {
    is_send = std::is_same_v<End, Send>;
    rank = address_.rank;
    tag = address_.tag;
    return true;
  }

 protected:
  MessageRequest(Comm& comm, const Address& address, Datatype& type, const Buffer& buffer,
                 bool persistent)
      : Request(&comm, transfer_.done, persistent, comm.shard(), buffer.bytes()),
        address_(address),
        type_(type) {
    if (persistent) transfer_.buffer() = buffer;
  }

  Address address_;
  Kept<Datatype> type_;
  End transfer_;
};

enum class Mode : uint8_t { standard, synchronous, buffered };

class SendRequest final : public MessageRequest<Send> {
 public:
  SendRequest(Comm& comm, const Address& address, Datatype& type, const Buffer& buffer, Mode mode,
              bool persistent)
      : MessageRequest(comm, address, type, buffer, persistent), mode_(mode) {}

  void restart() override { send(transfer_.buffer()); }
  void send(Buffer data);
  void report(Status* status) override;

 private:
  Mode mode_;
};

class ReceiveRequest final : public MessageRequest<Receive> {
 public:
  ReceiveRequest(Comm& comm, const Address& address, Datatype& type, const Buffer& buffer,
                 bool persistent)
      : MessageRequest(comm, address, type, buffer, persistent) {}

  void restart() override { post(address_, Buffer(transfer_.buffer())); }
  // For a caller that has the request's own address and buffer at hand.
  void post(const Address& address, const Buffer& into) {
    if (address.is_null()) return transfer_.done.set(shard().messenger.scheduler());
    shard().messenger.start(transfer_, address.pattern(), into);
  }
  void take(ClaimedMessage message, const Buffer& into) {
    shard().messenger.start(transfer_, std::move(message), into);
  }
  void report(Status* status) override {
    if (address_.is_null()) return report_null_peer(status);
    if (transfer_.truncated() && !transfer_.cancelled()) [[unlikely]]
      check::note_posting(posted_from_);
    report_receive(transfer_, status);
  }

 private:
  const void* posted_from_ = ApplicationCall::current()->caller;
};

// Copies the data, against the attached buffer's allowance, and sends it in the background.
void send_buffered(const Address& address, const Buffer& data);

// Blocking. `type` is kept alive, in case another thread frees it meanwhile.
void receive_blocking(const Address& address, Datatype& type, const Buffer& into, Status* status);

}  // namespace plumb::mpi
