// What MPICH's programs import beside the functions of the standard.

#include "src/abi/common/api.hpp"

#pragma GCC visibility push(default)
extern "C" {

extern int* const MPI_UNWEIGHTED = reinterpret_cast<int*>(plumb::abi::numbers.unweighted);
extern int* const MPI_WEIGHTS_EMPTY = reinterpret_cast<int*>(plumb::abi::numbers.weights_empty);
extern void* const MPI_T_PVAR_ALL_HANDLES =
    reinterpret_cast<void*>(plumb::abi::numbers.t_pvar_all_handles);

// The Fortran library points the first two at its common blocks.
int MPIR_F08_MPI_STATUS_IGNORE_OBJ[plumb::abi::numbers.f_status_size];
int MPIR_F08_MPI_STATUSES_IGNORE_OBJ[plumb::abi::numbers.f_status_size];
int* MPI_F_STATUS_IGNORE = MPIR_F08_MPI_STATUS_IGNORE_OBJ;
int* MPI_F_STATUSES_IGNORE = MPIR_F08_MPI_STATUSES_IGNORE_OBJ;
int* MPI_F08_STATUS_IGNORE = MPIR_F08_MPI_STATUS_IGNORE_OBJ;
int* MPI_F08_STATUSES_IGNORE = MPIR_F08_MPI_STATUSES_IGNORE_OBJ;

// MPI_COMM_DUP_FN and its like.
int MPIR_Dup_fn(int /*owner*/, int /*keyval*/, void* /*state*/, void* value, void* copy,
                int* flag) {
  *static_cast<void**>(copy) = value;
  *flag = 1;
  return plumb::mpi::MPI_SUCCESS;
}
}
#pragma GCC visibility pop
