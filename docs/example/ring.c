/* The tutorial's program. In each step the ranks pass an array round a ring, and add up what they
 * got. It has three faults on purpose: a leak, a hang if the array is long, and a slow rank. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void pass_on(double *values, int count, int rank, int size) {
  MPI_Comm ring;
  MPI_Comm_dup(MPI_COMM_WORLD, &ring);
  MPI_Send(values, count, MPI_DOUBLE, (rank + 1) % size, 0, ring);
  MPI_Recv(values, count, MPI_DOUBLE, (rank + size - 1) % size, 0, ring, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  int count = argc > 1 ? atoi(argv[1]) : 100;
  double sum, *values = count > 0 ? calloc(count, sizeof *values) : NULL;
  if (!values) {
    fputs("usage: ring [LENGTH], where that many doubles fit in memory\n", stderr);
    return MPI_Abort(MPI_COMM_WORLD, 2);
  }
  values[0] = rank;

  for (int step = 0; step < 10; step++) {
    pass_on(values, count, rank, size);
    if (rank == 2) usleep(20000); /* stands for extra work */
    MPI_Allreduce(values, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }
  if (rank == 0) printf("sum %g\n", sum);

  free(values);
  MPI_Finalize();
  return 0;
}
