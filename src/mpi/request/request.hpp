#pragma once

#include "src/mpi/base/status.hpp"
#include "src/mpi/runtime/runtime.hpp"

// This folder has the base of all requests, and the calls that start, test and wait for them.
namespace plumb::mpi {

// An operation that the application waits for. Hand it over with `publish<Request>(request)`.
// One that is freed while active lives on until it is done.
class Request : public Object, ListNode<Request> {
 public:
  static constexpr Kind own_kind = Kind::request;

  // From a shard's pool: see `make_request`.
  static void* operator new(size_t bytes, Services& shard) {
    bytes += sizeof(Prefix);
    return new (shard.pool.allocate(bytes)) Prefix{&shard.pool, bytes} + 1;
  }
  static void* operator new(size_t bytes) { return operator new(bytes, device().services()); }
  static void operator delete(void* block) {
    Prefix* prefix = static_cast<Prefix*>(block) - 1;
    prefix->pool->release(prefix, prefix->bytes);
  }
  static void operator delete(void* block, Services& /*shard*/) { operator delete(block); }

  // Its lock is enough to start, test and complete this request.
  Services& shard() const { return shard_; }
  Signal& done() const { return *done_; }
  // Its caller is about to return to the application.
  void leave() {
    if (active_ && !is_done()) shard_.progress.leave_work(weight_);
  }
  bool is_done() const { return done_->is_set(); }
  bool was_done_before(const Request& other) const { return done_->was_set_before(*other.done_); }
  bool is_active() const { return active_; }
  bool is_persistent() const { return persistent_; }
  Object* owner() const { return owner_.get(); }

  // Once done: fills `status`, which may be null, and throws if the operation failed. It may be
  // called more than once.
  virtual void report(Status* status) = 0;
  virtual void cancel() {}
  // The communicator's rank and the tag that a send or receive waits for; false for other work.
  virtual bool describe_peer(bool& /*is_send*/, int& /*rank*/, int& /*tag*/) const { return false; }
  // MPI_Start. The request is persistent and inactive.
  void start();
  // The application has seen it complete; a persistent request may now be started again.
  void deactivate() { active_ = false; }
  // Runs just before the application's handle goes, by completion or by MPI_Request_free.
  virtual void release() {}
  // Keeps it alive, without a handle, until it is done.
  void detach();

 protected:
  // `owner` gives the error handler, and is kept alive. A persistent request begins inactive; any
  // other begins active, and its class starts the work itself.
  Request(Object* owner, Signal& done, bool persistent, Services& shard = device().services(),
          size_t weight = 0)
      : Object(own_kind),
        shard_(shard),
        weight_(weight),
        owner_(owner),
        done_(&done),
        active_(!persistent),
        persistent_(persistent) {}

  // For a persistent request: clear the signal, and begin the work again.
  virtual void restart() {}
  // For a task that will move so many bytes.
  void weigh(size_t bytes) {
    if (bytes >= Progress::least_overlapped) weight_ = bytes;
  }

 private:
  friend class DetachedRequests;
  friend class List<Request, Request>;
  struct Prefix {
    Pool* pool;
    size_t bytes;
  };

  Services& shard_;
  // As for Progress::leave_work.
  size_t weight_;
  Ref<Object> owner_;
  Signal* done_;
  bool active_;
  bool persistent_;
};

// For a request that belongs to a shard, which its constructor must name too.
template <class T, class... Args>
Ref<T> make_request(Services& shard, Args&&... args) {
  return Ref<T>(new (shard) T(std::forward<Args>(args)...));
}

template <>
inline RequestHandle publish<Request>(Request& object) {
  RequestHandle handle = publish(object, object.shard().shard);
  object.leave();
  return handle;
}

// Takes back the application's handle, even if the request's `release` fails.
inline void release_request(RequestHandle handle, Request& request) {
  try {
    request.release();
  } catch (...) {
    retire<Request>(handle, "request");
    throw;
  }
  library().handles.retire(request);
}

// Waits for every active request of `owner`, also for those that were freed.
void wait_for_requests_on(const Object& owner);

// A request whose work is a coroutine. A derived class whose members the coroutine uses calls
// `abandon()` in its destructor.
class TaskRequest : public Request {
 public:
  explicit TaskRequest(Object* owner, bool persistent = false,
                       Services& shard = device().services(),
                       size_t weight = Progress::chain_of_steps)
      : Request(owner, finished_, persistent, shard, weight) {}

  void launch(Task task) {
    finished_.clear();
    task_ = std::move(task);
    task_.start(finished_, shard().messenger.scheduler());
  }
  void report(Status* into) override {
    set_status(into, status.source, status.tag, status.bytes);
    task_.rethrow();
  }
  void abandon() override { task_ = {}; }

  // What the wait reports; empty unless the task fills it.
  Status status;

 private:
  Signal finished_;
  Task task_;
};

}  // namespace plumb::mpi
