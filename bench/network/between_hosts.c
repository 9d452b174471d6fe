/* Times messages and allreduces between two ranks, on any MPI library. Rank 0 prints the library's
 * name and then "case value" lines. Every case checks its result. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "../speed/idle.h"

enum { BATCHES = 9, WINDOW = 8, LARGE = (4 << 20) / sizeof(double) };

static int rank;
static double *in, *out;

static void require(int holds, const char *what) {
  if (holds) return;
  fprintf(stderr, "rank %d: wrong result in %s\n", rank, what);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static void round_trip(int count) {
  if (rank == 0) MPI_Send(in, count, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
  MPI_Recv(out, count, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank == 1) MPI_Send(in, count, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
  require(out[count - 1] == in[count - 1], "round trip");
}

static void stream(int count) {
  MPI_Request requests[WINDOW];
  for (int i = 0; i < WINDOW; i++) {
    if (rank == 0)
      MPI_Isend(in, count, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD, &requests[i]);
    else
      MPI_Irecv(out + (size_t)i * count, count, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[i]);
  }
  MPI_Waitall(WINDOW, requests, MPI_STATUSES_IGNORE);
  require(rank == 0 || out[(size_t)WINDOW * count - 1] == in[count - 1], "stream");
  MPI_Barrier(MPI_COMM_WORLD);
}

static void allreduce(int count) {
  MPI_Allreduce(in, out, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  require(out[count - 1] == 2 * in[count - 1], "allreduce");
}

static int ascending(const void *a, const void *b) {
  double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

/* Microseconds a call: the median batch. */
static double measure(void (*operation)(int), int count, int calls) {
  double times[BATCHES];
  for (int batch = 0; batch < BATCHES; batch++) {
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (int call = 0; call < calls; call++) {
      in[count - 1] += 1;
      operation(count);
    }
    times[batch] = (MPI_Wtime() - start) / calls * 1e6;
  }
  qsort(times, BATCHES, sizeof times[0], ascending);
  return times[BATCHES / 2];
}

static double resident_megabytes(void) {
  char line[128];
  double kibibytes = 0;
  FILE *file = fopen("/proc/self/status", "r");
  require(file != NULL, "reading /proc/self/status");
  while (fgets(line, sizeof line, file) && sscanf(line, "VmRSS: %lf", &kibibytes) != 1) continue;
  fclose(file);
  return kibibytes * 1024 / 1e6;
}

static void report(const char *name, double value) {
  if (rank == 0) printf("%s %.2f\n", name, value);
}

int main(int argc, char **argv) {
  char library[MPI_MAX_LIBRARY_VERSION_STRING];
  int length, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  require(size == 2, "the number of ranks, which must be 2");
  MPI_Get_library_version(library, &length);
  if (rank == 0) printf("%.5s\n", library);
  MPI_Barrier(MPI_COMM_WORLD);
  report("idle_MB", resident_megabytes());

  in = malloc(LARGE * sizeof(double));
  out = malloc(WINDOW * LARGE * sizeof(double));
  require(in && out, "allocation");
  for (size_t i = 0; i < LARGE; i++) in[i] = (double)i;
  report("latency_8B_us", measure(round_trip, 1, 1000) / 2);
  report("latency_1KiB_us", measure(round_trip, 128, 500) / 2);
  report("latency_8KiB_us", measure(round_trip, 1024, 300) / 2);
  report("latency_16KiB_us", measure(round_trip, 2048, 300) / 2);
  report("latency_32KiB_us", measure(round_trip, 4096, 200) / 2);
  report("latency_64KiB_us", measure(round_trip, 8192, 100) / 2);
  report("latency_128KiB_us", measure(round_trip, 16384, 100) / 2);
  report("latency_256KiB_us", measure(round_trip, 32768, 50) / 2);
  report("latency_1MiB_us", measure(round_trip, 131072, 20) / 2);
  report("bandwidth_4MiB_MB/s", WINDOW * LARGE * sizeof(double) / measure(stream, LARGE, 2));
  report("allreduce_8B_us", measure(allreduce, 1, 1000));
  report("allreduce_4MiB_us", measure(allreduce, LARGE, 6));
  report("core_used_with_receive_posted_ppm", 1e6 * share_used_with_receive_posted());
  free(in);
  free(out);
  MPI_Finalize();
  return 0;
}
