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
  is_pending_ = has_started_ = true;
  self_ = *this;
  note_owed(true);
  task_.start(finished_, holder->device->scheduler());
  if (!finished_.is_set()) {
    finished_.then(step_);
    if (!holder->is_simulated) leave();
    return;
  }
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
  if (!has_started_) fail(Fault::invalid_argument, "the request has not been started");
  callback_ = std::move(callback);
  note_owed(false);
  if (is_pending_) return;
  self_ = *this;
  // A callback that always registers another must not keep the transports from being polled.
  holder->device->scheduler().defer_to_next_round(step_);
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
  // An exception is about to free its memory too.
  if (std::uncaught_exceptions() != 0) return abandon();
  stop_receiving();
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
    if (!state.has_ended()) state.holder->poll();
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
    state.cancel();
    if (state.is_pending()) state.holder->progress().wake_threads();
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
namespace {

std::vector<Ref<Pending>> pending_requests(Holder& holder, Pending::Need need) {
  std::vector<Ref<Pending>> found;
  for (Pending* request = holder.requests.first(); request;
       request = holder.requests.after(*request))
    if (request->is_pending() && request->need() == need) found.emplace_back(*request);
  return found;
}

}  // namespace

// Callbacks may start further requests, but one that renews whatever is cancelled would never let
// this end.
Task end_requests(Holder& holder, Pending::Need need, bool cancels) {
  constexpr int most_cancelling_rounds = 1000;
  bool found_one = true;
  for (int round = 0; std::exchange(found_one, false); ++round) {
    if (cancels && round == most_cancelling_rounds)
      co_return holder.defer({v1::Error::Kind::invalid_argument,
                              "finalize: a callback keeps starting receives; it must stop "
                              "when its status says `is_cancelled`"});
    for (const Ref<Pending>& request : pending_requests(holder, need)) {
      if (!request->is_pending() || request->must_be_waited_for()) continue;
      found_one = true;
      if (cancels) request->cancel();
      // The helper thread may have ended the run, and left the rest to this thread's next round.
      if (request->end_of_run().is_set())
        co_await holder.device->scheduler().next_round();
      else
        co_await request->end_of_run();
    }
  }
}

void wait_for(Pending& pending) {
  if (pending.has_ended()) return;
  const WaitingFor waiting(pending);
  pending.holder->waiting().wait_until([&] { return pending.has_ended(); });
}

}  // namespace plumb::api
