/* Loses 24 bytes on every rank and 7 more on rank 1, to prove that the leak checks can fail. */
#include <mpi.h>
#include <stdlib.h>

static void *volatile block;

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  block = malloc(24);
  if (rank == 1) block = malloc(7);
  block = NULL;
  MPI_Finalize();
  return 0;
}
