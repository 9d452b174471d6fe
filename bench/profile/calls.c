/* calls TIMES: prints the nanoseconds that one turn of each small operation takes, on 1 or 2 ranks. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int other;
static double out, in;

static void sendrecv(void) {
  MPI_Sendrecv(&out, 1, MPI_DOUBLE, other, 0, &in, 1, MPI_DOUBLE, other, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
}

static void irecv_send_wait(void) {
  MPI_Request request;
  MPI_Irecv(&in, 1, MPI_DOUBLE, other, 0, MPI_COMM_WORLD, &request);
  MPI_Send(&out, 1, MPI_DOUBLE, other, 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void allreduce(void) { MPI_Allreduce(&out, &in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); }

static void bcast(void) { MPI_Bcast(&out, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD); }

static void measure(const char *name, void (*turn)(void), int times, int prints) {
  double best = 1e9;
  for (int batch = 0; batch < 10; batch++) {
    const double start = MPI_Wtime();
    for (int time = 0; time < times / 10; time++) turn();
    const double taken = (MPI_Wtime() - start) / (times / 10);
    if (taken < best) best = taken;
  }
  if (prints) printf("%s\t%.0f\n", name, 1e9 * best);
}

int main(int argc, char **argv) {
  int rank, size;
  const int times = argc > 1 ? atoi(argv[1]) : 100000;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  other = size - 1 - rank;
  measure("Sendrecv", sendrecv, times, rank == 0);
  measure("Irecv, Send, Wait", irecv_send_wait, times, rank == 0);
  measure("Allreduce", allreduce, times, rank == 0);
  measure("Bcast", bcast, times, rank == 0);
  return MPI_Finalize();
}
