#include "src/mpi/p2p/checked.hpp"

#include <optional>

#include "src/mpi/comm/party.hpp"

namespace plumb::mpi::check {
namespace {

// A send, a receive or both, which the audit carries out.
class CheckedRequest final : public TaskRequest {
 public:
  CheckedRequest(Form form, const Half* out, const Half* in, Mode mode, bool replace)
      : TaskRequest(const_cast<Comm*>(&(out ? out : in)->address.comm), form == Form::persistent,
                    device().services(), (out ? out : in)->buffer.bytes()),
        mode_(mode),
        replace_(replace) {
    const Site site = active_checks->site();
    if (out) out_.emplace(*out, out->address.envelope(), site, form);
    if (in) in_.emplace(*in, in->address.pattern(), site, form);
  }
  ~CheckedRequest() override { TaskRequest::abandon(); }

  void restart() override { begin(nullptr); }
  void begin(ClaimedMessage claimed) {
    for (End* end : ends()) end->transfer = nullptr;
    // The receive comes first, so that a send from its buffer is seen; unless that is the point.
    if (replace_) begin_send();
    if (in_ && !in_->address.is_null())
      in_->transfer = active_checks->receive(in_->message, std::move(claimed));
    if (!replace_) begin_send();
    launch(await_transfers());
  }

  void report(Status* into) override {
    for (End* end : ends())
      if (end->transfer) end->transfer->conclude();
    const CheckedTransfer* sent = out_ ? out_->transfer.get() : nullptr;
    const CheckedTransfer* received = in_ ? in_->transfer.get() : nullptr;
    const CheckedTransfer* told = in_ ? received : sent;
    set_status(into, MPI_ANY_SOURCE, MPI_ANY_TAG, 0, told && told->is_cancelled);
    if ((sent && sent->has_failed) || (received && received->has_failed)) reject_failed_transfer();
    if (in_ && !received) return report_null_peer(into);
    if (received && !received->is_cancelled)
      report_arrival(received->arrival, in_->message.buffer.bytes(), into);
  }

  void cancel() override {
    if (End& end = in_ ? *in_ : *out_; end.transfer && !(in_ && out_)) end.transfer->cancel();
  }
  void release() override {
    for (End* end : ends())
      if (end->transfer) end->transfer->forsake();
  }
  void abandon() override {
    TaskRequest::abandon();
    for (End* end : ends()) end->transfer = nullptr;
  }
  bool describe_peer(bool& is_send, int& rank, int& tag) const override {
    is_send = !in_ || (out_ && (!in_->transfer || in_->transfer->done.is_set()));
    const Address& address = is_send ? out_->address : in_->address;
    rank = address.rank;
    tag = address.tag;
    return true;
  }

 private:
  struct End {
    End(const Half& half, const Envelope& envelope, Site site, Form form)
        : address(half.address),
          message{party_of(address.comm),
                  envelope,
                  address.rank >= 0 && !address.is_null() ? address.process() : ProcessId{},
                  half.buffer,
                  portion_of(half.type,
                             half.type.size() == 0
                                 ? 0
                                 : static_cast<int64_t>(half.buffer.bytes() / half.type.size())),
                  site,
                  form != Form::blocking} {}

    Address address;
    MessageEnd message;
    // Null for MPI_PROC_NULL, and for a buffered send.
    Ref<CheckedTransfer> transfer;
  };

  std::span<End* const> ends() {
    ends_ = {out_ ? &*out_ : &*in_, in_ ? &*in_ : nullptr};
    return std::span(ends_).first(out_ && in_ ? 2 : 1);
  }

  void begin_send() {
    if (!out_ || out_->address.is_null()) return;
    if (mode_ == Mode::buffered) {
      active_checks->announce(out_->message);
      return send_buffered(out_->address, out_->message.buffer);
    }
    using Kind = Checks::SendKind;
    out_->transfer =
        active_checks->send(out_->message, replace_                     ? Kind::replaced
                                           : mode_ == Mode::synchronous ? Kind::synchronous
                                                                        : Kind::standard);
  }

  Task await_transfers() {
    if (out_ && out_->transfer) co_await out_->transfer->done;
    if (in_ && in_->transfer) co_await in_->transfer->done;
  }

  std::optional<End> out_;
  std::optional<End> in_;
  std::array<End*, 2> ends_{};
  Mode mode_;
  bool replace_;
};

RequestHandle perform(Form form, const Half* out, const Half* in, Mode mode, bool replace,
                      Status* status) {
  const auto request = make_ref<CheckedRequest>(form, out, in, mode, replace);
  if (form != Form::persistent) request->restart();
  if (form != Form::blocking) return publish<Request>(*request);
  const Waiting waiting(out ? out->address.described() : Waiting::Peer(),
                        in ? in->address.described() : Waiting::Peer());
  device().progress().wait(request->done());
  request->report(status);
  return MPI_REQUEST_NULL;
}

}  // namespace

RequestHandle send(Form form, const void* buf, Count count, Datatype& type, int dest, int tag,
                   Comm& comm, Mode mode) {
  const Half out{Address::to(comm, dest, tag), type, type.buffer(buf, count)};
  return perform(form, &out, nullptr, mode, false, nullptr);
}

RequestHandle receive(Form form, void* buf, Count count, Datatype& type, int source, int tag,
                      Comm& comm, Status* status) {
  const Half in{Address::from(comm, source, tag), type, type.buffer(buf, count)};
  return perform(form, nullptr, &in, Mode::standard, false, status);
}

RequestHandle exchange(Form form, const Half& out, const Half& in, bool replace, Status* status) {
  return perform(form, &out, &in, Mode::standard, replace, status);
}

Ref<Request> receive_claimed(const Half& in, ClaimedMessage message) {
  const auto request =
      make_ref<CheckedRequest>(Form::nonblocking, nullptr, &in, Mode::standard, false);
  request->begin(std::move(message));
  return request;
}

const Message* probe(const Address& address) {
  return active_checks->probe(party_of(address.comm), address.pattern());
}

ClaimedMessage claim(const Address& address) {
  const Message* message = probe(address);
  return message ? address.messenger().claim(message->envelope()) : ClaimedMessage();
}

}  // namespace plumb::mpi::check
