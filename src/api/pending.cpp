#include "src/api/pending.hpp"

namespace plumb::v1 {

Request::State::State(std::shared_ptr<api::Holder> by, const char* call, bool persistent)
    : holder(std::move(by)), call(call), is_persistent_(persistent) {
  holder->requests.push_back(*this);
}

// The audit counts a request from its start until it ends or is given a callback.
void Request::State::note_owed(bool is_owed) {
  if (!holder->holding_events) return;
  if (is_owed)
    holder->holding_events->acquired(held_request, sites);
  else
    holder->holding_events->released(sites);
}

void Request::State::start() {
  if (!has_ended()) fail(Fault::invalid_argument, "the request is still pending");
  if (!linked())
    fail(Fault::invalid_argument, "{}",
         is_persistent_ ? "the request's device has been finalized"
                        : "the request was not made by `prepare`");
  status = {};
  finished_.clear();
  task_ = work();
  is_pending_ = true;
  self_ = *this;
  note_owed(true);
  task_.start(finished_, holder->device->scheduler());
  if (!finished_.is_set()) return finished_.then(step_);
  finish();
  self_ = nullptr;
}

void Request::State::fail_with(std::exception_ptr failure) {
  try {
    std::rethrow_exception(std::move(failure));
  } catch (const plumb::Error& error) {
    status.failure = std::make_exception_ptr(api::public_error(error, call));
  } catch (...) {
    status.failure = std::current_exception();
  }
}

void Request::State::finish() {
  try {
    task_.rethrow();
  } catch (...) {
    fail_with(std::current_exception());
  }
  task_ = {};
  is_pending_ = false;
  note_owed(false);
  if (!is_persistent_ || !has_owner_) retire();
}

void Request::State::retire() {
  release();
  unlink();
}

void Request::State::proceed() {
  const Ref<State> self = std::move(self_);
  if (is_pending_) finish();
  if (!callback_) return;
  std::function<void(const Status&)> callback = std::exchange(callback_, nullptr);
  const Status ended = status;
  // What the callback owns is destroyed without the lock too.
  holder->call_back([&] { std::exchange(callback, nullptr)(ended); });
}

void Request::State::then(std::function<void(const Status&)> callback) {
  if (!callback) fail(Fault::invalid_argument, "the callback is empty");
  if (callback_) fail(Fault::invalid_argument, "the request has a callback already");
  if (!holder->device) fail(Fault::invalid_argument, "the request's device has been finalized");
  callback_ = std::move(callback);
  note_owed(false);
  if (is_pending_) return;
  self_ = *this;
  holder->device->scheduler().defer(step_);
}

void Request::State::withdraw_callback() {
  callback_ = nullptr;
  if (is_pending_) return;
  step_.unlink();
  self_ = nullptr;
}

Status Request::State::result() {
  if (status.failure) std::rethrow_exception(status.failure);
  return status;
}

void Request::State::cancel() { fail(Fault::invalid_argument, "only a transfer can be cancelled"); }

void Request::State::disown() {
  const bool is_dropped = must_be_waited_for() && need() != Need::nobody;
  has_owner_ = false;
  if (!is_pending_ && linked()) retire();
  if (!is_dropped) return;
  note_owed(false);
  holder->defer(
      {Error::Kind::invalid_argument, fmt::format("the request from {} was destroyed while it was "
                                                  "pending; wait for it, or give it a callback",
                                                  call)});
  if (need() == Need::a_sender) cancel();
}

void Request::State::abandon() {
  const Ref<State> self(*this);
  step_.unlink();
  task_ = {};
  retire();
  if (std::exchange(is_pending_, false))
    fail_with(std::make_exception_ptr(plumb::Error(
        Fault::unavailable, "the device was finalized before the operation had ended")));
  if (callback_)
    holder->device->scheduler().defer(step_);
  else
    self_ = nullptr;
}

Request::~Request() {
  if (!state_) return;
  const api::Releasing releasing(state_->holder);
  Ref<State>::adopt(state_)->disown();
}

void Request::start() {
  api::enter(state_, PLUMB_FROM("Request::start"), [](State& state) { state.start(); });
}

bool Request::test() {
  return api::enter(state_, PLUMB_FROM("Request::test"), [](State& state) {
    if (!state.has_ended()) state.holder->progress().advance_politely();
    return state.has_ended();
  });
}

Status Request::wait() {
  return api::enter(state_, PLUMB_FROM("Request::wait"), [](State& state) {
    const Ref<State> kept(state);
    api::wait_for(state);
    return state.result();
  });
}

void Request::then(std::function<void(const Status&)> callback) {
  api::enter(state_, PLUMB_FROM("Request::then"), [&](State& state) {
    state.then(std::move(callback));
    state.holder->progress().wake_threads();
  });
}

void Request::cancel() {
  api::enter(state_, PLUMB_FROM("Request::cancel"), [](State& state) {
    if (!state.is_pending()) return;
    state.cancel();
    state.holder->progress().wake_threads();
  });
}

bool Request::has_ended() const {
  return api::enter(state_, PLUMB_FROM("co_await"), [](State& state) { return state.has_ended(); });
}

void Request::withdraw_callback() noexcept {
  if (!state_) return;
  const api::Releasing releasing(state_->holder);
  state_->withdraw_callback();
}

}  // namespace plumb::v1

namespace plumb::api {

void wait_for(Pending& pending) {
  if (pending.has_ended()) return;
  const WaitingFor waiting(pending);
  pending.holder->waiting().wait_until([&] { return pending.has_ended(); });
}

}  // namespace plumb::api
