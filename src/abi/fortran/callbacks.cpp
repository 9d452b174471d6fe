// Operations, error handlers and generalized requests whose callbacks are Fortran subroutines.

#include "src/abi/closures.hpp"
#include "src/abi/fortran/arguments.hpp"

namespace plumb::fortran {
namespace {

// `extra_state` stays the application's own variable, as in other MPIs, so a callback may change
// it.
struct GeneralizedRequest {
  void (*query_fn)(MPI_Aint* extra_state, MPI_Status* status, MPI_Fint* ierror);
  void (*free_fn)(MPI_Aint* extra_state, MPI_Fint* ierror);
  void (*cancel_fn)(MPI_Aint* extra_state, MPI_Fint* complete, MPI_Fint* ierror);
  MPI_Aint* extra_state;
};
using GeneralizedRequests = Closures<GeneralizedRequest>;

int query_request(void* state, MPI_Status* status) {
  const GeneralizedRequest& request = GeneralizedRequests::at(state);
  MPI_Fint code = MPI_SUCCESS;
  request.query_fn(request.extra_state, status, &code);
  return code;
}

int free_request(void* state) {
  const GeneralizedRequest& request = GeneralizedRequests::at(state);
  MPI_Fint code = MPI_SUCCESS;
  request.free_fn(request.extra_state, &code);
  GeneralizedRequests::release(state);
  return code;
}

int cancel_request(void* state, int complete) {
  const GeneralizedRequest& request = GeneralizedRequests::at(state);
  MPI_Fint code = MPI_SUCCESS;
  request.cancel_fn(request.extra_state, &complete, &code);
  return code;
}

}  // namespace

#define PLUMB_CREATE_ERROR_HANDLER(lower, UPPER, Mixed, kind)                                   \
  void plumb_##lower(mpi::AnyFunction* function, MPI_Fint* errhandler, MPI_Fint* ierror) {      \
    finish(ierror,                                                                              \
           plumb_create_error_handler(#Mixed, mpi::Kind::kind, nullptr, function, errhandler)); \
  }                                                                                             \
  PLUMB_FORTRAN_NAMES(lower, UPPER, Mixed)

extern "C" {

PLUMB_CREATE_ERROR_HANDLER(mpi_errhandler_create, MPI_ERRHANDLER_CREATE, MPI_Errhandler_create,
                           communicator)
PLUMB_CREATE_ERROR_HANDLER(mpi_comm_create_errhandler, MPI_COMM_CREATE_ERRHANDLER,
                           MPI_Comm_create_errhandler, communicator)
PLUMB_CREATE_ERROR_HANDLER(mpi_win_create_errhandler, MPI_WIN_CREATE_ERRHANDLER,
                           MPI_Win_create_errhandler, window)
PLUMB_CREATE_ERROR_HANDLER(mpi_file_create_errhandler, MPI_FILE_CREATE_ERRHANDLER,
                           MPI_File_create_errhandler, file)
PLUMB_CREATE_ERROR_HANDLER(mpi_session_create_errhandler, MPI_SESSION_CREATE_ERRHANDLER,
                           MPI_Session_create_errhandler, session)

void plumb_mpi_op_create(mpi::AnyFunction* function, const MPI_Fint* commute, MPI_Fint* op,
                         MPI_Fint* ierror) {
  finish(ierror, plumb_create_fortran_op(function, *commute, op));
}
PLUMB_FORTRAN_NAMES(mpi_op_create, MPI_OP_CREATE, MPI_Op_create)

void plumb_mpi_grequest_start(decltype(GeneralizedRequest::query_fn) query_fn,
                              decltype(GeneralizedRequest::free_fn) free_fn,
                              decltype(GeneralizedRequest::cancel_fn) cancel_fn,
                              MPI_Aint* extra_state, MPI_Fint* request, MPI_Fint* ierror) {
  void* state = GeneralizedRequests::acquire({query_fn, free_fn, cancel_fn, extra_state});
  const int code = PMPI_Grequest_start(query_request, free_request, cancel_request, state,
                                       HandleResult<Request>(request, Access::write));
  if (code != MPI_SUCCESS) GeneralizedRequests::release(state);
  finish(ierror, code);
}
PLUMB_FORTRAN_NAMES(mpi_grequest_start, MPI_GREQUEST_START, MPI_Grequest_start)
}
}  // namespace plumb::fortran
