/* Closes its standard streams "before" or "after" MPI_Init, as argv[1] says, and has MPI open every
   sort of descriptor. None may take a stream's place. argv[2] is a file to make. */
#include "check.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static void close_streams(void) {
  for (int stream = 0; stream < 3; stream++) close(stream);
}

/* With no stream to complain on, the status says which step failed. */
static void check_streams(int status) {
  for (int stream = 0; stream < 3; stream++)
    if (write(stream, "text", 4) != -1 || errno != EBADF) MPI_Abort(MPI_COMM_WORLD, status);
}

int main(int argc, char **argv) {
  int after = !strcmp(argv[1], "after");
  char port[MPI_MAX_PORT_NAME];
  void *base;
  MPI_File file;
  MPI_Win win;
  if (!after) close_streams();
  start();
  check_usable(MPI_COMM_WORLD, 0);
  if (after) close_streams();
  check_streams(10);

  CHECK(!MPI_File_open(MPI_COMM_WORLD, argv[argc - 1], MPI_MODE_CREATE | MPI_MODE_RDWR,
                       MPI_INFO_NULL, &file));
  check_streams(11);
  if (after) close_streams();
  MPI_Open_port(MPI_INFO_NULL, port);
  check_streams(12);
  if (after) close_streams();
  MPI_Win_allocate(4096, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
  check_streams(13);

  MPI_Win_free(&win);
  MPI_Close_port(port);
  MPI_File_close(&file);
  return finish();
}
