#include <optional>

#include "src/mpi/request/api.hpp"

namespace plumb::mpi {
namespace {

// A null one does nothing.
struct GeneralizedCallbacks {
  const Front& front;
  int (*query)(void* state, void* status);
  int (*free)(void* state);
  int (*cancel)(void* state, int is_complete);
  void* state;
};

class GeneralizedRequest final : public Request {
 public:
  explicit GeneralizedRequest(const GeneralizedCallbacks& callbacks)
      : Request(nullptr, complete_, false), callbacks_(callbacks) {}

  void report(Status* status) override {
    // Room for any ABI's.
    std::array<int64_t, 4> filled{};
    callbacks_.front.store_status(Status(), filled.data());
    call("query_fn", callbacks_.query, static_cast<void*>(filled.data()));
    if (status) *status = callbacks_.front.load_status(filled.data());
  }

  void cancel() override { call("cancel_fn", callbacks_.cancel, is_done() ? 1 : 0); }

  void release() override {
    if (is_done()) return call("free_fn", callbacks_.free);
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
  template <class... Arguments>
  void call(const char* name, int (*callback)(void*, Arguments...), Arguments... arguments) const {
    const GeneralizedCallbacks callbacks = callbacks_;
    int code = MPI_SUCCESS;
    if (callback) {
      const Unlocked unlocked(library().lock);
      code = callback(callbacks.state, arguments...);
    }
    if (code != MPI_SUCCESS)
      raise(callbacks.front.to_core(error_set, code), "the generalized request's {} returned {}",
            name, code);
  }

  Signal complete_;
  GeneralizedCallbacks callbacks_;
  // A copy of the handle must still work for MPI_Grequest_complete after MPI_Request_free.
  std::optional<Borrowed> kept_;
};

}  // namespace

void api::Grequest_start(const Front& front, AnyFunction* query_fn, AnyFunction* free_fn,
                         AnyFunction* cancel_fn, void* extra_state, RequestHandle& request) {
  const GeneralizedCallbacks callbacks{front, reinterpret_cast<int (*)(void*, void*)>(query_fn),
                                       reinterpret_cast<int (*)(void*)>(free_fn),
                                       reinterpret_cast<int (*)(void*, int)>(cancel_fn),
                                       extra_state};
  request = publish<Request>(*make_ref<GeneralizedRequest>(callbacks), 0);
}

void api::Grequest_complete(Request& request) {
  auto* generalized = dynamic_cast<GeneralizedRequest*>(&request);
  if (!generalized) raise(MPI_ERR_REQUEST, "request is not a generalized request");
  generalized->complete();
}

}  // namespace plumb::mpi
