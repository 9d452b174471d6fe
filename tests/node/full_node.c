/* What a full node does, in the way that the first argument names:
     memory        every kind of traffic, and then each rank's shared memory and page tables
     communicators many busy communicators, and then the shared memory that they took
     killed SEED   every kind of traffic, until some rank is killed at some moment */
#include "../cases/check.h"

#include <signal.h>
#include <sys/time.h>

enum { BLOCK = 250, LONG = 75000 };

static long kibibytes(const char *path, const char *key) {
  char line[128];
  long value = -1;
  FILE *file = fopen(path, "r");
  while (fgets(line, sizeof line, file))
    if (strncmp(line, key, strlen(key)) == 0) value = atol(line + strlen(key));
  fclose(file);
  return value;
}

static long mean_shared_kibibytes(void) {
  MPI_Barrier(MPI_COMM_WORLD);
  long own = kibibytes("/proc/self/smaps_rollup", "Pss_Shmem:"), all;
#ifndef __SANITIZE_ADDRESS__
  own += kibibytes("/proc/self/status", "VmPTE:");
#endif
  MPI_Allreduce(&own, &all, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  return all / size;
}

static void round_of_traffic(int round, double *in, double *out, MPI_Request *requests) {
  in[0] = round + rank;
  MPI_Allreduce(in, out, round % 2 ? LONG : 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  CHECK(out[0] == size * round + size * (size - 1) / 2);
  MPI_Bcast(in, LONG, MPI_DOUBLE, round % size, MPI_COMM_WORLD);
  CHECK(in[0] == round + round % size);
  for (int peer = 0; peer < size; peer++) in[peer * BLOCK] = rank * size + peer;
  MPI_Alltoall(in, BLOCK, MPI_DOUBLE, out, BLOCK, MPI_DOUBLE, MPI_COMM_WORLD);
  for (int peer = 0; peer < size; peer++) CHECK(out[peer * BLOCK] == peer * size + rank);
  if (round % 3 != 0) return;
  /* Everyone talks to everyone. */
  for (int peer = 0; peer < size; peer++) {
    MPI_Irecv(out + peer * BLOCK, 16, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, &requests[2 * peer]);
    MPI_Isend(in + peer * BLOCK, 16, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, &requests[2 * peer + 1]);
  }
  MPI_Waitall(2 * size, requests, MPI_STATUSES_IGNORE);
  for (int peer = 0; peer < size; peer++) CHECK(out[peer * BLOCK] == peer * size + rank);
}

static void traffic(int rounds) {
  double *in = zeroed(LONG + size * BLOCK, sizeof *in), *out = zeroed(LONG + size * BLOCK, sizeof *in);
  MPI_Request *requests = zeroed(2 * size, sizeof(MPI_Request));
  for (int round = 0; round < rounds; round++) round_of_traffic(round, in, out, requests);
  free(in), free(out), free(requests);
}

static void busy_communicators(void) {
  enum { COUNT = 10000 };
  MPI_Comm *comms = zeroed(COUNT, sizeof(MPI_Comm));
  for (int i = 0; i < COUNT; i++) {
    MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    for (int call = 0; call < 5; call++) check_usable(comms[i], i + call);
  }
  const long taken = mean_shared_kibibytes();
  STEP("%ld KiB", taken);
  CHECK(taken <= 1536 + 512);
  for (int i = 0; i < COUNT; i++) MPI_Comm_free(&comms[i]);
  free(comms);
}

static void die(int signal) { (void)signal, raise(SIGKILL); }

int main(int argc, char **argv) {
  MPI_Init(NULL, NULL);
  check_library();
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const char *way = argc > 1 ? argv[1] : "";
  if (strcmp(way, "memory") == 0) {
    traffic(4);
    const long taken = mean_shared_kibibytes();
    STEP("%ld KiB", taken);
    CHECK(taken > 0 && taken * 1024 <= 1000000);
  } else if (strcmp(way, "communicators") == 0) {
    busy_communicators();
  } else if (strcmp(way, "killed") == 0) {
    const int seed = atoi(argv[2]);
    signal(SIGALRM, die);
    if (rank == seed % size)
      setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 1 + seed * seed * 137}, NULL);
    traffic(1000000);
  } else {
    for (int call = 0; call < 5; call++) check_usable(MPI_COMM_WORLD, call);
  }
  return finish();
}
