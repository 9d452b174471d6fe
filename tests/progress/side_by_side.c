/* Threads in MPI at once. Usage: side_by_side CASE */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "check.h"

enum { THREADS = 4, ROUNDS = 150, WORDS = 20000, BLOCKED = 100, TRIPS = 3000 };
static MPI_Comm comms[THREADS];
static MPI_Datatype every_other;
static MPI_Op sum;

static void add(void *in, void *inout, int *count, MPI_Datatype *type) {
  (void)type;
  for (int i = 0; i < *count; i++) ((int *)inout)[i] += ((int *)in)[i];
}

static void run_threads(int count, void *(*body)(void *), void (*meanwhile)(void)) {
  pthread_t threads[BLOCKED];
  for (long i = 0; i < count; i++) CHECK(!pthread_create(&threads[i], NULL, body, (void *)i));
  if (meanwhile) meanwhile();
  for (int i = 0; i < count; i++) CHECK(!pthread_join(threads[i], NULL));
}

/* Every kind of call that takes only a shard's lock, on a datatype and an op that all threads
 * share, and on objects whose last owner is a request. */
static void *use_own_communicator(void *argument) {
  MPI_Comm comm = comms[(long)argument], child;
  int me, n, index;
  MPI_Comm_rank(comm, &me);
  MPI_Comm_size(comm, &n);
  int to = (me + 1) % n, from = (me + n - 1) % n;
  int *out = zeroed(2 * WORDS, sizeof(int)), *in = zeroed(2 * WORDS, sizeof(int));
  for (int round = 0; round < ROUNDS; round++) {
    int words = round % 5 == 0 ? WORDS : 1 + round;
    MPI_Request requests[3];
    MPI_Message message;
    MPI_Datatype own_type;
    out[0] = round + me;
    MPI_Sendrecv(out, words, every_other, to, 0, in, words, MPI_INT, from, 0, comm,
                 MPI_STATUS_IGNORE);
    CHECK(in[0] == round + from);

    MPI_Issend(out, words, MPI_INT, to, 1, comm, &requests[0]);
    MPI_Mprobe(MPI_ANY_SOURCE, 1, comm, &message, MPI_STATUS_IGNORE);
    MPI_Imrecv(in + WORDS, words, MPI_INT, &message, &requests[1]);
    MPI_Iallreduce(out, in, words, MPI_INT, round % 2 ? sum : MPI_SUM, comm, &requests[2]);
    for (int left = 3; left > 0; left--) MPI_Waitany(3, requests, &index, MPI_STATUS_IGNORE);
    CHECK(in[WORDS] == round + from && in[0] == n * round + n * (n - 1) / 2);
    check_usable(comm, round);
    if (round % 10 != 0) continue;

    MPI_Comm_dup(comm, &child);
    MPI_Comm_set_errhandler(child, MPI_ERRORS_RETURN);
    CHECK(MPI_Send(out, 1, MPI_INT, n, 0, child) == MPI_ERR_RANK);
    MPI_Type_contiguous(words, MPI_INT, &own_type);
    MPI_Type_commit(&own_type);
    MPI_Irecv(in, 1, own_type, from, 2, child, &requests[0]);
    MPI_Isend(out, 1, own_type, to, 2, child, &requests[1]);
    MPI_Ibarrier(comm, &requests[2]);
    MPI_Type_free(&own_type);
    MPI_Comm_free(&child);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    CHECK(in[0] == round + from);
  }
  free(out);
  free(in);
  return NULL;
}

static void mixed(MPI_Comm parent) {
  MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &every_other);
  MPI_Type_commit(&every_other);
  MPI_Op_create(add, 1, &sum);
  for (int i = 0; i < THREADS; i++) MPI_Comm_dup(parent, &comms[i]);
  run_threads(THREADS, use_own_communicator, NULL);
  for (int i = 0; i < THREADS; i++) MPI_Comm_free(&comms[i]);
  MPI_Op_free(&sum);
  MPI_Type_free(&every_other);
}

