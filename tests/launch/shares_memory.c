/* Uses every kind of shared memory, and a copy between processes, while each rank holds a different
   number of files of its own. Answers must be right, and the files as they were. */
#include "../cases/check.h"

#include <sys/stat.h>

enum { LONG = 1 << 18 };

static void put_round(MPI_Win window, const int *own) {
  const int value = 100 + rank;
  MPI_Win_fence(0, window);
  MPI_Put(&value, 1, MPI_INT, (rank + 1) % size, LONG - 1, 1, MPI_INT, window);
  MPI_Win_fence(0, window);
  CHECK(own[LONG - 1] == 100 + (rank + size - 1) % size);
}

static void use_windows(void) {
  int *memory;
  MPI_Win window;
  MPI_Win_allocate_shared(LONG * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &memory,
                          &window);
  put_round(window, memory);
  MPI_Win_free(&window);
  memory = zeroed(LONG, sizeof(int));
  MPI_Win_create(memory, LONG * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  put_round(window, memory);
  MPI_Win_free(&window);
  for (int i = 0; i < LONG; i++) memory[i] = rank;
  MPI_Sendrecv_replace(memory, LONG, MPI_INT, (rank + 1) % size, 0, (rank + size - 1) % size, 0,
                       MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  CHECK(memory[0] == (rank + size - 1) % size && memory[LONG - 1] == memory[0]);
  free(memory);
}

static void use_shared_pointer(const char *path) {
  MPI_File file;
  MPI_Offset position;
  CHECK(MPI_File_open(MPI_COMM_WORLD, path,
                      MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                      &file) == MPI_SUCCESS);
  MPI_File_write_shared(file, "x", 1, MPI_CHAR, MPI_STATUS_IGNORE);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_File_get_position_shared(file, &position);
  CHECK(position == size);
  MPI_File_close(&file);
}

int main(int argc, char **argv) {
  start();
  CHECK(argc == 2);
  FILE *own[MAX_RANKS];
  for (int i = 0; i < rank; i++) fputs("input", own[i] = tmpfile()), fflush(own[i]);
  use_windows();
  use_shared_pointer(argv[1]);
  for (int i = 0; i < rank; i++) {
    char text[8] = {0};
    rewind(own[i]);
    CHECK(fread(text, 1, sizeof text, own[i]) == 5 && strcmp(text, "input") == 0);
    fclose(own[i]);
  }
  return finish();
}
