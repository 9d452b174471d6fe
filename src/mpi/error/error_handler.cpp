#include "src/mpi/error/error_handler.hpp"

#include "src/instance/process.hpp"
#include "src/mpi/error/api.hpp"
#include "src/mpi/error/codes.hpp"
#include "src/mpi/error/line.hpp"

namespace plumb::mpi {
namespace {

// MPI_ERRORS_ABORT too: the smallest thing that can be ended is the job.
class FatalHandler final : public ErrorHandler {
  bool suits(Kind) const override { return true; }
  int handle(const Front& front, Object*, int code, const char* text) override {
    const int status = is_error_code(front, code) ? front.from_core(class_of_code(front, code)) : 0;
    // The line that ends the job names the rank at its start.
    const std::string_view whole = text, call = whole.substr(0, whole.find(':'));
    std::string_view rest = whole.substr(call.size());
    if (rank_of_process() >= 0 && rest.starts_with(": rank "))
      rest.remove_prefix(rest.find(':', 1));
    abort_job(status > 0 && status < 256 ? status : front.from_core(MPI_ERR_UNKNOWN),
              Line().add("{}{} ({})", call, rest, text_of_code(front, code)).text());
  }
};

class ReturningHandler final : public ErrorHandler {
  bool suits(Kind) const override { return true; }
  int handle(const Front& front, Object*, int code, const char*) override {
    return front.from_core(code);
  }
};

class UserHandler final : public ErrorHandler {
 public:
  UserHandler(const Front& front, Kind served, ErrorCallback callback)
      : front_(front), served_(served), callback_(callback) {}

 private:
  bool suits(Kind kind) const override { return kind == served_; }
  int handle(const Front& caller, Object* owner, int code, const char* text) override {
    std::optional<Borrowed> borrowed;
    if (owner) borrowed.emplace(*owner);
    const Slot& slot = owner ? borrowed->slot() : null_served();
    int number = front_.from_core(code);
    Unlocked unlocked(library().lock);
    callback_.call(callback_.function, front_.c_handle(slot), front_.fortran_handle(slot), number,
                   text);
    return caller.from_core(front_.to_core(error_set, number));
  }

  const Slot& null_served() const {
    if (served_ == Kind::file) return MPI_FILE_NULL.slot();
    return served_ == Kind::session ? MPI_SESSION_NULL.slot() : MPI_COMM_NULL.slot();
  }

  const Front& front_;
  Kind served_;
  ErrorCallback callback_;
};

Ref<ErrorHandler> handler_of_files = [] {
  library().handles.bind(MPI_ERRORS_ARE_FATAL.slot(), make_ref<FatalHandler>());
  library().handles.bind(MPI_ERRORS_ABORT.slot(), make_ref<FatalHandler>());
  library().handles.bind(MPI_ERRORS_RETURN.slot(), make_ref<ReturningHandler>());
  return returning_error_handler();
}();

}  // namespace

Ref<ErrorHandler> fatal_error_handler() {
  return resolve<ErrorHandler>(MPI_ERRORS_ARE_FATAL, "errhandler");
}

Ref<ErrorHandler> returning_error_handler() {
  return resolve<ErrorHandler>(MPI_ERRORS_RETURN, "errhandler");
}

Ref<ErrorHandler>& default_file_error_handler() { return handler_of_files; }

void ErrorCallback::call_c(AnyFunction* function, uintptr_t handle, int /*fortran_handle*/,
                           int& code, const char* text) {
  reinterpret_cast<void (*)(void*, int*, ...)>(function)(&handle, &code, text, nullptr);
}

void ErrorCallback::call_fortran(AnyFunction* function, uintptr_t /*handle*/, int fortran_handle,
                                 int& code, const char* /*text*/) {
  reinterpret_cast<void (*)(int*, int*)>(function)(&fortran_handle, &code);
}

ErrhandlerHandle create_error_handler(const Front& front, Kind kind, ErrorCallback callback) {
  if (!callback.function) raise(MPI_ERR_ARG, "the handler's function is a null pointer");
  return publish(make_ref<UserHandler>(front, kind, callback));
}

Ref<ErrorHandler> suitable_error_handler(ErrorHandler& handler, Kind kind) {
  if (!handler.suits(kind)) raise(MPI_ERR_ARG, "errhandler was not made for a {}", name_of(kind));
  return handler;
}

void call_error_handler(const Front& front, int code) {
  throw RoutedFailure(
      {code, fmt::format("the application raised error code {}", front.from_core(code))},
      {nullptr, true});
}

void rethrow_to(ErrorHandler& handler) { throw RoutedFailure(current_failure(), {handler}); }

void api::Errhandler_free(ErrhandlerHandle& errhandler) {
  retire<ErrorHandler>(errhandler, "errhandler");
}

}  // namespace plumb::mpi
