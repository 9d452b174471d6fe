#include "src/abi/common/languages.hpp"

#include <mutex>

#include "src/abi/common/converters.hpp"
#include "src/mpi/attribute/keyval.hpp"
#include "src/mpi/comm/comm.hpp"
#include "src/mpi/op/api.hpp"
#include "src/mpi/window/window.hpp"

namespace plumb::mpi {
namespace {

using abi::front;

template <Kind kind>
Handle<kind> from_fortran(int handle) {
  return abi::to_core<kind>(abi::from_integer<kind>(handle));
}

// What a generated entry point does around its implementation.
template <class Body>
int enter(const char* call, void* caller, Owner owner, Body body) {
  Entry entry(call, caller);
  try {
    body();
    return MPI_SUCCESS;
  } catch (...) {
    return call_failed(front, owner);
  }
}

template <class Body>
int enter_with_owner(const char* call, void* caller, Kind kind, int owner, Body body) {
  // A datatype has no error handler.
  if (kind == Kind::datatype)
    return enter(call, caller, {},
                 [&] { body(resolve<Datatype>(from_fortran<Kind::datatype>(owner), "datatype")); });
  if (kind == Kind::window) {
    const WinHandle win = from_fortran<Kind::window>(owner);
    return enter(call, caller, {kind, win.slot}, [&] { body(resolve<Window>(win, "win")); });
  }
  const CommHandle comm = from_fortran<Kind::communicator>(owner);
  return enter(call, caller, {kind, comm.slot}, [&] { body(resolve<Comm>(comm, "comm")); });
}

Language language_of(FortranWidth width) {
  return width == FortranWidth::integer ? Language::fortran_integer : Language::fortran_address;
}

class ThrowingHandler final : public ErrorHandler {
 public:
  explicit ThrowingHandler(void (*throw_exception)(int)) : throw_exception_(throw_exception) {}

  bool suits(Kind /*kind*/) const override { return true; }
  int handle(const Front& caller, Object* /*owner*/, int code, const char* /*text*/) override {
    Unlocked unlocked(library().lock);
    throw_exception_(front.from_core(code));
    return caller.from_core(code);
  }

 private:
  void (*throw_exception_)(int);
};

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

CommShape plumb_comm_shape(int handle) {
  const Entry entry("a collective", __builtin_return_address(0));
  try {
    const Comm& comm = resolve<Comm>(from_fortran<Kind::communicator>(handle), "comm");
    const Topology* topology = comm.topology();
    return {comm.rank(), comm.peers().size(),
            topology ? static_cast<int>(topology->sources().size()) : 0,
            topology ? static_cast<int>(topology->destinations().size()) : 0};
  } catch (const Failure&) {
    return {};  // The call that these lengths are for will report it.
  }
}

int plumb_refuse(const char* call, int comm) {
  return enter(call, __builtin_return_address(0),
               {Kind::communicator, from_fortran<Kind::communicator>(comm).slot},
               [&] { reject_unsupported(call); });
}

int plumb_refuse_section(const char* call, Kind kind, int owner, const char* argument) {
  Slot* slot = kind == Kind::window ? from_fortran<Kind::window>(owner).slot
               : kind == Kind::file ? from_fortran<Kind::file>(owner).slot
                                    : from_fortran<Kind::communicator>(owner).slot;
  return enter(call, __builtin_return_address(0), {kind, slot}, [&] {
    raise(MPI_ERR_BUFFER,
          "{} is an array section with gaps, which this call cannot step over; pass a "
          "contiguous array",
          argument);
  });
}

int plumb_create_error_handler(const char* call, Kind kind, ErrorHandlerCaller* caller,
                               AnyFunction* function, int* errhandler) {
  return enter(call, __builtin_return_address(0), {}, [&] {
    const ErrorCallback callback{function, caller ? caller : ErrorCallback::call_fortran};
    *errhandler = front.fortran_handle(*create_error_handler(front, kind, callback).slot);
  });
}

void plumb_define_cxx_error_handler(void (*throw_exception)(int code)) {
  const std::lock_guard guard(library().lock);
  Slot& slot = MPIX_ERRORS_THROW.slot();
  if (!slot.object) library().handles.bind(slot, make_ref<ThrowingHandler>(throw_exception));
}

int plumb_create_fortran_op(AnyFunction* function, int commute, int* op) {
  return enter("MPI_Op_create", __builtin_return_address(0), {}, [&] {
    OpHandle made;
    api::Op_create(front, function, commute, made);
    resolve<Op>(made, "op").set_convention(Op::Convention::fortran);
    *op = front.fortran_handle(*made.slot);
  });
}

int plumb_set_cxx_op_callback(int op, AnyFunction* callback) {
  return enter("MPI_Op_create", __builtin_return_address(0), {},
               [&] { resolve<Op>(from_fortran<Kind::op>(op), "op").set_cxx_callback(callback); });
}

int plumb_create_fortran_keyval(const char* call, Kind kind, FortranWidth width,
                                AnyFunction* copy_fn, AnyFunction* delete_fn, int64_t extra_state,
                                int* keyval) {
  return enter(call, __builtin_return_address(0), {}, [&] {
    *keyval = create_keyval(kind, {front, language_of(width), copy_fn, delete_fn, extra_state});
  });
}

int plumb_set_fortran_attribute(const char* call, Kind kind, int owner, int keyval,
                                FortranWidth width, int64_t value) {
  return enter_with_owner(call, __builtin_return_address(0), kind, owner, [&](Annotated& object) {
    set_attribute(object, front.to_core(keyval_set, keyval), {language_of(width), value});
  });
}

int plumb_get_fortran_attribute(const char* call, Kind kind, int owner, int keyval, int64_t* value,
                                int* flag) {
  return enter_with_owner(call, __builtin_return_address(0), kind, owner, [&](Annotated& object) {
    *flag = get_fortran_attribute(front, object, front.to_core(keyval_set, keyval), *value) ? 1 : 0;
  });
}
}
#pragma GCC visibility pop

}  // namespace plumb::mpi
