#include "src/mpi/error/error_handler.hpp"

// With its definitions: Clang cannot link to the format_to in a libfmt that GCC built.
#include <fmt/format.h>

#include "src/audit/failure/failure.hpp"
#include "src/mpi/base/entry.hpp"
#include "src/mpi/error/api.hpp"
#include "src/mpi/error/codes.hpp"
#include "src/mpi/runtime/extension.hpp"
#include "src/mpi/runtime/runtime.hpp"

namespace plumb::mpi {
namespace {

// Messages are built on the stack, so that an error can be told when memory has run out.
class Line {
 public:
  template <class... Args>
  Line& add(fmt::format_string<Args...> format, Args&&... args) {
    const size_t room = sizeof text_ - 1 - size_;
    size_ = fmt::format_to_n(text_ + size_, room, format, std::forward<Args>(args)...).out - text_;
    return *this;
  }
  const char* text() const { return text_; }

 private:
  char text_[2048] = {};
  size_t size_ = 0;
};

// MPI_ERRORS_ABORT too: the smallest thing that can be ended is the job.
class FatalHandler final : public ErrorHandler {
  bool suits(Kind) const override { return true; }
  int handle(Object*, int code, const char* text) override {
    const int error_class = is_error_code(code) ? class_of_code(code) : MPI_ERR_UNKNOWN;
    const bool fits_status = error_class > 0 && error_class < 256;
    // The line that ends the job names the rank at its start.
    const std::string_view whole = text, call = whole.substr(0, whole.find(':'));
    std::string_view rest = whole.substr(call.size());
    if (rank_of_process() >= 0 && rest.starts_with(": rank "))
      rest.remove_prefix(rest.find(':', 1));
    abort_job(fits_status ? error_class : MPI_ERR_UNKNOWN,
              Line().add("{}{} ({})", call, rest, text_of_code(code)).text());
  }
};

class ReturningHandler final : public ErrorHandler {
  bool suits(Kind) const override { return true; }
  int handle(Object*, int code, const char*) override { return code; }
};

class UserHandler final : public ErrorHandler {
 public:
  UserHandler(Kind served, ErrorCallback callback) : served_(served), callback_(callback) {}

 private:
  bool suits(Kind kind) const override { return kind == served_; }
  int handle(Object* owner, int code, const char* text) override {
    std::optional<Borrowed> borrowed;
    if (owner) borrowed.emplace(*owner);
    void* handle = owner ? borrowed->as<void*>() : null_handle_served();
    const MPI_Fint fortran_handle = owner ? borrowed->fortran() : 0;
    Unlocked unlocked(library().lock);
    callback_.call(callback_.function, handle, fortran_handle, code, text);
    return code;
  }

  void* null_handle_served() const {
    if (served_ == Kind::file) return MPI_FILE_NULL;
    return served_ == Kind::session ? static_cast<void*>(MPI_SESSION_NULL) : MPI_COMM_NULL;
  }

  Kind served_;
  ErrorCallback callback_;
};

// How an error is to be handled, where the call knows better than the boundary.
struct Routing {
  // Instead of the handler of the call's own object.
  Ref<ErrorHandler> handler;
  // MPI_X_call_errhandler: the handler hears of it, but the call has not failed.
  bool requested = false;
};

struct RoutedFailure : Failure {
  RoutedFailure(Failure failure, Routing how)
      : Failure(std::move(failure)), routing(std::move(how)) {}
  Routing routing;
};

Routing current_routing() {
  try {
    throw;
  } catch (const RoutedFailure& failure) {
    return failure.routing;
  } catch (...) {
    return {};
  }
}

// Null where the default handler of files, or none at all, is to hear of it.
Object* who_hears(const Failure& failure, Kind kind, const void* handle) {
  if (failure.owner && failure.owner->error_handler()) return failure.owner.get();
  const auto* slot = static_cast<const Slot*>(handle);
  if (slot && slot->mark == Slot::mark_of(kind) && slot->object && slot->object->error_handler())
    return slot->object;
  return current_runtime && kind != Kind::file ? current_runtime->world.get() : nullptr;
}

class PredefinedHandlers final : Extension {
 public:
  PredefinedHandlers() {
    library().handles.bind(MPI_ERRORS_ARE_FATAL, make_ref<FatalHandler>());
    library().handles.bind(MPI_ERRORS_ABORT, make_ref<FatalHandler>());
    library().handles.bind(MPI_ERRORS_RETURN, make_ref<ReturningHandler>());
    of_files = returning_error_handler();
  }
  void stop() override { of_files = returning_error_handler(); }

