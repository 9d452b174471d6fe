/* Fails in the way that argv[1] names. */
#define _GNU_SOURCE
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define IS(name) (strcmp(way, name) == 0)

static void own_handler(int number) {
  puts("own handler");
  fflush(stdout);
  _exit(42);
}

static int recurse(int depth) { return recurse(depth + 1) + depth; /* overflow */ }

static void bad_op(void* in, void* out, int* count, MPI_Datatype* type) {
  *(volatile int*)16 = 1; /* in an op */
}

static void go_wrong(const char* way, int rank) {
  int word = 0, sum;
  MPI_Op op;
  if (IS("segv") || IS("handled")) *(volatile int*)8 = 1; /* segv */
  if (IS("bus")) *(char*)mmap(NULL, 1, PROT_WRITE, MAP_SHARED, memfd_create("", 0), 0) = 1; /* bus */
  if (IS("fpe")) raise(SIGFPE); /* fpe */
  if (IS("ill")) raise(SIGILL); /* ill */
  if (IS("abrt")) abort(); /* abrt */
  if (IS("overflow")) recurse(0);
  if (IS("op")) {
    MPI_Op_create(bad_op, 1, &op);
    MPI_Reduce_local(&word, &sum, 1, MPI_INT, op); /* calls the op */
  }
  if (IS("own-rank")) MPI_Send(&word, 1, MPI_INT, 100 + rank, 0, MPI_COMM_WORLD); /* own rank */
  if (IS("two-places") && rank % 2 == 0) MPI_Abort(MPI_COMM_WORLD, 5); /* even */
  if (IS("two-places")) MPI_Abort(MPI_COMM_WORLD, 5); /* odd */
  if (IS("no-lock")) MPI_Comm_rank(MPI_COMM_NULL, &word); /* no lock */
}

int main(int argc, char** argv) {
  const char* way = argv[1];
  int rank;
  if (IS("handled")) signal(SIGSEGV, own_handler);
  if (IS("early")) MPI_Barrier(MPI_COMM_WORLD); /* early */
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  go_wrong(way, rank); /* caller */
  MPI_Finalize();
  return IS("dispositions") && signal(SIGABRT, SIG_DFL) != SIG_DFL;
}
