// As in MPI_BUFFER_DETACH, the argument for the address is unused.

#include "src/abi/fortran/arguments.hpp"

namespace plumb::fortran {
extern "C" {

void plumb_mpi_comm_detach_buffer(const MPI_Fint* comm, void* /*buffer_addr*/, MPI_Fint* size,
                                  MPI_Fint* ierror) {
  void* address = nullptr;
  finish(ierror, PMPI_Comm_detach_buffer(*comm, &address, size));
}
PLUMB_FORTRAN_NAMES(mpi_comm_detach_buffer, MPI_COMM_DETACH_BUFFER, MPI_Comm_detach_buffer)

void plumb_mpi_session_detach_buffer(const MPI_Fint* session, void* /*buffer_addr*/, MPI_Fint* size,
                                     MPI_Fint* ierror) {
  void* address = nullptr;
  finish(ierror, PMPI_Session_detach_buffer(*session, &address, size));
}
PLUMB_FORTRAN_NAMES(mpi_session_detach_buffer, MPI_SESSION_DETACH_BUFFER, MPI_Session_detach_buffer)
}
}  // namespace plumb::fortran
