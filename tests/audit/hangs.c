/* Waits in the way that argv[1] names. Where it is only slow, the end of stdin lets it go on. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static int rank, size, word;

static void await_end_of_input(void) {
  while (getchar() != EOF) continue;
}

static void *send_late(void *unused) {
  await_end_of_input();
  for (int peer = 0; peer < size; peer++) MPI_Send(&rank, 1, MPI_INT, peer, 1, MPI_COMM_WORLD);
  return unused;
}

static void *receive_in_vain(void *unused) {
  MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 9, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* thread */
  return unused;
}

int main(int argc, char **argv) {
  const char *way = argv[1];
  const MPI_Comm world = MPI_COMM_WORLD;
  int provided;
  pthread_t thread;
  MPI_Init_thread(&argc, &argv, strstr(way, "thread") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                  &provided);
  MPI_Comm_rank(world, &rank);
  MPI_Comm_size(world, &size);
  const int next = (rank + 1) % size, previous = (rank + size - 1) % size;

  if (!strcmp(way, "wrong-tag")) {
    printf("rank %d got this far\n", rank);
    MPI_Send(&rank, 1, MPI_INT, next, 41, world);
    MPI_Recv(&word, 1, MPI_INT, previous, 42, world, MPI_STATUS_IGNORE); /* wrong tag */
  }
  if (!strcmp(way, "requests") && rank == 1) {
    MPI_Request requests[4] = {MPI_REQUEST_NULL};
    MPI_Isend(&rank, 1, MPI_INT, 0, 3, world, &requests[1]);
    MPI_Issend(&rank, 1, MPI_INT, 0, 4, world, &requests[2]);
    MPI_Irecv(&word, 1, MPI_INT, 2, 5, world, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
  }
  if (!strcmp(way, "helper-thread")) {
    static char large[1 << 20];
    MPI_Request request;
    MPI_Irecv(large, sizeof large, MPI_CHAR, previous, 6, world, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  if (!strcmp(way, "slow")) {
    if (rank == 0) await_end_of_input();
    MPI_Barrier(world); /* slow */
  }
  if (!strcmp(way, "late-thread")) {
    if (rank == 0) pthread_create(&thread, NULL, send_late, NULL);
    MPI_Recv(&word, 1, MPI_INT, 0, 1, world, MPI_STATUS_IGNORE);
    if (rank == 0) pthread_join(thread, NULL);
  }
  if (!strcmp(way, "all-threads")) {
    pthread_create(&thread, NULL, receive_in_vain, NULL);
    MPI_Ssend(&rank, 1, MPI_INT, next, 8, world);
  }
  MPI_Finalize();
  return 0;
}
