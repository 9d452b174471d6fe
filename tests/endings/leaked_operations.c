/* Finalizes with large operations of every sort under way. With an argument, they run between this
   job and one that it spawns. */
#include "check.h"

enum { COUNT = 1 << 20, SIZES = 4 };

/* Each operation gets memory of its own, which outlives finalize. */
static void *blocks[64];
static int used;
static int *ints(int count) { return blocks[used++] = zeroed(count, sizeof(int)); }

static void leak_messages(MPI_Comm comm, int to, int from) {
  MPI_Request forgotten;
  for (int tag = 0; tag < SIZES; tag++) {
    int count = COUNT >> 2 * tag;
    MPI_Irecv(ints(count), count, MPI_INT, from, tag, comm, &forgotten);
    MPI_Isend(ints(count), count, MPI_INT, to, tag, comm, &forgotten);
  }
  MPI_Issend(ints(COUNT), COUNT, MPI_INT, to, SIZES, comm, &forgotten);
}

static void leak_collectives(MPI_Comm comm) {
  MPI_Request forgotten;
  for (int shift = 0; shift < SIZES; shift++) {
    int count = COUNT >> shift, share = count / MAX_RANKS;
    MPI_Iallreduce(ints(count), ints(count), count, MPI_INT, MPI_SUM, comm, &forgotten);
    MPI_Ialltoall(ints(count), share, MPI_INT, ints(count), share, MPI_INT, comm, &forgotten);
    MPI_Ireduce_scatter_block(ints(count), ints(count), share, MPI_INT, MPI_SUM, comm, &forgotten);
  }
}

static void leak_accesses(void) {
  MPI_Win win;
  MPI_Request forgotten;
  int *base;
  MPI_Win_allocate(2 * COUNT * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
  MPI_Win_lock_all(0, win);
  MPI_Rput(ints(COUNT), COUNT, MPI_INT, (rank + 1) % size, 0, COUNT, MPI_INT, win, &forgotten);
  MPI_Rget(ints(COUNT), COUNT, MPI_INT, (rank + 1) % size, COUNT, COUNT, MPI_INT, win, &forgotten);
}

int main(int argc, char **argv) {
  MPI_Comm other;
  MPI_Request forgotten;
  start();
  MPI_Comm_get_parent(&other);
  if (argc > 1)
    MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, size, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other,
                   MPI_ERRCODES_IGNORE);
  if (other != MPI_COMM_NULL) {
    leak_messages(other, rank, rank);
    leak_collectives(other);
  } else {
    leak_accesses();
    leak_messages(MPI_COMM_WORLD, (rank + 1) % size, (rank + size - 1) % size);
    leak_collectives(MPI_COMM_WORLD);
    /* One that can never end, as the others do not take part. */
    if (rank == 0) MPI_Ibcast(ints(COUNT), COUNT, MPI_INT, 0, MPI_COMM_WORLD, &forgotten);
  }
  int failed = finish();
  while (used > 0) free(blocks[--used]);
  return failed;
}
