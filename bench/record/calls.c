/* Prints the slowest rank's microseconds a call, for four collectives at four total sizes. */
#include <mpi.h>
#include <stdio.h>

enum { most_bytes = 4 << 20, batches = 5 };
static const char* const names[] = {"allreduce", "bcast", "allgather", "alltoall"};
static double in[most_bytes / sizeof(double)], out[most_bytes / sizeof(double)];

static void call(int which, int count, int ranks, int root) {
  const int block = (count + ranks - 1) / ranks;
  /* Applications send what they have just written. */
  const int written = which == 1 ? 0 : which == 2 ? block : count;
  for (int index = 0; index < written; index += 8) in[index] = root;
  if (which == 0) MPI_Allreduce(in, out, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (which == 1) MPI_Bcast(out, count, MPI_DOUBLE, root, MPI_COMM_WORLD);
  if (which == 2) MPI_Allgather(in, block, MPI_DOUBLE, out, block, MPI_DOUBLE, MPI_COMM_WORLD);
  if (which == 3) MPI_Alltoall(in, block, MPI_DOUBLE, out, block, MPI_DOUBLE, MPI_COMM_WORLD);
}

int main(int count, char** words) {
  int rank, ranks;
  MPI_Init(&count, &words);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  for (size_t index = 0; index < sizeof in / sizeof *in; ++index) in[index] = rank + 1;
  for (int which = 0; which < 4; ++which) {
    for (int bytes = 64; bytes < most_bytes; bytes *= 32) {
      const int repeats = 4 + 4000000 / (bytes + 2000);
      double best = 1e9;
      for (int batch = 0; batch < batches; ++batch) {
        MPI_Barrier(MPI_COMM_WORLD);
        double time = MPI_Wtime();
        for (int repeat = 0; repeat < repeats; ++repeat)
          call(which, bytes / (int)sizeof(double), ranks, repeat % ranks);
        time = (MPI_Wtime() - time) / repeats;
        MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        if (time < best) best = time;
      }
      if (rank == 0) printf("%s %d\t%.3f\n", names[which], bytes, best * 1e6);
    }
  }
  return MPI_Finalize();
}
