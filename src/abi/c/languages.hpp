#pragma once

// What libmpi offers libmpi_mpifh and libmpi_cxx beyond MPI's C interface. Each function that
// returns int is an entry point, which reports errors under the name `call`.

#include "src/mpi/base/object.hpp"

namespace plumb::mpi {

using AnyFunction = void();

// Calls an error handler's `function` in the way of its language. `handle` is a C handle.
using ErrorHandlerCaller = void(AnyFunction* function, void* handle, MPI_Fint fortran_handle,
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

plumb::mpi::CommShape plumb_comm_shape(MPI_Comm comm);

// Raises MPI_ERR_UNSUPPORTED_OPERATION on `comm`.
int plumb_refuse(const char* call, MPI_Comm comm);

int plumb_create_fortran_error_handler(const char* call, plumb::mpi::Kind kind,
                                       plumb::mpi::AnyFunction* function,
                                       MPI_Errhandler* errhandler);
int plumb_create_error_handler(const char* call, plumb::mpi::Kind kind,
                               plumb::mpi::ErrorHandlerCaller* caller,
                               plumb::mpi::AnyFunction* function, MPI_Errhandler* errhandler);
// Gives MPI::ERRORS_THROW_EXCEPTIONS its meaning.
void plumb_define_cxx_error_handler(void (*throw_exception)(int code));

int plumb_create_fortran_op(plumb::mpi::AnyFunction* function, int commute, MPI_Op* op);

int plumb_create_fortran_keyval(const char* call, plumb::mpi::Kind kind,
                                plumb::mpi::FortranWidth width, plumb::mpi::AnyFunction* copy_fn,
                                plumb::mpi::AnyFunction* delete_fn, MPI_Aint extra_state,
                                int* keyval);
int plumb_set_fortran_attribute(const char* call, plumb::mpi::Kind kind, MPI_Fint owner, int keyval,
                                plumb::mpi::FortranWidth width, MPI_Aint value);
int plumb_get_fortran_attribute(const char* call, plumb::mpi::Kind kind, MPI_Fint owner, int keyval,
                                MPI_Aint* value, int* flag);
}
#pragma GCC visibility pop
