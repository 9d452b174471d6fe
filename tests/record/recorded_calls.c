/* Known calls for the recorder: `recorded_calls ROUNDS [every]`, on two ranks or more. */
#include <mpi.h>
#include <stdlib.h>

enum { most_ranks = 16, block = 5 };
static int in[most_ranks * most_ranks * block], out[most_ranks * most_ranks * block];
static int counts[most_ranks], places[most_ranks];

static void keep_right(void* left, void* right, int* count, MPI_Datatype* type) {
  (void)left, (void)right, (void)count, (void)type;
}

static void one_round(int rank) {
  double values[32] = {0x1.504c554d42p0};
  MPI_Datatype column;
  MPI_Comm copy;
  MPI_Request request;
  MPI_Allreduce(MPI_IN_PLACE, values, 3, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  /* A new type each time, and another on each rank. */
  MPI_Type_vector(4, 1, 2 + rank % 6, MPI_DOUBLE, &column);
  MPI_Type_commit(&column);
  MPI_Bcast(values, 1, column, 1, MPI_COMM_WORLD);
  MPI_Type_free(&column);
  MPI_Comm_idup(MPI_COMM_WORLD, &copy, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Ibarrier(copy, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Comm_free(&copy);
}

/* `peers` and `root` are as the communicator wants them. */
static void most_collectives(MPI_Comm comm, int peers, int root) {
  int ranks, share[most_ranks];
  MPI_Comm_size(comm, &ranks);
  for (int rank = 0; rank < ranks; ++rank) share[rank] = peers;
  MPI_Barrier(comm);
  MPI_Bcast(in, block, MPI_INT, root, comm);
  MPI_Reduce(in, out, block, MPI_INT, MPI_SUM, root, comm);
  MPI_Allreduce(in, out, block, MPI_INT, MPI_SUM, comm);
  MPI_Reduce_scatter(in, out, share, MPI_INT, MPI_SUM, comm);
  MPI_Reduce_scatter_block(in, out, peers, MPI_INT, MPI_SUM, comm);
  MPI_Gather(in, block, MPI_INT, out, block, MPI_INT, root, comm);
  MPI_Gatherv(in, block, MPI_INT, out, counts, places, MPI_INT, root, comm);
  MPI_Scatter(in, block, MPI_INT, out, block, MPI_INT, root, comm);
  MPI_Scatterv(in, counts, places, MPI_INT, out, block, MPI_INT, root, comm);
  MPI_Allgather(in, block, MPI_INT, out, block, MPI_INT, comm);
  MPI_Allgatherv(in, block, MPI_INT, out, counts, places, MPI_INT, comm);
  MPI_Alltoall(in, block, MPI_INT, out, block, MPI_INT, comm);
  MPI_Alltoallv(in, counts, places, MPI_INT, out, counts, places, MPI_INT, comm);
}

static void every_kind(int rank, int ranks) {
  MPI_Comm side, both, ring, kept;
  MPI_Op ordered;
  MPI_Group all;
  const int periodic = 1;
  for (int peer = 0; peer < most_ranks; ++peer) counts[peer] = block, places[peer] = peer * block;
  most_collectives(MPI_COMM_WORLD, ranks, ranks - 1);
  MPI_Op_create(keep_right, 0, &ordered);
  MPI_Scan(in, out, block, MPI_INT, ordered, MPI_COMM_WORLD);
  MPI_Exscan(in, out, block, MPI_INT, ordered, MPI_COMM_WORLD);
  MPI_Op_free(&ordered);

  MPI_Comm_split(MPI_COMM_WORLD, rank == 0, 0, &side);
  MPI_Intercomm_create(side, 0, MPI_COMM_WORLD, rank == 0, 7, &both);
  most_collectives(both, rank == 0 ? ranks - 1 : 1,
                   rank == 0 ? 0 : rank == 1 ? MPI_ROOT : MPI_PROC_NULL);
  MPI_Comm_free(&both);
  MPI_Comm_free(&side);

  MPI_Cart_create(MPI_COMM_WORLD, 1, &ranks, &periodic, 0, &ring);
  MPI_Neighbor_allgather(in, block, MPI_INT, out, block, MPI_INT, ring);
  MPI_Neighbor_alltoallv(in, counts, places, MPI_INT, out, counts, places, MPI_INT, ring);
  MPI_Comm_free(&ring);

  MPI_Comm_group(MPI_COMM_WORLD, &all);
  MPI_Comm_create_group(MPI_COMM_WORLD, all, 0, &kept);
  MPI_Group_free(&all);
}

int main(int count, char** words) {
  int rank, ranks;
  MPI_Init(&count, &words);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (count < 2 || ranks < 2 || ranks > most_ranks) MPI_Abort(MPI_COMM_WORLD, 2);
  for (int round = 0; round < atoi(words[1]); ++round) one_round(rank);
  if (count > 2) every_kind(rank, ranks);
  return MPI_Finalize();
}
