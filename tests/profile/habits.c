/* habits NAME..., on an even number of ranks: things that programs do, and that a profile must show. */
#include <malloc.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
static int rank;

static void swap(MPI_Comm comm, int tag, int times) {
  int got;
  for (int time = 0; time < times; time++)
    MPI_Sendrecv(&time, 1, MPI_INT, rank ^ 1, tag, &got, 1, MPI_INT, rank ^ 1, tag, comm, /* swap */
                 MPI_STATUS_IGNORE);
}

static void wasteful(void) {
  MPI_Comm comm;
  MPI_Datatype type;
  int got;
  for (int time = 0; time < 20000; time++)
    if (rank % 2 == 0)
      MPI_Send(&time, 1, MPI_INT, rank + 1, 0, WORLD); /* tiny */
    else
      MPI_Recv(&got, 1, MPI_INT, rank - 1, 0, WORLD, MPI_STATUS_IGNORE);
  for (int time = 0; time < 100; time++) {
    MPI_Comm_dup(WORLD, &comm); /* communicator */
    MPI_Type_contiguous(2, MPI_INT, &type);
    MPI_Type_commit(&type); /* datatype */
    MPI_Type_free(&type);
    MPI_Comm_free(&comm);
  }
}

/* Only rank 0 turns it off. */
static void controlled(void) {
  swap(WORLD, 0, 1);
  MPI_Pcontrol(rank != 0);
  swap(WORLD, 0, 10);
  MPI_Pcontrol(2);
  MPI_Barrier(WORLD);
  MPI_Pcontrol(1);
  swap(WORLD, 0, 100);
}

static void named(void) {
  MPI_Comm comm;
  MPI_Comm_dup(WORLD, &comm);
  swap(comm, 0, 1);
  MPI_Comm_set_name(comm, "<script>alert(1)</script><!--\033[2J\377");
  swap(comm, 0, 2);
  for (int time = 0; time < 3; time++) MPI_Barrier(comm);
  MPI_Comm_free(&comm);
}

static void renamed(void) {
  for (char name[] = "a"; name[0] < 'a' + 20; name[0]++) {
    MPI_Comm_set_name(WORLD, name);
    MPI_Barrier(WORLD); /* renamed */
  }
}

/* Prints by how many bytes the heap grows in a second, longer batch of the same work. */
static void long_run(void) {
  static char block[1 << 16];
  size_t first = 0;
  for (int batch = 0; batch < 2; batch++) {
    for (int time = 0; time < (batch == 0 ? 1500 : 5000); time++) {
      MPI_Comm comm;
      MPI_Request request;
      char name[32];
      MPI_Comm_idup(WORLD, &comm, &request);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
      snprintf(name, sizeof name, "step %d of batch %d", time, batch);
      MPI_Comm_set_name(comm, name);
      MPI_Bcast(name, 1, MPI_CHAR, 0, comm);
      MPI_Ibarrier(comm, &request);
      MPI_Sendrecv_replace(block, 20000, MPI_CHAR, rank ^ 1, 0, rank ^ 1, 0, comm, MPI_STATUS_IGNORE);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
      MPI_Comm_free(&comm);
    }
    const size_t used = mallinfo2().uordblks;
    if (batch == 0) first = used;
    if (batch == 1) printf("%ld\n", (long)(used - first));
  }
}

/* It is wrong, and the profile must not make it hang. */
static void unfinished(void) {
  MPI_Request requests[2];
  static int got;
  if (rank == 0) MPI_Ibarrier(WORLD, requests);
  MPI_Irecv(&got, 1, MPI_INT, rank ^ 1, 9, WORLD, requests + 1);
  MPI_Barrier(WORLD);
}

static void *in_thread(void *comm) {
  for (int turn = 0; turn < 50; turn++) {
    swap(*(MPI_Comm *)comm, 0, 10);
    MPI_Barrier(*(MPI_Comm *)comm);
    MPI_Pcontrol(1);
  }
  return NULL;
}

static void threads(void) {
  pthread_t ids[4];
  MPI_Comm comms[4];
  for (int at = 0; at < 4; at++) MPI_Comm_dup(WORLD, comms + at);
  for (int at = 0; at < 4; at++) pthread_create(ids + at, NULL, in_thread, comms + at);
  for (int at = 0; at < 4; at++) pthread_join(ids[at], NULL), MPI_Comm_free(comms + at);
}

int main(int argc, char **argv) {
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(WORLD, &rank);
  for (int at = 1; at < argc; at++) {
    if (strcmp(argv[at], "wasteful") == 0) wasteful();
    if (strcmp(argv[at], "controlled") == 0) controlled();
    if (strcmp(argv[at], "named") == 0) named();
    if (strcmp(argv[at], "renamed") == 0) renamed();
    if (strcmp(argv[at], "long") == 0) long_run();
    if (strcmp(argv[at], "unfinished") == 0) unfinished();
    if (strcmp(argv[at], "threads") == 0) threads();
  }
  return MPI_Finalize();
}
