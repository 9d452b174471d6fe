#include "src/api/held_geometry.hpp"
#include "src/api/pending.hpp"
#include "src/api/side.hpp"

namespace plumb::api {
namespace {

using TransferKind = Internals::TransferKind;

const char* name_of(const v1::Transfer& transfer) {
  constexpr const char* names[] = {"Transfer::send", "Transfer::receive", "Transfer::exchange",
                                   "Transfer::probe"};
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

// A public Transfer, checked and turned into the device's terms.
struct Route {
  [[gnu::always_inline]] Route(const HeldGeometry& held, const Internals::TransferFields& given)
      : geometry(*held.geometry), kind(given.kind), to(given.to) {
    if (sends()) {
      held.check_rank(to, "rank");
      if (given.send_tag < 0) [[unlikely]]
        fail(Fault::invalid_argument, "tag {} is negative", given.send_tag);
      envelope = {geometry.context(), geometry.rank(), given.send_tag};
      data = {given.data, "the data"};
    }
    if (kind == TransferKind::send) return;
    if (given.from != any_source) held.check_rank(given.from, "rank");
    if (given.receive_tag < any_tag) [[unlikely]]
      fail(Fault::invalid_argument, "tag {} is negative", given.receive_tag);
    pattern = {geometry.context(), given.from, given.receive_tag};
    into = {given.into, "the buffer"};
  }

  bool sends() const { return kind == TransferKind::send || kind == TransferKind::exchange; }
  bool receives() const { return kind == TransferKind::receive || kind == TransferKind::exchange; }
  Messenger& messenger() const { return geometry.services().messenger; }
  bool try_send() const {
    return messenger().try_send(geometry.members()[to], envelope, data.buffer);
  }

  Geometry& geometry;
  TransferKind kind;
  int to;
  Envelope envelope;
  Envelope pattern;
  Side data;
  Side into;
};

// The parts of a transfer that have to wait.
class Course {
 public:
  Course(const HeldGeometry& held, Route route)
      : route_(std::move(route)), pin_(route_.geometry), owner_(&held) {
    if (held.holder->collective_events) label_ = held.describe();
  }
  Pool& pool() const { return route_.geometry.services().pool; }
  const Route& route() const { return route_; }

  Task run(bool is_sent, bool is_awaited, v1::Status& status) {
    Messenger& messenger = route_.messenger();
    is_cancelled_ = false;
    is_sending_ = route_.sends() && !is_sent;
    if (route_.receives()) messenger.start(receive_, route_.pattern, route_.into.buffer);
    if (is_sending_) {
      messenger.start(send_, route_.geometry.members()[route_.to], route_.envelope,
                      route_.data.buffer);
      co_await send_.done;
    }
    if (route_.receives()) co_await receive_.done;
    while (route_.kind == TransferKind::probe && !is_cancelled_ && !messenger.probe(route_.pattern))
      co_await messenger.next_parking();
    status = conclusion();
  }

  void cancel() {
    Messenger& messenger = route_.messenger();
    if (is_sending_) messenger.cancel(send_);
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
  v1::Status conclusion() const {
    if (is_sending_ && send_.failed())
      fail(Fault::unavailable, "rank {} did not take the message", route_.to);
    if (route_.receives() && receive_.failed())
      fail(Fault::unavailable, "the sender gave up its message");
    if (is_cancelled_ ||
        (route_.receives() ? receive_.cancelled() : is_sending_ && send_.cancelled()))
      return {.is_cancelled = true};
    if (route_.kind == TransferKind::probe)
      return status_of(*route_.messenger().probe(route_.pattern));
    return route_.receives() ? status_of(receive_.arrival(), receive_.capacity()) : v1::Status();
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

[[gnu::noinline]] v1::Status run_course(const HeldGeometry& held, const Route& route,
                                        bool is_sent) {
  Course course(held, route);
  const WaitingFor waiting(course);
  v1::Status status;
  held.holder->progress().run(course.run(is_sent, true, status));
  return status;
}

[[gnu::always_inline]] inline v1::Status run_now(const std::unique_ptr<HeldGeometry>& state,
                                                 const v1::Transfer& given, From from) {
  return enter(state, from, [&](const HeldGeometry& held) {
    Progress& progress = held.holder->waiting();
    const Route route(held, Internals::fields(given));
    const bool is_sent = !route.sends() || route.try_send();
    if (is_sent && route.kind == TransferKind::send) return v1::Status();
    Arrival arrival;
    if (is_sent && route.receives() && route.pattern.source != any_source &&
        progress.take_soon(route.geometry.members()[route.pattern.source], route.pattern,
                           copying(route.into.buffer, arrival)))
      return status_of(arrival, route.into.bytes());
    return run_course(held, route, is_sent);
  });
}

class TransferRequest final : public Pending {
 public:
  TransferRequest(const HeldGeometry& held, const v1::Transfer& given, bool persistent)
      : Pending(held.holder, name_of(given), persistent),
        course_(std::in_place, held, Route(held, Internals::fields(given))) {}

  Need need() const override {
    return course_->route().kind == TransferKind::send ? Need::a_receiver : Need::a_sender;
  }
  void cancel() override { course_->cancel(); }
  void describe(Awaited& awaited) const override {
    if (course_) course_->describe(awaited);
  }

 private:
  Task work() override { return course_->run(false, false, status); }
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
    if (!messenger.probe(route.pattern)) held.holder->progress().advance_politely();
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
