/* Time of one write and one read, collective and independent, of a file whose blocks belong to the
 * ranks in turn. Each rank has 32,768 blocks or 16 MiB, whichever is less. The file is made in the
 * current directory, or at the path given, and stays in the page cache.
 * Prints "case value unit" lines; each value is the median of several runs. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { runs = 3, most_bytes = 16 << 20, most_blocks = 1 << 15 };

static int ascending(const void* left, const void* right) {
  const double a = *(const double*)left, b = *(const double*)right;
  return (a > b) - (a < b);
}

static double all_arrive(void) {
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Wtime();
}

static void report(int together, const char* name, int block, double* seconds) {
  qsort(seconds, runs, sizeof *seconds, ascending);
  printf("%s.%s_%d %.3f ms\n", together ? "collective" : "independent", name, block,
         seconds[runs / 2] * 1e3);
}

static void measure(MPI_File file, int together, int block, const char* out, char* in) {
  int rank, ranks;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int count = most_bytes / block < most_blocks ? most_bytes / block : most_blocks;
  const int bytes = count * block;
  MPI_Datatype view;
  MPI_Type_vector(count, block, block * ranks, MPI_BYTE, &view);
  MPI_Type_commit(&view);
  MPI_File_set_view(file, (MPI_Offset)rank * block, MPI_BYTE, view, "native", MPI_INFO_NULL);
  MPI_Type_free(&view);

  double writes[runs], reads[runs];
  for (int run = 0; run < runs; ++run) {
    MPI_File_set_size(file, 0);
    memset(in, 0, bytes);
    const double start = all_arrive();
    (together ? MPI_File_write_at_all : MPI_File_write_at)(file, 0, out, bytes, MPI_BYTE,
                                                           MPI_STATUS_IGNORE);
    const double middle = all_arrive();
    (together ? MPI_File_read_at_all : MPI_File_read_at)(file, 0, in, bytes, MPI_BYTE,
                                                         MPI_STATUS_IGNORE);
    reads[run] = all_arrive() - middle;
    writes[run] = middle - start;
    if (memcmp(in, out, bytes) != 0) {
      fprintf(stderr, "rank %d read other data than it wrote, in blocks of %d\n", rank, block);
      MPI_Abort(MPI_COMM_WORLD, 1);
    }
  }
  if (rank != 0) return;
  report(together, "write", block, writes);
  report(together, "read", block, reads);
}

int main(int argc, char** argv) {
  static char out[most_bytes], in[most_bytes];
  static const int blocks[] = {8, 256, 4096, 65536, 1 << 20};
  int rank, length;
  char version[MPI_MAX_LIBRARY_VERSION_STRING];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Get_library_version(version, &length);
  if (rank == 0) printf("library %s\n", strstr(version, "Plumb") ? "Plumb" : "other");
  for (int index = 0; index < most_bytes; ++index) out[index] = (char)(index % 251 + rank);

  MPI_File file;
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  MPI_File_open(MPI_COMM_WORLD, argc > 1 ? argv[1] : "interleaved.tmp",
                MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                MPI_INFO_NULL, &file);
  for (size_t index = 0; index < sizeof blocks / sizeof *blocks; ++index)
    for (int together = 0; together < 2; ++together)
      measure(file, together, blocks[index], out, in);
  MPI_File_close(&file);
  return MPI_Finalize();
}
