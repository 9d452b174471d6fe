/* Partitioned requests match in the order of their init calls, and an inactive one may be freed
   (MPI-4.0 4.2). So a pair that is freed unstarted must not disturb the next on its tag. */
#include "check.h"

/* The header is that of MPI-3.1. */
int MPI_Psend_init(const void *, int, MPI_Count, MPI_Datatype, int, int, MPI_Comm, MPI_Info,
                   MPI_Request *);
int MPI_Precv_init(void *, int, MPI_Count, MPI_Datatype, int, int, MPI_Comm, MPI_Info,
                   MPI_Request *);
int MPI_Pready(int, MPI_Request);

enum { PARTS = 4, PAIRS = 3, TAG = 9 };

static void make(int *data, MPI_Request *request) {
  if (rank == 0)
    MPI_Psend_init(data, PARTS, 1, MPI_INT, 1, TAG, MPI_COMM_WORLD, MPI_INFO_NULL, request);
  else
    MPI_Precv_init(data, PARTS, 1, MPI_INT, 0, TAG, MPI_COMM_WORLD, MPI_INFO_NULL, request);
}

/* Rank `first` has made and freed its ends before the other makes any. */
static void free_one_pair_and_use_the_next(int first) {
  int unused[PARTS], data[PAIRS][PARTS] = {{0}};
  MPI_Request dropped, requests[PAIRS];
  if (rank != first) MPI_Recv(NULL, 0, MPI_INT, first, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  make(unused, &dropped);
  MPI_Request_free(&dropped);
  for (int pair = 0; pair < PAIRS; pair++) make(data[pair], &requests[pair]);
  if (rank == first) MPI_Send(NULL, 0, MPI_INT, 1 - first, 0, MPI_COMM_WORLD);

  MPI_Startall(PAIRS, requests);
  for (int pair = 0; pair < PAIRS && rank == 0; pair++)
    for (int part = 0; part < PARTS; part++) {
      data[pair][part] = 10 * pair + part + 1;
      MPI_Pready(part, requests[pair]);
    }
  for (int pair = PAIRS; pair-- > 0;) {
    MPI_Wait(&requests[pair], MPI_STATUS_IGNORE);
    STEP("(rank %d first, pair %d)", first, pair);
    for (int part = 0; part < PARTS; part++) CHECK(data[pair][part] == 10 * pair + part + 1);
    MPI_Request_free(&requests[pair]);
  }
}

int main(void) {
  int unused[PARTS];
  MPI_Request unmatched;
  start();
  for (int first = 0; first < 2 && rank < 2; first++) free_one_pair_and_use_the_next(first);
  /* An end that never finds its peer is reclaimed by finalize. */
  if (rank == 1) make(unused, &unmatched), MPI_Request_free(&unmatched);
  return finish();
}
