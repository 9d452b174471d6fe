/* Time of one-sided accesses from rank 0 to rank 1, which waits in MPI, each with its flush. The
 * windows are allocated, or created over memory from MPI_Alloc_mem or malloc.
 * Prints "case value unit" lines; each value is the median of several batches. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { batches = 5, burst = 16, most_words = 1 << 15, window_words = burst * most_words };
static const double batch_seconds = 0.003;

static MPI_Win window;
static MPI_Datatype every_other;
static long own[most_words], fetched[most_words];

static void put(int words) { MPI_Put(own, words, MPI_LONG, 1, 0, words, MPI_LONG, window); }

static void get(int words) { MPI_Get(fetched, words, MPI_LONG, 1, 0, words, MPI_LONG, window); }

static void put_burst(int words) {
  for (int index = 0; index < burst; ++index)
    MPI_Put(own, words, MPI_LONG, 1, index * words, words, MPI_LONG, window);
}

static void put_strided(int words) {
  MPI_Put(own, words, MPI_LONG, 1, 0, words, every_other, window);
}

static void get_strided(int words) {
  MPI_Get(fetched, words, MPI_LONG, 1, 0, words, every_other, window);
}

static void accumulate(int words) {
  MPI_Accumulate(own, words, MPI_LONG, 1, 0, words, MPI_LONG, MPI_MAX, window);
}

static void fetch_and_op(int words) {
  (void)words;
  MPI_Fetch_and_op(own, fetched, MPI_LONG, 1, 0, MPI_MAX, window);
}

static int ascending(const void* left, const void* right) {
  const double a = *(const double*)left, b = *(const double*)right;
  return (a > b) - (a < b);
}

static double batch(void (*access)(int), int words, long calls) {
  const double start = MPI_Wtime();
  for (long call = 0; call < calls; ++call) {
    access(words);
    MPI_Win_flush(1, window);
  }
  return MPI_Wtime() - start;
}

/* Every access leaves the window's first word as the origin's, which is then read back. */
static void measure(const char* memory, const char* name, void (*access)(int), int words) {
  ++own[0];
  if (access == get || access == get_strided) batch(put, 1, 1);
  long calls = 1;
  batch(access, words, 1);
  while (batch(access, words, calls) < batch_seconds / 2) calls *= 2;
  double seconds[batches];
  for (int index = 0; index < batches; ++index) seconds[index] = batch(access, words, calls);
  if (access != get && access != get_strided) batch(get, 1, 1);
  if (fetched[0] != own[0]) {
    fprintf(stderr, "%s of %d words gave a wrong result\n", name, words);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  qsort(seconds, batches, sizeof *seconds, ascending);
  printf("%s.%s_%zu %.4f us\n", memory, name, words * sizeof(long),
         seconds[batches / 2] / (double)calls * 1e6);
}

static void measure_and_free(const char* memory, long* base, int rank) {
  memset(base, 0, window_words * sizeof(long));
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) {
    MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, window);
    measure(memory, "fetch_and_op", fetch_and_op, 1);
    for (int words = 1; words <= most_words; words *= 32) {
      measure(memory, "put", put, words);
      measure(memory, "get", get, words);
      measure(memory, "burst", put_burst, words);
      measure(memory, "accumulate", accumulate, words);
      if (words != 1024) continue;
      measure(memory, "put_strided", put_strided, words);
      measure(memory, "get_strided", get_strided, words);
    }
    MPI_Win_unlock(1, window);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Win_free(&window);
}

int main(int argc, char** argv) {
  int rank, size, length;
  char version[MPI_MAX_LIBRARY_VERSION_STRING];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size < 2) {
    fprintf(stderr, "%s needs at least 2 ranks\n", argv[0]);
    MPI_Abort(MPI_COMM_WORLD, 2);
  }
  MPI_Get_library_version(version, &length);
  if (rank == 0) printf("library %s\n", strstr(version, "Plumb") ? "Plumb" : "other");
  MPI_Type_create_resized(MPI_LONG, 0, 2 * sizeof(long), &every_other);
  MPI_Type_commit(&every_other);

  const MPI_Aint bytes = window_words * sizeof(long);
  long* base;
  MPI_Win_allocate(bytes, sizeof(long), MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window);
  measure_and_free("allocated", base, rank);

  MPI_Alloc_mem(bytes, MPI_INFO_NULL, &base);
  MPI_Win_create(base, bytes, sizeof(long), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  measure_and_free("alloc_mem", base, rank);
  MPI_Free_mem(base);

  base = malloc(bytes);
  MPI_Win_create(base, bytes, sizeof(long), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  measure_and_free("malloc", base, rank);
  free(base);

  MPI_Type_free(&every_other);
  return MPI_Finalize();
}