  Ref<ErrorHandler> of_files;
} predefined_handlers;

}  // namespace

Ref<ErrorHandler> fatal_error_handler() {
  return resolve<ErrorHandler>(MPI_ERRORS_ARE_FATAL, "errhandler");
}

Ref<ErrorHandler> returning_error_handler() {
  return resolve<ErrorHandler>(MPI_ERRORS_RETURN, "errhandler");
}

Ref<ErrorHandler>& default_file_error_handler() { return predefined_handlers.of_files; }

int handle_current_exception(Kind kind, const void* handle) {
  const struct Forgetting {
    ~Forgetting() { audit::forget_sides_of_error(); }
  } forgetting;
  const Routing routing = current_routing();
  const Failure failure = current_failure();
  // The handler may free both itself and its object.
  const Ref<Object> owner(routing.handler ? nullptr : who_hears(failure, kind, handle));
  Ref<ErrorHandler> handler = fatal_error_handler();
  if (routing.handler)
    handler = routing.handler;
  else if (owner)
    handler = *owner->error_handler();
  else if (current_runtime && kind == Kind::file)
    handler = default_file_error_handler();

  Line line;
  line.add("{}: ", Entry::current() ? Entry::current()->name : "MPI");
  if (rank_of_process() >= 0) line.add("rank {}: ", rank_of_process());
  line.add("{}", failure.message);
  if (!routing.requested) remember_detail(failure.code, line.text());
  const int code = handler->handle(owner.get(), failure.code, line.text());
  return routing.requested ? MPI_SUCCESS : code;
}

void ErrorCallback::call_c(Function function, void* handle, MPI_Fint, int& code, const char* text) {
  reinterpret_cast<void (*)(void**, int*, ...)>(function)(&handle, &code, text, nullptr);
}

void ErrorCallback::call_fortran(Function function, void*, MPI_Fint handle, int& code,
                                 const char*) {
  reinterpret_cast<void (*)(MPI_Fint*, MPI_Fint*)>(function)(&handle, &code);
}

MPI_Errhandler create_error_handler(Kind kind, ErrorCallback callback) {
  if (!callback.function) raise(MPI_ERR_ARG, "the handler's function is a null pointer");
  return publish(make_ref<UserHandler>(kind, callback));
}

Ref<ErrorHandler> suitable_error_handler(ErrorHandler& handler, Kind kind) {
  if (!handler.suits(kind)) raise(MPI_ERR_ARG, "errhandler was not made for a {}", name_of(kind));
  return handler;
}

void call_error_handler(int code) {
  throw RoutedFailure({code, fmt::format("the application raised error code {}", code)},
                      {nullptr, true});
}

void rethrow_to(ErrorHandler& handler) { throw RoutedFailure(current_failure(), {handler}); }

namespace api {

void Errhandler_free(MPI_Errhandler& errhandler) { retire<ErrorHandler>(errhandler, "errhandler"); }

void Comm_create_errhandler(MPI_Comm_errhandler_function* function, MPI_Errhandler& errhandler) {
  errhandler = create_error_handler(Kind::communicator, function);
}

void Comm_set_errhandler(Comm& comm, ErrorHandler& errhandler) {
  comm.set_error_handler(suitable_error_handler(errhandler, Kind::communicator));
}

void Comm_get_errhandler(Comm& comm, MPI_Errhandler& errhandler) {
  errhandler = publish(*comm.error_handler());
}

void Comm_call_errhandler(Comm&, int errorcode) { call_error_handler(errorcode); }

}  // namespace api
}  // namespace plumb::mpi
