/* Ranks that order a broadcast and a communicator's constructor differently get the right data.
   The standard forbids that order, but programs rely on other libraries to run it. */
#include "check.h"

static void duplicate(MPI_Comm *made) { MPI_Comm_dup(MPI_COMM_WORLD, made); }
static void split(MPI_Comm *made) { MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, made); }
static void make_ring(MPI_Comm *made) {
  int next = (rank + 1) % size;
  MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &rank, (int[]){1}, &next, (int[]){1}, MPI_INFO_NULL, 0,
                        made);
}

/* The root of so small a broadcast waits for nobody, so it may go first. */
static void cross(void (*construct)(MPI_Comm *), int blocks, long round) {
  long data[2] = {rank ? 0 : round, rank ? 0 : -round};
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Comm made;
  if (rank != 0) construct(&made);
  if (blocks)
    MPI_Bcast(data, 2, MPI_LONG, 0, MPI_COMM_WORLD);
  else
    MPI_Ibcast(data, 2, MPI_LONG, 0, MPI_COMM_WORLD, &request);
  if (rank == 0) construct(&made);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  STEP("(round %ld)", round);
  CHECK(data[0] == round && data[1] == -round);
  check_usable(made, (int)round);
  MPI_Comm_free(&made);
}

int main(void) {
  start();
  long round = 1;
  /* Past two refills of the lease. */
  for (; round <= 100; round++) cross(duplicate, 0, round);
  for (int blocks = 0; blocks < 2; blocks++) {
    cross(split, blocks, round++);
    cross(make_ring, blocks, round++);
  }
  return finish();
}
