#include "src/api/held_geometry.hpp"
#include "src/api/pending.hpp"
#include "src/api/side.hpp"

namespace plumb::api {
namespace {

using TransferKind = Internals::TransferKind;

const char* name_of(const v1::Transfer& transfer) {
  static constexpr const char* names[] = {"Transfer::send", "Transfer::receive",
                                          "Transfer::exchange", "Transfer::probe"};
  return names[static_cast<size_t>(Internals::fields(transfer).kind)];
}

v1::Status status_of(const Arrival& arrival, size_t capacity) {
  if (arrival.bytes > capacity) [[unlikely]]
    fail(Fault::truncated, "the message has {} bytes, but the buffer holds {}", arrival.bytes,
         capacity);
  return {arrival.source, arrival.tag, arrival.bytes};
}

v1::Status status_of(const Message& message) {
  return {message.envelope().source, message.envelope().tag, message.bytes};
}

bool has_send(TransferKind kind) {
  return kind == TransferKind::send || kind == TransferKind::exchange;
}
bool has_receive(TransferKind kind) {
  return kind == TransferKind::receive || kind == TransferKind::exchange;
}

// A public Transfer, checked and turned into the device's terms.
struct Route {
  Route(const HeldGeometry& held, const Internals::TransferFields& given)
      : geometry(*held.geometry), kind(given.kind) {
    if (sends()) {
      held.check_rank(to = given.sent->peer, "rank");
      if (given.sent->tag < 0) [[unlikely]]
        fail(Fault::invalid_argument, "tag {} is negative", given.sent->tag);
      envelope = {geometry.context(), geometry.rank(), given.sent->tag};
      data = {given.sent->data, "the data"};
    }
    if (kind == TransferKind::send) return;
    if (given.received->peer != any_source) held.check_rank(given.received->peer, "rank");
    if (given.received->tag < any_tag) [[unlikely]]
      fail(Fault::invalid_argument, "tag {} is negative", given.received->tag);
    pattern = {geometry.context(), given.received->peer, given.received->tag};
    into = {given.received->data, "the buffer"};
  }

  bool sends() const { return has_send(kind); }
  bool receives() const { return has_receive(kind); }
  Messenger& messenger() const { return geometry.services().messenger; }

  Geometry& geometry;
  TransferKind kind;
  int to = 0;
  Envelope envelope;
  Envelope pattern;
  Side data;
  Side into;
};

// The parts of a transfer that have to wait.
class Course {
 public:
  Course(const HeldGeometry& held, const Internals::TransferFields& given)
      : route_(held, given), pin_(route_.geometry), owner_(&held) {
    if (held.holder->collective_events) label_ = held.describe();
  }
  Pool& pool() const { return route_.geometry.services().pool; }
  const Route& route() const { return route_; }

  Task run(v1::Status& status) {
    begin(false);
    if (is_sending_) co_await send_.done;
    if (route_.receives()) co_await receive_.done;
    while (is_probing()) co_await route_.messenger().next_parking();
    status = conclusion();
  }
  v1::Status run_now(bool is_sent, Progress& progress) {
    begin(is_sent);
    progress.wait_until([&] {
      return (!is_sending_ || send_.done.is_set()) &&
             (route_.receives() ? receive_.done.is_set() : !is_probing());
    });
    return conclusion();
  }

  void cancel() {
    if (is_sending_) route_.messenger().cancel(send_);
    stop_receiving();
  }
  void stop_receiving() {
    Messenger& messenger = route_.messenger();
    if (route_.receives()) messenger.cancel(receive_);
    if (route_.kind != TransferKind::probe) return;
    is_cancelled_ = true;
    messenger.next_parking().set(messenger.scheduler());
  }

  void describe(Awaited& awaited) const {
    const ConnectionTable& members = route_.geometry.members();
    awaited.add_object(owner_, [&] { return label_; });
    if (is_sending_ && !send_.done.is_set())
      awaited.add_transfer(members, true, route_.to, route_.envelope.tag);
    if (route_.kind != TransferKind::send && !receive_.done.is_set())
      awaited.add_transfer(members, false, route_.pattern.source, route_.pattern.tag);
  }

 private:
  void begin(bool is_sent) {
    Messenger& messenger = route_.messenger();
    is_cancelled_ = false;
    is_sending_ = route_.sends() && !is_sent;
    if (route_.receives()) messenger.start(receive_, route_.pattern, route_.into.buffer);
    if (is_sending_)
      messenger.start(send_, route_.geometry.members()[route_.to], route_.envelope,
                      route_.data.buffer);
  }
  bool is_probing() const {
    return route_.kind == TransferKind::probe && !is_cancelled_ &&
           !route_.messenger().probe(route_.pattern);
  }
  v1::Status conclusion() const {
    if (is_sending_ && send_.failed())
      fail(Fault::unavailable, "rank {} did not take the message", route_.to);
    if (route_.receives() && receive_.failed())
      fail(Fault::unavailable, "the sender gave up its message");
    if (is_cancelled_ || (route_.receives() && receive_.cancelled())) return {.is_cancelled = true};
    if (route_.kind == TransferKind::probe)
      return status_of(*route_.messenger().probe(route_.pattern));
    v1::Status status;
    if (route_.receives()) status = status_of(receive_.arrival(), receive_.capacity());
    status.is_cancelled = is_sending_ && send_.cancelled();
    return status;
  }

