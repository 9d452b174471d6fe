/* late GATE, on 4 ranks. Rank 1 comes late to one operation of each kind. A comment marks the line
 * that the wait belongs to. GATE is a file of zeros, through which rank 1 sees that the others have
 * got there, so that its delay begins only when they are about to wait. */
#include <fcntl.h>
#include <mpi.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE
enum { large = 1 << 20, delay = 200000 };

static int rank, one = 1, got, many[4];
static char block[large];
static atomic_int *gate;

static void let_come_last(int late, int microseconds) {
  static int expected;
  expected += 3;
  MPI_Barrier(WORLD);
  if (rank != late) {
    ++*gate;
    return;
  }
  while (*gate < expected) usleep(200);
  usleep(microseconds);
}

static void hold_back(void) { let_come_last(1, delay); }

static void messages(void) {
  MPI_Request requests[2];
  int done = 0;
  hold_back();
  if (rank == 0) MPI_Recv(&got, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, IGNORE); /* receive */
  if (rank == 2) MPI_Probe(1, 0, WORLD, IGNORE);                               /* probe */
  if (rank == 3) MPI_Recv(block, large, MPI_CHAR, 1, 0, WORLD, IGNORE);        /* large receive */
  if (rank == 2) MPI_Recv(&got, 1, MPI_INT, 1, 0, WORLD, IGNORE);
  for (int to = 0; rank == 1 && to < 4; to += 2) MPI_Send(&one, 1, MPI_INT, to, 0, WORLD);
  if (rank == 1) MPI_Send(block, large, MPI_CHAR, 3, 0, WORLD);

  hold_back();
  if (rank == 0) MPI_Send(block, large, MPI_CHAR, 1, 0, WORLD); /* large send */
  if (rank == 2) MPI_Ssend(&one, 1, MPI_INT, 1, 0, WORLD);      /* synchronous send */
  if (rank == 3) {
    MPI_Irecv(&got, 1, MPI_INT, 1, 0, WORLD, requests); /* polled */
    while (!done) MPI_Test(requests, &done, IGNORE);    /* test */
  }
  if (rank == 1) {
    MPI_Send(&one, 1, MPI_INT, 3, 0, WORLD);
    MPI_Recv(&got, 1, MPI_INT, 2, 0, WORLD, IGNORE);
    MPI_Recv(block, large, MPI_CHAR, MPI_ANY_SOURCE, 0, WORLD, IGNORE);
  }

  if (rank == 2) MPI_Send(&one, 1, MPI_INT, 0, 0, WORLD);
  hold_back();
  if (rank == 0) {
    MPI_Irecv(many, 1, MPI_INT, 1, 0, WORLD, requests);     /* nonblocking */
    MPI_Irecv(&got, 1, MPI_INT, 2, 0, WORLD, requests + 1); /* punctual */
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);          /* waitall */
  }
  if (rank == 3) {
    MPI_Recv_init(&got, 1, MPI_INT, 1, 0, WORLD, requests); /* persistent */
    MPI_Start(requests);
    MPI_Wait(requests, IGNORE);
    MPI_Request_free(requests);
  }
  for (int to = 0; rank == 1 && to < 4; to += 3) MPI_Send(&one, 1, MPI_INT, to, 0, WORLD);

  /* Nobody is late for these, however long they take. */
  MPI_Request all[16];
  for (int at = 0; rank == 2 && at < 16; at++) MPI_Isend(block, large, MPI_CHAR, 0, 1, WORLD, all + at);
  let_come_last(0, 0);
  for (int at = 0; rank == 0 && at < 16; at++)
    MPI_Recv(block, large, MPI_CHAR, 2, 1, WORLD, IGNORE); /* transfer */
  if (rank == 2) MPI_Waitall(16, all, MPI_STATUSES_IGNORE);
}

static void partitions(void) {
#if MPI_VERSION >= 4
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 0)
    MPI_Precv_init(many, 2, 2, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request); /* partitions */
  if (rank == 1) MPI_Psend_init(many, 2, 2, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &request);
  if (rank < 2) MPI_Start(&request);
  hold_back();
  if (rank == 1) MPI_Pready_range(0, 1, request);
  MPI_Wait(&request, IGNORE);
  if (rank < 2) MPI_Request_free(&request);
#endif
}

