/* Threads in MPI at once; these need MPI_THREAD_MULTIPLE. */
#include <pthread.h>

enum { MOST_BLOCKED = 400, SELF_ROUNDS = 400000 };
typedef struct {
  MPI_Comm comm;
  int tag;
} lane;

static void *message_self(void *argument) {
  const lane *own = argument;
  for (long round = 0, got = -1; round < SELF_ROUNDS; round++) {
    MPI_Request request;
    MPI_Irecv(&got, 1, MPI_LONG, 0, own->tag, own->comm, &request);
    MPI_Send(&round, 1, MPI_LONG, 0, own->tag, own->comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect(got == round);
  }
  return NULL;
}

/* Each thread does the same work, so the time should not grow with their number. */
static void time_threads(const char *name, int count, int share_a_communicator) {
  lane lanes[2];
  pthread_t threads[2];
  for (int i = 0; i < count; i++) {
    lanes[i] = (lane){MPI_COMM_SELF, i};
    if (!share_a_communicator) MPI_Comm_dup(MPI_COMM_SELF, &lanes[i].comm);
  }
  double start = MPI_Wtime();
  for (int i = 0; i < count; i++) pthread_create(&threads[i], NULL, message_self, &lanes[i]);
  for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
  printf("%s %.4f us\n", name, (MPI_Wtime() - start) / SELF_ROUNDS * 1e6);
  for (int i = 0; i < count && !share_a_communicator; i++) MPI_Comm_free(&lanes[i].comm);
}

static void thread_cases(void) {
  if (size != 1) return;
  time_threads("threads.one", 1, 0);
  time_threads("threads.two_communicators", 2, 0);
  time_threads("threads.two_tags", 2, 1);
}

static void *block_until_told(void *tag) {
  MPI_Recv(NULL, 0, MPI_BYTE, partner, (int)(long)tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return NULL;
}

static void blocked_cases(void) {
  static pthread_t threads[MOST_BLOCKED];
  char name[64];
  for (int count = 0; size % 2 == 0 && count <= MOST_BLOCKED; count += MOST_BLOCKED / 2) {
    for (long i = 0; i < count; i++)
      pthread_create(&threads[i], NULL, block_until_told, (void *)(i + 1));
    usleep(50000);
    snprintf(name, sizeof name, "blocked.round_trip_beside_%d", count);
    time_case(name, round_trip, 8);
    for (int i = 0; i < count; i++) MPI_Send(NULL, 0, MPI_BYTE, partner, i + 1, MPI_COMM_WORLD);
    for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
  }
}
