/* What a library costs while it has nothing to do. */
#include <time.h>
#include <unistd.h>

static double processor_seconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* The share of a core that this rank uses while it sleeps, and no message comes. */
static double share_used_with_receive_posted(void) {
  MPI_Request request;
  MPI_Irecv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &request);
  sleep(1); /* a helper thread may poll more often at first */
  double before = processor_seconds(), start = MPI_Wtime();
  sleep(2);
  double share = (processor_seconds() - before) / (MPI_Wtime() - start);
  MPI_Cancel(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  return share;
}
