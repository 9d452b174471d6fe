/* Rank 0 faults inside MPI_Send while it has a second thread. Its handler does what argv[1] names. */
#define _DEFAULT_SOURCE
#include "check.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *way;
static int *page;
static MPI_Comm reversed, inter;
static MPI_Group group;
static pthread_barrier_t started;

static void query(void) {
  int value;
  CHECK(MPI_Initialized(&value) == MPI_SUCCESS && value);
  CHECK(MPI_Finalized(&value) == MPI_SUCCESS && !value);
  CHECK(MPI_Query_thread(&value) == MPI_SUCCESS && value == MPI_THREAD_SINGLE);
  CHECK(MPI_Is_thread_main(&value) == MPI_SUCCESS && value);
  CHECK(MPI_Comm_size(MPI_COMM_WORLD, &value) == MPI_SUCCESS && value == size);
  CHECK(MPI_Comm_rank(MPI_Comm_f2c(MPI_Comm_c2f(reversed)), &value) == 0 && value == size - 1);
  CHECK(MPI_Comm_remote_size(inter, &value) == MPI_SUCCESS && value == size / 2);
  CHECK(MPI_Group_size(group, &value) == MPI_SUCCESS && value == size);
  CHECK(MPI_Group_rank(group, &value) == MPI_SUCCESS && value == size - 1);
  CHECK(MPI_Comm_rank(MPI_COMM_NULL, &value) == MPI_ERR_COMM);
  CHECK(MPI_Wtime() >= 0);
  check_library();
  puts("answered");
}

static void on_fault(int signal) {
  (void)signal;
  if (!strcmp(way, "query")) query();
  if (!strcmp(way, "barrier")) MPI_Barrier(MPI_COMM_SELF);
  if (!strncmp(way, "abort", 5)) MPI_Abort(MPI_COMM_WORLD, 7);
  mprotect(page, sizeof *page, PROT_READ);
}

static void *idle(void *unused) {
  /* As a thread does that is blocked in fgets. */
  if (!strcmp(way, "abort-beside-reader")) flockfile(stdin);
  pthread_barrier_wait(&started);
  pthread_barrier_wait(&started);
  return unused;
}

int main(int argc, char **argv) {
  pthread_t thread;
  int value;
  way = argv[argc - 1];
  start();
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
  MPI_Comm_group(reversed, &group);
  inter = even_odd_intercomm();
  pthread_barrier_init(&started, NULL, 2);
  pthread_create(&thread, NULL, idle, NULL);
  pthread_barrier_wait(&started);

  signal(SIGSEGV, on_fault);
  page = mmap(NULL, sizeof *page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (rank == 0) MPI_Send(page, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
  if (rank == 1) MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  check_usable(reversed, 0);

  pthread_barrier_wait(&started);
  pthread_join(thread, NULL);
  return finish();
}
