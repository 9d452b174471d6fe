/* Nanoseconds to create and free one handle, from a stack deeper than the audit records.
 * Prints a line for each case: its name, a tab, and the best of several runs. */
#include <mpi.h>
#include <stdio.h>

enum { RUNS = 9, HANDLES = 5000, DEPTH = 24 };

static void request(void) {
  MPI_Request handle;
  MPI_Irecv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF, &handle);
  MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF);
  MPI_Wait(&handle, MPI_STATUS_IGNORE);
}

static void datatype(void) {
  MPI_Datatype handle;
  MPI_Type_contiguous(2, MPI_INT, &handle);
  MPI_Type_free(&handle);
}

static void communicator(void) {
  MPI_Comm handle;
  MPI_Comm_dup(MPI_COMM_SELF, &handle);
  MPI_Comm_free(&handle);
}

/* Each bit of `path` chooses one of two calls, so that each path is a different stack. */
__attribute__((noinline)) static void descend(int depth, unsigned path, void (*work)(void)) {
  static volatile int left, right;
  if (depth == 0) {
    work();
  } else if (path >> (depth - 1) & 1) {
    descend(depth - 1, path, work);
    left++;
  } else {
    descend(depth - 1, path, work);
    right--;
  }
}

/* With no number of `stacks`, none is used twice. */
static void measure(const char *name, void (*work)(void), unsigned stacks) {
  double best = 1e9;
  for (int run = 0; run < RUNS; run++) {
    const double start = MPI_Wtime();
    for (unsigned handle = 0; handle < HANDLES; handle++)
      descend(DEPTH, stacks ? handle % stacks : run * HANDLES + handle, work);
    const double seconds = MPI_Wtime() - start;
    if (seconds < best) best = seconds;
  }
  printf("%s\t%.0f\n", name, best / HANDLES * 1e9);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  measure("request", request, 1);
  measure("datatype", datatype, 1);
  measure("communicator", communicator, 1);
  measure("datatype, 32 stacks in turn", datatype, 32);
  measure("datatype, 1024 stacks in turn", datatype, 1024);
  measure("datatype, a new stack each time", datatype, 0);
  MPI_Finalize();
  return 0;
}
