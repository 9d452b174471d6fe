#include "src/abi/c/languages.hpp"

#include <mutex>

#include "src/abi/c/boundary.hpp"
#include "src/abi/c/conversion.hpp"
#include "src/mpi/attribute/keyval.hpp"
#include "src/mpi/comm/comm.hpp"
#include "src/mpi/op/api.hpp"
#include "src/mpi/window/window.hpp"

namespace plumb::mpi {
namespace {

// What a generated entry point does around its implementation.
template <class Body>
int enter(const char* call, void* caller, Kind kind, const void* handle, Body body) {
  Entry entry(call, caller);
  try {
    body();
    return MPI_SUCCESS;
  } catch (...) {
    return handle_current_exception(kind, handle);
  }
}

Annotated& resolve_annotated(Kind kind, void* handle) {
  if (kind == Kind::datatype)
    return resolve<Datatype>(static_cast<MPI_Datatype>(handle), "datatype");
  if (kind == Kind::window) return resolve<Window>(static_cast<MPI_Win>(handle), "win");
  return resolve<Comm>(static_cast<MPI_Comm>(handle), "comm");
}

template <class Body>
int enter_with_owner(const char* call, void* caller, Kind kind, MPI_Fint owner, Body body) {
  void* handle = from_fortran(kind, owner);
  // A datatype has no error handler.
  const bool is_datatype = kind == Kind::datatype;
  return enter(call, caller, is_datatype ? Kind::communicator : kind,
               is_datatype ? nullptr : handle, [&] { body(resolve_annotated(kind, handle)); });
}

Language language_of(FortranWidth width) {
  return width == FortranWidth::integer ? Language::fortran_integer : Language::fortran_address;
}

class ThrowingHandler final : public ErrorHandler {
 public:
  explicit ThrowingHandler(void (*throw_exception)(int)) : throw_exception_(throw_exception) {}
  bool suits(Kind /*kind*/) const override { return true; }
  int handle(Object* /*owner*/, int code, const char* /*text*/) override {
    Unlocked unlocked(library().lock);
    throw_exception_(code);
    return code;
  }

 private:
  void (*throw_exception_)(int);
};

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

CommShape plumb_comm_shape(MPI_Comm handle) {
  const Entry entry("a collective", __builtin_return_address(0));
  try {
    const Comm& comm = resolve<Comm>(handle, "comm");
    const Topology* topology = comm.topology();
    return {comm.rank(), comm.peers().size(),
            topology ? static_cast<int>(topology->sources().size()) : 0,
            topology ? static_cast<int>(topology->destinations().size()) : 0};
  } catch (const Failure&) {
    return {};  // The call that these lengths are for will report it.
  }
}

int plumb_refuse(const char* call, MPI_Comm comm) {
  return enter(call, __builtin_return_address(0), Kind::communicator, comm,
               [&] { reject_unsupported(call); });
}

int plumb_create_error_handler(const char* call, Kind kind, ErrorHandlerCaller* caller,
                               AnyFunction* function, MPI_Errhandler* errhandler) {
  return enter(call, __builtin_return_address(0), Kind::communicator, nullptr, [&] {
    *errhandler = create_error_handler(kind, ErrorCallback{function, caller});
  });
}

int plumb_create_fortran_error_handler(const char* call, Kind kind, AnyFunction* function,
                                       MPI_Errhandler* errhandler) {
  return plumb_create_error_handler(call, kind, ErrorCallback::call_fortran, function, errhandler);
}

void plumb_define_cxx_error_handler(void (*throw_exception)(int code)) {
  const std::lock_guard guard(library().lock);
  auto* slot = reinterpret_cast<Slot*>(&ompi_mpi_errors_throw_exceptions);
  if (!slot->object) library().handles.bind(slot, make_ref<ThrowingHandler>(throw_exception));
}

int plumb_create_fortran_op(AnyFunction* function, int commute, MPI_Op* op) {
  return enter("MPI_Op_create", __builtin_return_address(0), Kind::communicator, nullptr, [&] {
    api::Op_create(reinterpret_cast<MPI_User_function*>(function), commute, *op);
    resolve<Op>(*op, "op").use_fortran_convention();
  });
}

// MPI::Op::Init calls it on the op that it has just made.
void ompi_op_set_cxx_callback(MPI_Op op, MPI_User_function* function) {
  enter("MPI_Op_create", __builtin_return_address(0), Kind::communicator, nullptr,
        [&] { resolve<Op>(op, "op").set_cxx_callback(function); });
}

int plumb_create_fortran_keyval(const char* call, Kind kind, FortranWidth width,
                                AnyFunction* copy_fn, AnyFunction* delete_fn, MPI_Aint extra_state,
                                int* keyval) {
  return enter(call, __builtin_return_address(0), Kind::communicator, nullptr, [&] {
    *keyval = create_keyval(kind, {language_of(width), copy_fn, delete_fn, extra_state});
  });
}

int plumb_set_fortran_attribute(const char* call, Kind kind, MPI_Fint owner, int keyval,
                                FortranWidth width, MPI_Aint value) {
  return enter_with_owner(call, __builtin_return_address(0), kind, owner, [&](Annotated& object) {
    set_attribute(object, keyval, {language_of(width), value});
  });
}

int plumb_get_fortran_attribute(const char* call, Kind kind, MPI_Fint owner, int keyval,
                                MPI_Aint* value, int* flag) {
  return enter_with_owner(call, __builtin_return_address(0), kind, owner, [&](Annotated& object) {
    *flag = get_fortran_attribute(object, keyval, *value) ? 1 : 0;
  });
}
}
#pragma GCC visibility pop
}  // namespace plumb::mpi
