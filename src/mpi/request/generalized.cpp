#include "src/mpi/request/generalized.hpp"

#include <optional>

#include "src/mpi/request/api.hpp"

namespace plumb::mpi {
namespace {

class GeneralizedRequest final : public Request {
 public:
  explicit GeneralizedRequest(std::unique_ptr<GeneralizedCallbacks> callbacks)
      : Request(nullptr, complete_, false), callbacks_(std::move(callbacks)) {}

  void report(MPI_Status* status) override {
    MPI_Status filled{};
    set_empty_status(&filled);
    call("query_fn", [&] { return callbacks_->query(filled); });
    set_status(status, filled.MPI_SOURCE, filled.MPI_TAG, filled._ucount, filled._cancelled != 0);
  }

  void cancel() override {
    const bool complete = is_done();
    call("cancel_fn", [&] { return callbacks_->cancel(complete); });
  }

  void release() override {
    if (is_done()) return call("free_fn", [&] { return callbacks_->free(); });
    kept_.emplace(*this);
  }

  void complete() {
    if (is_done()) raise(MPI_ERR_REQUEST, "request has been completed before");
    complete_.set(device().scheduler());
    device().progress().wake_threads();
    if (!kept_) return;
    const Ref<Request> self(*this);
    kept_.reset();
    release();
  }

  void abandon() override { kept_.reset(); }

 private:
  template <class Callback>
  static void call(const char* name, Callback callback) {
    int code = MPI_SUCCESS;
    {
      const Unlocked unlocked(library().lock);
      code = callback();
    }
    if (code != MPI_SUCCESS) raise(code, "the generalized request's {} returned {}", name, code);
  }

  Signal complete_;
  std::unique_ptr<GeneralizedCallbacks> callbacks_;
  // A copy of the handle must still work for MPI_Grequest_complete after MPI_Request_free.
  std::optional<Borrowed> kept_;
};

class CallbacksInC final : public GeneralizedCallbacks {
 public:
  CallbacksInC(MPI_Grequest_query_function* query, MPI_Grequest_free_function* free,
               MPI_Grequest_cancel_function* cancel, void* state)
      : query_(query), free_(free), cancel_(cancel), state_(state) {}

  int query(MPI_Status& status) override { return query_ ? query_(state_, &status) : MPI_SUCCESS; }
  int free() override { return free_ ? free_(state_) : MPI_SUCCESS; }
  int cancel(bool complete) override { return cancel_ ? cancel_(state_, complete) : MPI_SUCCESS; }

 private:
  MPI_Grequest_query_function* query_;
  MPI_Grequest_free_function* free_;
  MPI_Grequest_cancel_function* cancel_;
  void* state_;
};

}  // namespace

MPI_Request start_generalized_request(std::unique_ptr<GeneralizedCallbacks> callbacks) {
  return publish<Request>(*make_ref<GeneralizedRequest>(std::move(callbacks)), 0);
}

void api::Grequest_start(MPI_Grequest_query_function* query_fn, MPI_Grequest_free_function* free_fn,
                         MPI_Grequest_cancel_function* cancel_fn, void* extra_state,
                         MPI_Request& request) {
  request = start_generalized_request(
      std::make_unique<CallbacksInC>(query_fn, free_fn, cancel_fn, extra_state));
}

void api::Grequest_complete(Request& request) {
  auto* generalized = dynamic_cast<GeneralizedRequest*>(&request);
  if (!generalized) raise(MPI_ERR_REQUEST, "request is not a generalized request");
  generalized->complete();
}

}  // namespace plumb::mpi
