/* A library that leaks, and is unloaded before finalize. */
#include <mpi.h>

void helper_setup(void) {
  MPI_Datatype pair;
  MPI_Type_contiguous(2, MPI_INT, &pair); /* in library */
}
