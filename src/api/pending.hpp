#pragma once

#include "src/api/holder.hpp"
#include "src/events/waiting.hpp"

namespace plumb::v1 {

// The operation behind a request. It keeps itself alive while it is pending or has a callback to
// run, and lets go of the device when it has ended for good. All but the destructor need the lock.
struct Request::State : Counted, ListNode<api::Holder> {
  State(std::shared_ptr<api::Holder> by, const char* call, bool persistent);

  Pool& pool() const { return holder->device->pool(); }
  bool is_pending() const { return is_pending_; }
  // Its callback has been taken up too.
  bool has_ended() const { return !is_pending_ && !callback_; }
  bool must_be_waited_for() const { return is_pending_ && has_owner_ && !callback_; }

  // Set when the run has ended; those who await it go on after its callback.
  Signal& end_of_run() { return finished_; }

  void start();
  void then(std::function<void(const Status&)> callback);
  void withdraw_callback();
  // Once it has ended. Throws what it failed with.
  Status result();
  // The application's Request has gone.
  void disown();
  // Ends it now, and for good.
  virtual void abandon();

  enum class Need { all_members, a_sender, a_receiver, nobody };
  // What it takes from other ranks for it to end.
  virtual Need need() const = 0;
  virtual void cancel();
  // The part of that which no other rank counts on.
  virtual void stop_receiving() {}
  virtual void describe(Awaited& awaited) const { ++awaited.others; }

  const std::shared_ptr<api::Holder> holder;
  uint32_t sites = 0;

 protected:
  // One run. It may fill in `status`.
  virtual plumb::Task work() = 0;
  // That run goes on after its call has returned, so the helper thread may have to drive it.
  virtual void leave() {}
  // Lets go of all that refers to the device.
  virtual void release() {}
  void fail_with(std::exception_ptr failure);

  Status status;
  const char* const call;

 private:
  class Step final : public Work {
   public:
    explicit Step(State& state) : state_(state) {}
    void run() override { state_.proceed(); }
    ThreadRule thread_rule() const override { return {.needs_caller = true}; }

   private:
    State& state_;
  };
  void proceed();
  void finish();
  void retire();
  void note_owed(bool is_owed);

  const bool is_persistent_;
  bool has_started_ = false;
  bool is_pending_ = false;
  bool has_owner_ = true;
  std::function<void(const Status&)> callback_;
  Signal finished_;
  Step step_{*this};
  plumb::Task task_;
  Ref<State> self_;
};

}  // namespace plumb::v1

namespace plumb::api {

// Gives the application the request, which is started unless it is persistent.
template <class Handle = v1::Request>
Handle hand_over(Ref<Pending> pending, bool starts) {
  if (starts) pending->start();
  Handle handle;
  Internals::state(handle) = pending.disown();
  return handle;
}

// Runs `body(pending)` as a call of the application's.
template <class Body>
decltype(auto) enter(Pending* pending, From from, Body body) {
  if (!pending) refuse(from.call, "the request is empty, or has been moved from");
  return enter(pending->holder->lock, from, [&]() -> decltype(auto) { return body(*pending); });
}

// Tells the hang report of something that has `describe`.
template <class Subject>
class WaitingFor final : DescribedWait {
 public:
  explicit WaitingFor(const Subject& subject) : subject_(subject) {}

 private:
  void describe(Awaited& awaited) const override { subject_.describe(awaited); }
  const Subject& subject_;
};

void wait_for(Pending& pending);
// For finalize: lets the requests with that need end. Those that the application has yet to wait
// for are leaks, and are left alone.
Task end_requests(Holder& holder, Pending::Need need, bool cancels);

}  // namespace plumb::api
