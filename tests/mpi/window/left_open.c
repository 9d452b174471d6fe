/* Finalizes with a window of each flavor open, a lock held on each, and accesses in flight. */
#include <mpi.h>

enum { flavors = 4, count = 20000 };

int main(int argc, char** argv) {
  static int created[count], attached[count], sent[count], fetched[flavors][count];
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  MPI_Win windows[flavors];
  void* base;
  MPI_Win_create(created, sizeof created, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &windows[0]);
  MPI_Win_allocate(sizeof created, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &windows[1]);
  MPI_Win_allocate_shared(sizeof created, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &windows[2]);
  MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &windows[3]);
  MPI_Win_attach(windows[3], attached, sizeof attached);
  MPI_Aint starts[flavors] = {0};
  MPI_Get_address(attached, &starts[3]);
  MPI_Bcast(starts, flavors, MPI_AINT, 0, MPI_COMM_WORLD);

  /* The other ranks get each lock only because rank 0's finalize lets go of it. */
  sent[count - 1] = 1;
  if (rank != 0) MPI_Barrier(MPI_COMM_WORLD);
  for (int flavor = 0; flavor < flavors; ++flavor) {
    MPI_Win_lock(rank == 0 ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, 0, 0, windows[flavor]);
    MPI_Get_accumulate(sent, count, MPI_INT, fetched[flavor], count, MPI_INT, 0, starts[flavor],
                       count, MPI_INT, MPI_REPLACE, windows[flavor]);
  }
  if (rank == 0) MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
  return rank == 0 || fetched[0][count - 1] + fetched[3][count - 1] == 2 ? 0 : 1;
}
