/* Latency of one-sided operations from rank 0 to rank 1, each followed by a flush.
 * Prints "case value unit" lines; each value is the median of several batches. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { batches = 21, calls_per_batch = 2000, window_bytes = 4096 };

static void put(MPI_Win window) {
  static const long value = 1;
  MPI_Put(&value, 1, MPI_LONG, 1, 0, 1, MPI_LONG, window);
}

static void get(MPI_Win window) {
  static long value;
  MPI_Get(&value, 1, MPI_LONG, 1, 0, 1, MPI_LONG, window);
}

static void fetch_and_op(MPI_Win window) {
  static const long one = 1;
  static long before;
  MPI_Fetch_and_op(&one, &before, MPI_LONG, 1, 0, MPI_SUM, window);
}

static int ascending(const void* left, const void* right) {
  const double a = *(const double*)left, b = *(const double*)right;
  return (a > b) - (a < b);
}

static void measure(const char* name, void (*operation)(MPI_Win), const char* kind,
                    MPI_Win window) {
  double seconds[batches];
  for (int batch = 0; batch < batches; ++batch) {
    const double start = MPI_Wtime();
    for (int call = 0; call < calls_per_batch; ++call) {
      operation(window);
      MPI_Win_flush(1, window);
    }
    seconds[batch] = MPI_Wtime() - start;
  }
  qsort(seconds, batches, sizeof *seconds, ascending);
  printf("%s_%s %.4f us\n", name, kind, seconds[batches / 2] / calls_per_batch * 1e6);
}

static void measure_and_free(const char* kind, MPI_Win window, int rank) {
  if (rank == 0) {
    MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, window);
    measure("put", put, kind, window);
    measure("get", get, kind, window);
    measure("fetch_and_op", fetch_and_op, kind, window);
    MPI_Win_unlock(1, window);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Win_free(&window);
}

int main(int argc, char** argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size < 2) {
    fprintf(stderr, "%s needs at least 2 ranks\n", argv[0]);
    MPI_Abort(MPI_COMM_WORLD, 2);
  }

  MPI_Win window;
  void* allocated;
  MPI_Win_allocate(window_bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &allocated, &window);
  measure_and_free("allocated", window, rank);

  static long own[window_bytes / sizeof(long)];
  MPI_Win_create(own, window_bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  measure_and_free("created", window, rank);

  MPI_Finalize();
  return 0;
}
