/* Times one group of cases on any MPI library, and prints "case value unit" lines on rank 0.
 * Lower is better. Usage: speed GROUP [multiple], where GROUP is a name in `groups` below, or a
 * sweep such as sweep.allreduce; "multiple" asks for MPI_THREAD_MULTIPLE. */
#define _GNU_SOURCE
#include <mpi.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { LARGEST = 64 << 20, SAMPLES = 5, BURST = 64, DECOYS = 10000, TIMED_ALONE = 4096 };

static int rank, size, partner;
static unsigned char *source, *target;
static long turn;

typedef void step(int bytes);

static void expect(int truth) {
  if (truth) return;
  fprintf(stderr, "rank %d: wrong result\n", rank);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static unsigned char mark(int of_rank) { return (unsigned char)(turn + of_rank); }

static void round_trip(int bytes) {
  if (partner >= size) return;
  if (rank < partner) MPI_Send(source, bytes, MPI_BYTE, partner, 0, MPI_COMM_WORLD);
  MPI_Recv(target, bytes, MPI_BYTE, partner, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank > partner) MPI_Send(target, bytes, MPI_BYTE, partner, 0, MPI_COMM_WORLD);
  expect(target[bytes - 1] == mark(rank & ~1));
}

static void exchange(int bytes) {
  MPI_Request requests[2];
  if (partner >= size) return;
  MPI_Irecv(target, bytes, MPI_BYTE, partner, 0, MPI_COMM_WORLD, requests);
  MPI_Isend(source, bytes, MPI_BYTE, partner, 0, MPI_COMM_WORLD, requests + 1);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  expect(target[bytes - 1] == mark(partner));
}

static void burst(int bytes) {
  MPI_Request requests[2 * BURST];
  if (partner >= size) return;
  for (int i = 0; i < BURST; i++)
    MPI_Irecv(target + i * bytes, bytes, MPI_BYTE, partner, i, MPI_COMM_WORLD, requests + i);
  for (int i = 0; i < BURST; i++)
    MPI_Isend(source, bytes, MPI_BYTE, partner, i, MPI_COMM_WORLD, requests + BURST + i);
  MPI_Waitall(2 * BURST, requests, MPI_STATUSES_IGNORE);
  expect(target[BURST * bytes - 1] == mark(partner));
}

static void barrier(int bytes) {
  (void)bytes;
  MPI_Barrier(MPI_COMM_WORLD);
}

static void bcast(int bytes) {
  int root = (int)(turn % size);
  unsigned char *data = rank == root ? source : target;
  MPI_Bcast(data, bytes, MPI_BYTE, root, MPI_COMM_WORLD);
  expect(data[bytes - 1] == mark(root));
}

static void allreduce_on(MPI_Comm comm, int bytes) {
  unsigned char all = 0;
  for (int other = 0; other < size; other++) all |= mark(other);
  if (bytes % 8 == 0)
    MPI_Allreduce(source, target, bytes / 8, MPI_UINT64_T, MPI_BOR, comm);
  else
    MPI_Allreduce(source, target, bytes, MPI_UINT8_T, MPI_BOR, comm);
  expect(target[bytes - 1] == all);
}

static void allreduce(int bytes) { allreduce_on(MPI_COMM_WORLD, bytes); }

static void allgather(int bytes) {
  int each = (bytes + size - 1) / size;
  MPI_Allgather(source, each, MPI_BYTE, target, each, MPI_BYTE, MPI_COMM_WORLD);
  expect(target[(size - 1) * each] == mark(size - 1));
}

static void alltoall(int bytes) {
  int each = (bytes + size - 1) / size;
  MPI_Alltoall(source, each, MPI_BYTE, target, each, MPI_BYTE, MPI_COMM_WORLD);
  expect(rank > 0 || target[(size - 1) * each] == mark(size - 1));
}

static void dup_and_free(int bytes) {
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  if (bytes > 1) allreduce_on(comm, bytes);
  MPI_Comm_free(&comm);
}

static void split_and_free(int bytes) {
  MPI_Comm comm;
  MPI_Comm_split(MPI_COMM_WORLD, bytes, -rank, &comm);
  MPI_Comm_free(&comm);
}

/* The same round trip and exchange with no MPI in the way, on the same two cores. */
typedef struct {
  _Alignas(128) atomic_long turn;
} line;
static line *lines;

static void raise_flag(void) {
  atomic_store_explicit(&lines[rank * 64 + turn % 64].turn, turn, memory_order_release);
}

static void await_flag(void) {
  line *theirs = &lines[partner * 64 + turn % 64];
  while (atomic_load_explicit(&theirs->turn, memory_order_acquire) < turn) {}
}

static void bare_round_trip(int bytes) {
  (void)bytes;
  if (rank == 0) raise_flag();
  await_flag();
  if (rank == 1) raise_flag();
}

static void bare_exchange(int bytes) {
  (void)bytes;
  raise_flag();
  await_flag();
}

/* Seconds a step on the slowest rank. The source is written afresh each time, as a program's is;
 * for large sizes that is not timed. */
static double sample(step *run, int bytes, long repeats) {
  double seconds = 0, slowest;
  MPI_Barrier(MPI_COMM_WORLD);
  double start = MPI_Wtime();
  for (long left = repeats; left > 0; left--) {
    turn++;
    memset(source, mark(rank), (size_t)bytes);
    if (bytes >= TIMED_ALONE) {
      MPI_Barrier(MPI_COMM_WORLD);
      start = MPI_Wtime();
    }
    run(bytes);
    if (bytes >= TIMED_ALONE || left == 1) seconds += MPI_Wtime() - start;
  }
  MPI_Allreduce(&seconds, &slowest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return slowest / (double)repeats;
}

static int by_value(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void time_case(const char *name, step *run, int bytes) {
  long repeats = 1;
  sample(run, bytes, repeats);
  while (sample(run, bytes, repeats) * (double)repeats < 0.002) repeats *= 2;
  double samples[SAMPLES];
  for (int i = 0; i < SAMPLES; i++) samples[i] = sample(run, bytes, repeats);
  qsort(samples, SAMPLES, sizeof *samples, by_value);
  if (rank == 0) printf("%s %.4f us\n", name, samples[SAMPLES / 2] * 1e6);
}

static void small_cases(void) {
  time_case("small.round_trip", round_trip, 8);
  time_case("small.exchange", exchange, 8);
  time_case("small.burst_of_64", burst, 8);
  time_case("small.barrier", barrier, 1);
  time_case("small.bcast", bcast, 8);
  time_case("small.allreduce", allreduce, 8);
}

static void limit_cases(void) {
  MPI_Win window;
  MPI_Aint bytes = rank == 0 ? 129 * (MPI_Aint)sizeof(line) : 0;
  int unit;
  char *memory;
  if (size != 2) return;
  MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
  MPI_Win_shared_query(window, 0, &bytes, &unit, &memory);
  if (rank == 0) memset(memory, 0, (size_t)bytes);
  lines = (line *)(memory + (128 - (size_t)memory % 128) % 128);
  time_case("limit.bare_round_trip", bare_round_trip, 1);
  time_case("limit.round_trip", round_trip, 8);
  time_case("limit.bare_exchange", bare_exchange, 1);
  time_case("limit.barrier", barrier, 1);
  time_case("limit.allreduce", allreduce, 8);
  MPI_Win_free(&window);
}

static void communicator_cases(void) {
  time_case("comm.dup_free", dup_and_free, 1);
  time_case("comm.dup_allreduce_free", dup_and_free, 8);
  time_case("comm.split_free", split_and_free, 1);
}

/* An exchange while many receives, and then many messages, wait under other tags. */
static void matching_cases(void) {
  static MPI_Request requests[DECOYS];
  if (size % 2) return;
  time_case("matching.alone", exchange, 8);
  for (int parked = 0; parked < 2; parked++) {
    for (int i = 0; i < DECOYS; i++) {
      if (parked)
        MPI_Isend(NULL, 0, MPI_BYTE, partner, 1 + i, MPI_COMM_WORLD, requests + i);
      else
        MPI_Irecv(NULL, 0, MPI_BYTE, partner, 1 + i, MPI_COMM_WORLD, requests + i);
    }
    time_case(parked ? "matching.behind_messages" : "matching.behind_receives", exchange, 8);
    for (int i = 0; i < DECOYS; i++) {
      if (parked)
        MPI_Recv(NULL, 0, MPI_BYTE, partner, 1 + i, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      else
        MPI_Send(NULL, 0, MPI_BYTE, partner, 1 + i, MPI_COMM_WORLD);
    }
    MPI_Waitall(DECOYS, requests, MPI_STATUSES_IGNORE);
  }
}

static double processor_seconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Rank 0's processor time for a fruitless probe, and for a long wait, after it has heard from every
 * peer and they have gone to sleep. */
static void idle_cases(void) {
  enum { PROBES = 200000 };
  int found;
  MPI_Gather(source, 1, MPI_BYTE, target, 1, MPI_BYTE, 0, MPI_COMM_WORLD);
  if (rank > 0) {
    MPI_Send(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    sleep(2);
  } else {
    for (int peer = 1; peer < size; peer++)
      MPI_Recv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    double before = processor_seconds();
    for (int i = 0; i < PROBES; i++) MPI_Iprobe(1, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    printf("idle.poll %.4f us\n", (processor_seconds() - before) / PROBES * 1e6);
  }
  double before = processor_seconds(), start = MPI_Wtime();
  MPI_Barrier(MPI_COMM_WORLD);
  double share = (processor_seconds() - before) / (MPI_Wtime() - start);
  if (rank == 0) printf("idle.core_used_while_waiting %.3f %%\n", 100 * share);
}

/* Powers of two, and between them odd sizes at odd addresses. */
static void sweep(const char *name, step *run) {
  char label[64];
  for (int bytes = 1; bytes <= LARGEST; bytes *= 2) {
    snprintf(label, sizeof label, "%s.%d", name, bytes);
    time_case(label, run, bytes);
    if (bytes < 4 || bytes == LARGEST) continue;
    source += 3, target += 5;
    snprintf(label, sizeof label, "%s.%d", name, bytes / 2 * 3 + 1);
    time_case(label, run, bytes / 2 * 3 + 1);
    source -= 3, target -= 5;
  }
}

static const struct {
  const char *name;
  void (*cases)(void);
  step *swept;
} groups[] = {
    {"small", small_cases, NULL},         {"limit", limit_cases, NULL},
    {"comm", communicator_cases, NULL},   {"matching", matching_cases, NULL},
    {"idle", idle_cases, NULL},           {"sweep.round_trip", NULL, round_trip},
    {"sweep.exchange", NULL, exchange},   {"sweep.bcast", NULL, bcast},
    {"sweep.allreduce", NULL, allreduce}, {"sweep.allgather", NULL, allgather},
    {"sweep.alltoall", NULL, alltoall},
};

int main(int argc, char **argv) {
  int provided;
  MPI_Init_thread(&argc, &argv, argc > 2 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  partner = rank ^ 1;
  source = aligned_alloc(4096, LARGEST + 4096);
  target = aligned_alloc(4096, LARGEST + 4096);
  expect(source && target);

  char version[MPI_MAX_LIBRARY_VERSION_STRING];
  int length;
  MPI_Get_library_version(version, &length);
  if (rank == 0) printf("library %.5s\n", version);
  for (size_t i = 0; argc > 1 && i < sizeof groups / sizeof *groups; i++) {
    if (strncmp(groups[i].name, argv[1], strlen(argv[1])) != 0) continue;
    if (groups[i].cases)
      groups[i].cases();
    else
      sweep(groups[i].name, groups[i].swept);
  }
  free(source);
  free(target);
  return MPI_Finalize();
}
