// The predefined attribute callbacks of C.

#include <mpi.h>

#define PLUMB_C_CALLBACKS(prefix, Handle)                                      \
  int prefix##NULL_COPY_FN(Handle, int, void*, void*, void*, int* flag) {      \
    *flag = 0;                                                                 \
    return MPI_SUCCESS;                                                        \
  }                                                                            \
  int prefix##DUP_FN(Handle, int, void*, void* value, void* copy, int* flag) { \
    *static_cast<void**>(copy) = value;                                        \
    *flag = 1;                                                                 \
    return MPI_SUCCESS;                                                        \
  }                                                                            \
  int prefix##NULL_DELETE_FN(Handle, int, void*, void*) { return MPI_SUCCESS; }

PLUMB_C_CALLBACKS(OMPI_C_MPI_, MPI_Comm)
PLUMB_C_CALLBACKS(OMPI_C_MPI_COMM_, MPI_Comm)
PLUMB_C_CALLBACKS(OMPI_C_MPI_TYPE_, MPI_Datatype)
PLUMB_C_CALLBACKS(OMPI_C_MPI_WIN_, MPI_Win)
