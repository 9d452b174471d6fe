/* A library that leaks, and is unloaded before finalize. */
#include <mpi.h>

void helper_setup(void) {
  MPI_Datatype pair;
  MPI_Type_contiguous(2, MPI_INT, &pair); /* in library */
}

void helper_overlap(void) {
  int word = 0;
  MPI_Request first, second;
  MPI_Irecv(&word, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &first);  /* in-library */
  MPI_Isend(&word, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &second); /* in-library */
  MPI_Wait(&first, MPI_STATUS_IGNORE);
  MPI_Wait(&second, MPI_STATUS_IGNORE);
}