  Route route_;
  View::Pin pin_;
  // It may be gone, and is only ever compared.
  const void* owner_;
  std::string label_;
  bool is_sending_ = false;
  bool is_cancelled_ = false;
  Send send_;
  Receive receive_;
};

[[gnu::noinline]] v1::Status run_course(const HeldGeometry& held,
                                        const Internals::TransferFields& given, bool is_sent) {
  Progress& progress = held.holder->waiting();
  Course course(held, given);
  const WaitingFor waiting(course);
  return course.run_now(is_sent, progress);
}

bool is_plain_half(const HeldGeometry& held, const Internals::TransferHalf& half, int least_tag) {
  return static_cast<unsigned>(half.peer) < static_cast<unsigned>(held.members.size()) &&
         half.tag >= least_tag && is_plain(half.data);
}

bool send_at_once(HeldGeometry& held, const Internals::TransferHalf& sent) {
  held.envelope.tag = sent.tag;
  return held.messenger.try_send(held.members[sent.peer], held.envelope, buffer_of(sent.data));
}

// A small message in a whole buffer needs no Course. Anything else, a fault included, is left to
// one.
template <TransferKind kind>
[[gnu::flatten, gnu::noinline]] v1::Status transfer_now(const std::unique_ptr<HeldGeometry>& state,
                                                        const Internals::TransferFields& given,
                                                        From from) {
  return enter(state, from, [&](HeldGeometry& held) {
    if (kind == TransferKind::probe || held.holder->is_simulated ||
        (has_receive(kind) && !is_plain_half(held, *given.received, any_tag)) ||
        (has_send(kind) &&
         !(is_plain_half(held, *given.sent, 0) && send_at_once(held, *given.sent)))) [[unlikely]]
      return run_course(held, given, false);
    if (!has_receive(kind)) return v1::Status();
    const Internals::TransferHalf& received = *given.received;
    Buffer into = buffer_of(received.data);
    Arrival arrival;
    if (!held.progress.take_soon(held.members[received.peer],
                                 {held.envelope.context, received.peer, received.tag},
                                 copying(into, arrival)))
      return run_course(held, given, true);
    return status_of(arrival, into.bytes());
  });
}

[[gnu::always_inline]] inline v1::Status run_now(const std::unique_ptr<HeldGeometry>& state,
                                                 const v1::Transfer& transfer, From from) {
  const Internals::TransferFields& given = Internals::fields(transfer);
  if (given.kind == TransferKind::send) return transfer_now<TransferKind::send>(state, given, from);
  if (given.kind == TransferKind::receive)
    return transfer_now<TransferKind::receive>(state, given, from);
  if (given.kind == TransferKind::exchange)
    return transfer_now<TransferKind::exchange>(state, given, from);
  return transfer_now<TransferKind::probe>(state, given, from);
}

class TransferRequest final : public Pending {
 public:
  TransferRequest(const HeldGeometry& held, const v1::Transfer& given, bool persistent)
      : Pending(held.holder, name_of(given), persistent),
        course_(std::in_place, held, Internals::fields(given)) {}

  Need need() const override {
    return course_->route().kind == TransferKind::send ? Need::a_receiver : Need::a_sender;
  }
  void cancel() override {
    if (is_pending()) course_->cancel();
  }
  void stop_receiving() override { course_->stop_receiving(); }
  void describe(Awaited& awaited) const override {
    if (course_) course_->describe(awaited);
  }

 private:
  Task work() override { return course_->run(status); }
  void leave() override {
    const Route& route = course_->route();
    route.geometry.services().progress.leave_work(route.data.bytes() + route.into.bytes());
  }
  void release() override { course_.reset(); }

  std::optional<Course> course_;
};

v1::Request request_for(const std::unique_ptr<HeldGeometry>& state, const v1::Transfer& given,
                        bool persistent, From from) {
  return enter(state, from, [&](const HeldGeometry& held) {
    return hand_over(make_ref<TransferRequest>(held, given, persistent), !persistent);
  });
}

}  // namespace
}  // namespace plumb::api

namespace plumb::v1 {

Status Geometry::run(const Transfer& transfer) {
  return api::run_now(state_, transfer, PLUMB_FROM(api::name_of(transfer)));
}

Request Geometry::start(const Transfer& transfer) {
  return api::request_for(state_, transfer, false, PLUMB_FROM(api::name_of(transfer)));
}

Request Geometry::prepare(const Transfer& transfer) {
  return api::request_for(state_, transfer, true, PLUMB_FROM(api::name_of(transfer)));
}

std::optional<Status> Geometry::probe(int from, int tag) {
  return api::enter(state_, PLUMB_FROM("Geometry::probe"), [&](const State& held) {
    const api::Route route(held, Internals::fields(Transfer::probe(from, tag)));
    Messenger& messenger = route.messenger();
    if (!messenger.probe(route.pattern)) held.holder->poll();
    const Message* message = messenger.probe(route.pattern);
    return message ? std::optional(api::status_of(*message)) : std::nullopt;
  });
}

void Geometry::send(std::span<const std::byte> data, int to, int tag) {
  api::run_now(state_, Transfer::send(data, to, tag), PLUMB_FROM("Geometry::send"));
}

size_t Geometry::receive(std::span<std::byte> into, int from, int tag) {
  return api::run_now(state_, Transfer::receive(into, from, tag), PLUMB_FROM("Geometry::receive"))
      .bytes;
}

}  // namespace plumb::v1
