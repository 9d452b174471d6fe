// Plumb has no fault tolerance, but Open MPI 5's libmpi_usempif08 binds these names as it loads.
// libmpi leaves their C names out, so that a program which looks for them finds them missing.

#include "src/abi/fortran/arguments.hpp"

#define PLUMB_REFUSED(lower, UPPER, Mixed, ...)           \
  void plumb_##lower(const MPI_Fint* comm, __VA_ARGS__) { \
    finish(ierror, plumb_refuse(#Mixed, *comm));          \
  }                                                       \
  PLUMB_FORTRAN_NAMES(lower, UPPER, Mixed)

namespace plumb::fortran {
extern "C" {

PLUMB_REFUSED(mpix_comm_revoke, MPIX_COMM_REVOKE, MPIX_Comm_revoke, MPI_Fint* ierror)
PLUMB_REFUSED(mpix_comm_failure_ack, MPIX_COMM_FAILURE_ACK, MPIX_Comm_failure_ack, MPI_Fint* ierror)
PLUMB_REFUSED(mpix_comm_is_revoked, MPIX_COMM_IS_REVOKED, MPIX_Comm_is_revoked, MPI_Fint*,
              MPI_Fint* ierror)
PLUMB_REFUSED(mpix_comm_shrink, MPIX_COMM_SHRINK, MPIX_Comm_shrink, MPI_Fint*, MPI_Fint* ierror)
PLUMB_REFUSED(mpix_comm_failure_get_acked, MPIX_COMM_FAILURE_GET_ACKED, MPIX_Comm_failure_get_acked,
              MPI_Fint*, MPI_Fint* ierror)
PLUMB_REFUSED(mpix_comm_get_failed, MPIX_COMM_GET_FAILED, MPIX_Comm_get_failed, MPI_Fint*,
              MPI_Fint* ierror)
PLUMB_REFUSED(mpix_comm_agree, MPIX_COMM_AGREE, MPIX_Comm_agree, MPI_Fint*, MPI_Fint* ierror)
PLUMB_REFUSED(mpix_comm_ack_failed, MPIX_COMM_ACK_FAILED, MPIX_Comm_ack_failed, MPI_Fint*,
              MPI_Fint*, MPI_Fint* ierror)
PLUMB_REFUSED(mpix_comm_iagree, MPIX_COMM_IAGREE, MPIX_Comm_iagree, MPI_Fint*, MPI_Fint*,
              MPI_Fint* ierror)
}
}  // namespace plumb::fortran