static void collectives(void) {
  MPI_Request request;
  MPI_Comm made;
  const int four = 4, is_ring = 1;
  hold_back();
  MPI_Bcast(&one, 1, MPI_INT, 1, WORLD); /* broadcast */
  hold_back();
  MPI_Gather(&one, 1, MPI_INT, many, 1, MPI_INT, 0, WORLD); /* gather */
  MPI_Bcast(many, 4, MPI_INT, 0, WORLD);                    /* after the gather */
  hold_back();
  MPI_Iallreduce(&one, &got, 1, MPI_INT, MPI_SUM, WORLD, &request); /* nonblocking collective */
  MPI_Wait(&request, IGNORE);
  hold_back();
  MPI_Comm_split(WORLD, 0, -rank, &made); /* split */
  MPI_Comm_free(&made);
  MPI_Cart_create(WORLD, 1, &four, &is_ring, 0, &made);
  hold_back();
  MPI_Neighbor_allgather(&one, 1, MPI_INT, many, 1, MPI_INT, made); /* neighbours */
  MPI_Comm_free(&made);
}

/* The marked ranks have nothing to do with rank 1. */
static void through_others(void) {
  MPI_Comm row, column, both;
  hold_back();
  if (rank == 0) MPI_Recv(&got, 1, MPI_INT, 1, 0, WORLD, IGNORE);
  if (rank >= 2) MPI_Recv(&got, 1, MPI_INT, rank == 2 ? 0 : 2, 0, WORLD, IGNORE); /* chain */
  if (rank != 3) MPI_Send(&one, 1, MPI_INT, rank == 1 ? 0 : rank / 2 + 2, 0, WORLD);

  MPI_Comm_split(WORLD, rank / 2, rank, &row);
  MPI_Comm_split(WORLD, rank % 2, rank, &column);
  hold_back();
  MPI_Allreduce(&one, &got, 1, MPI_INT, MPI_SUM, row);
  if (rank % 2 == 0) MPI_Allreduce(&one, &got, 1, MPI_INT, MPI_SUM, column); /* column */

  /* Both have waited for rank 1, so that is no excuse for rank 0. */
  hold_back();
  for (int to = 0; rank == 1 && to < 4; to += 2) MPI_Send(&one, 1, MPI_INT, to, 0, WORLD);
  if (rank % 2 == 0) MPI_Recv(&got, 1, MPI_INT, 1, 0, WORLD, IGNORE);
  if (rank == 2) ++gate[1];
  while (rank == 0 && gate[1] == 0) usleep(200);
  if (rank == 0) usleep(delay), MPI_Send(&one, 1, MPI_INT, 2, 0, WORLD);
  if (rank == 2) MPI_Recv(&got, 1, MPI_INT, 0, 0, WORLD, IGNORE); /* own fault */

  hold_back();
  MPI_Intercomm_create(row, 0, WORLD, 2 - rank / 2 * 2, 0, &both); /* bridge */
  MPI_Comm_free(&both);
  MPI_Comm_free(&row);
  MPI_Comm_free(&column);
}

static void windows(void) {
  MPI_Win window;
  MPI_Group world, partner;
  const int other = rank ^ 1;
  MPI_Win_create(many, sizeof many, sizeof *many, MPI_INFO_NULL, WORLD, &window);
  hold_back();
  MPI_Win_fence(MPI_MODE_NOSUCCEED, window); /* fence */
  MPI_Comm_group(WORLD, &world);
  MPI_Group_incl(world, 1, &other, &partner);
  MPI_Win_post(partner, 0, window);
  hold_back();
  MPI_Win_start(partner, 0, window);
  MPI_Put(&one, 1, MPI_INT, other, 0, 1, MPI_INT, window);
  MPI_Win_complete(window);
  MPI_Win_wait(window); /* exposure */
  if (rank == 1) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window);
  hold_back();
  if (rank == 2) MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, window); /* lock */
  if (rank == 1 || rank == 2) MPI_Win_unlock(1, window);
  MPI_Group_free(&partner);
  MPI_Group_free(&world);
  MPI_Win_free(&window);
}

static void files(const char *beside) {
  MPI_File file;
  char path[4096];
  snprintf(path, sizeof path, "%s.data", beside);
  MPI_File_open(WORLD, path, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  hold_back();
  MPI_File_write_at_all(file, 4 * rank, &one, 1, MPI_INT, IGNORE); /* file */
  hold_back();
  MPI_File_close(&file); /* close */
}

int main(int argc, char **argv) {
  gate = mmap(NULL, 8, PROT_READ | PROT_WRITE, MAP_SHARED, open(argv[1], O_RDWR), 0);
  if (gate == MAP_FAILED) return 2;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  messages();
  partitions();
  collectives();
  through_others();
  windows();
  files(argv[1]);
  return MPI_Finalize();
}
