#pragma once

// What the C library offers those of Fortran and C++ beyond MPI's interface. Handles are Fortran's.
// Each function that returns int is an entry point, which reports errors under the name `call`.

#include "src/mpi/base/kind.hpp"

namespace plumb::mpi {

// Calls an error handler's `function` in the way of its language. `handle` is a C handle.
using ErrorHandlerCaller = void(AnyFunction* function, uintptr_t handle, int fortran_handle,
                                int& code, const char* text);

// The lengths of array arguments that a communicator implies. All are 0 if it is not valid.
struct CommShape {
  int rank;
  int peers;
  int indegree;
  int outdegree;
};

// MPI-1's Fortran attributes are default INTEGERs; the later ones are as wide as an address.
enum class FortranWidth { integer, address };

}  // namespace plumb::mpi

#pragma GCC visibility push(default)
extern "C" {

plumb::mpi::CommShape plumb_comm_shape(int comm);
// Raises MPI_ERR_UNSUPPORTED_OPERATION on `comm`.
int plumb_refuse(const char* call, int comm);
// Raises MPI_ERR_BUFFER on `owner`, for an array section whose gaps the call cannot step over.
int plumb_refuse_section(const char* call, plumb::mpi::Kind kind, int owner, const char* argument);

// `caller` is null for a Fortran subroutine.
int plumb_create_error_handler(const char* call, plumb::mpi::Kind kind,
                               plumb::mpi::ErrorHandlerCaller* caller,
                               plumb::mpi::AnyFunction* function, int* errhandler);
// Gives MPI::ERRORS_THROW_EXCEPTIONS its meaning.
void plumb_define_cxx_error_handler(void (*throw_exception)(int code));

int plumb_create_fortran_op(plumb::mpi::AnyFunction* function, int commute, int* op);
// The op's function is from now on given `callback` as a fifth argument.
int plumb_set_cxx_op_callback(int op, plumb::mpi::AnyFunction* callback);

int plumb_create_fortran_keyval(const char* call, plumb::mpi::Kind kind,
                                plumb::mpi::FortranWidth width, plumb::mpi::AnyFunction* copy_fn,
                                plumb::mpi::AnyFunction* delete_fn, int64_t extra_state,
                                int* keyval);
int plumb_set_fortran_attribute(const char* call, plumb::mpi::Kind kind, int owner, int keyval,
                                plumb::mpi::FortranWidth width, int64_t value);
int plumb_get_fortran_attribute(const char* call, plumb::mpi::Kind kind, int owner, int keyval,
                                int64_t* value, int* flag);
}
#pragma GCC visibility pop