/* One thread is stopped in the middle of a copy, by a fault on its buffer, until another has
 * finished all its messages. */
static char *guarded;
static atomic_int is_stopped, has_finished, warm_threads;

static void stop_until_the_other_has_finished(int signal) {
  (void)signal;
  is_stopped = 1;
  while (!has_finished) pause_ms(1);
  mprotect(guarded, 4096, PROT_READ);
}

static void swap(MPI_Comm comm, const char *out) {
  int me, n;
  char in[64];
  MPI_Comm_rank(comm, &me);
  MPI_Comm_size(comm, &n);
  MPI_Sendrecv(out, sizeof in, MPI_CHAR, (me + 1) % n, 0, in, sizeof in, MPI_CHAR, (me + n - 1) % n,
               0, comm, MPI_STATUS_IGNORE);
}

static void *copy_or_overtake(void *argument) {
  long index = (long)argument;
  const char plain[64] = "";
  /* Both take turns, which gives each shard its own lock. */
  for (int turn = (int)index; turn < 4; turn += 2) {
    while (warm_threads != turn) pause_ms(1);
    swap(comms[index], plain);
    warm_threads++;
  }
  while (warm_threads != 4) pause_ms(1);
  if (index == 0) return swap(comms[0], guarded), NULL;
  while (!is_stopped) pause_ms(1);
  for (int round = 0; round < ROUNDS; round++) swap(comms[1], plain);
  has_finished = 1;
  return NULL;
}

static void overtaking(void) {
  guarded = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  signal(SIGSEGV, stop_until_the_other_has_finished);
  for (int i = 0; i < 2; i++) MPI_Comm_dup(MPI_COMM_SELF, &comms[i]);
  run_threads(2, copy_or_overtake, NULL);
  CHECK(is_stopped);
  for (int i = 0; i < 2; i++) MPI_Comm_free(&comms[i]);
}

/* Threads that are blocked are not woken by another's messages. */
static atomic_long wake_ups, blocked;

static void *block(void *argument) {
  int tag = 1 + (int)(long)argument, value = 0, index;
  struct rusage before, after;
  MPI_Request request;
  getrusage(RUSAGE_THREAD, &before);
  blocked++;
  if (tag % 2 == 0) {
    MPI_Recv(&value, 1, MPI_INT, 1 - rank, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  } else {
    MPI_Irecv(&value, 1, MPI_INT, 1 - rank, tag, MPI_COMM_WORLD, &request);
    MPI_Waitany(1, &request, &index, MPI_STATUS_IGNORE);
  }
  getrusage(RUSAGE_THREAD, &after);
  wake_ups += after.ru_nvcsw - before.ru_nvcsw;
  CHECK(value == tag);
  return NULL;
}

static void play_and_release(void) {
  while (blocked != BLOCKED) pause_ms(1);
  for (int trip = 0; trip < TRIPS; trip++) {
    MPI_Request request;
    int ball = trip;
    MPI_Issend(&trip, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &request);
    MPI_Recv(&ball, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(ball == trip);
  }
  for (int tag = BLOCKED; tag >= 1; tag--)
    MPI_Send(&tag, 1, MPI_INT, 1 - rank, tag, MPI_COMM_WORLD);
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  start_threaded();
  if (strcmp(argv[1], "mixed") == 0) {
    mixed(MPI_COMM_WORLD);
    mixed(MPI_COMM_SELF);
  } else if (strcmp(argv[1], "overtaking") == 0) {
    overtaking();
  } else {
    CHECK(strcmp(argv[1], "blocked") == 0);
    run_threads(BLOCKED, block, play_and_release);
    STEP("(%ld wake-ups)", (long)wake_ups);
    CHECK(wake_ups < BLOCKED * TRIPS / 10);
  }
  return finish();
}
