/* Three ranks disagree in the way that argv[1] names; with "agree" they only seem to. */
#include <mpi.h>
#include <string.h>

static int rank, in[16], out[16];
static const int places[] = {0, 4, 8};

static void agree(MPI_Comm world, MPI_Comm bridge, MPI_Comm ring) {
  MPI_Datatype pair, empty;
  MPI_Type_vector(2, 1, 2, MPI_INT, &pair);
  MPI_Type_contiguous(0, MPI_DOUBLE, &empty);
  MPI_Type_commit(&pair);
  MPI_Type_commit(&empty);
  MPI_Bcast(in, rank ? 2 : 1, rank ? MPI_INT : pair, 0, world);
  MPI_Bcast(in, rank ? 0 : 5, rank ? MPI_INT : empty, 0, world);
  MPI_Bcast(in, rank ? 2 : 8, rank ? MPI_INT : MPI_PACKED, 0, world);
  MPI_Gather(rank ? in : MPI_IN_PLACE, rank ? 2 : 9, MPI_INT, out, rank ? 7 : 1, pair, 0, world);
  MPI_Exscan(in, out, 2, MPI_INT, MPI_SUM, world);

  const int counts[] = {0, 1, 2}, own[] = {rank, rank, rank};
  MPI_Gatherv(in, rank, MPI_INT, out, counts, places, MPI_INT, 1, world);
  MPI_Scatterv(in, counts, places, MPI_INT, out, rank, MPI_INT, 2, world);
  MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, out, counts, places, MPI_INT, world);
  MPI_Alltoallv(in, own, places, MPI_INT, out, counts, places, MPI_INT, world);
  MPI_Reduce_scatter(in, out, counts, MPI_INT, MPI_MAX, world);
  MPI_Neighbor_alltoall(in, 2, MPI_INT, out, 1, pair, ring);

  const int root = rank == 0 ? 1 : rank == 1 ? MPI_PROC_NULL : MPI_ROOT;
  MPI_Reduce(in, out, 2, MPI_INT, MPI_SUM, root, bridge);
  MPI_Gatherv(in, 2, MPI_INT, out, counts + 2, places, MPI_INT, root, bridge);
  MPI_Allgather(in, rank ? 1 : 3, MPI_INT, out, rank ? 3 : 1, MPI_INT, bridge);
  MPI_Reduce_scatter_block(in, out, rank ? 1 : 2, MPI_INT, MPI_SUM, bridge);

  /* Rank 1 starts its calls only after rank 0's have returned. */
  MPI_Request requests[2];
  MPI_Comm copy;
  if (rank == 1) MPI_Recv(NULL, 0, MPI_INT, 0, 0, world, MPI_STATUS_IGNORE);
  MPI_Ibarrier(world, &requests[0]);
  MPI_Comm_idup(world, &copy, &requests[1]);
  if (rank == 0) MPI_Send(NULL, 0, MPI_INT, 1, 0, world);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  MPI_Comm_free(&copy);
  MPI_Type_free(&pair);
  MPI_Type_free(&empty);
}

int main(int argc, char **argv) {
  const char *way = argv[1];
  const MPI_Comm world = MPI_COMM_WORLD;
  const int three = 3, periodic = 1;
  MPI_Comm side, bridge, ring;
  MPI_Request request;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(world, &rank);
  MPI_Comm_split(world, rank > 0, 0, &side);
  MPI_Intercomm_create(side, 0, world, rank ? 0 : 1, 0, &bridge);
  MPI_Cart_create(world, 1, &three, &periodic, 0, &ring);
  MPI_Comm_set_name(side, "side");
  const int odd = rank == 2;

  if (!strcmp(way, "agree")) agree(world, bridge, ring);
  if (!strcmp(way, "root")) MPI_Bcast(in, 1, MPI_INT, odd, side); /* root */
  if (!strcmp(way, "no-root")) MPI_Bcast(in, 1, MPI_INT, rank ? MPI_PROC_NULL : 0, bridge);
  if (!strcmp(way, "op")) MPI_Allreduce(in, out, 1, MPI_INT, odd ? MPI_MAX : MPI_SUM, world);
  if (!strcmp(way, "type")) MPI_Bcast(in, 1, odd ? MPI_FLOAT : MPI_INT, 0, world);
  if (!strcmp(way, "nonblocking")) {
    MPI_Ibcast(in, odd ? 1 : 2, MPI_INT, 0, world, &request); /* nonblocking */
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  if (!strcmp(way, "block")) {
    const int sent[] = {1, odd ? 2 : 1, 1}, received[] = {1, 1, 1};
    MPI_Alltoallv(in, sent, places, MPI_INT, out, received, places, MPI_INT, world);
  }
  if (!strcmp(way, "constructor")) {
    if (odd) MPI_Comm_dup(world, &side);
    if (!odd) MPI_Barrier(world);
  }
  if (!strcmp(way, "finalize") && odd) MPI_Barrier(world);

  MPI_Comm_free(&ring);
  MPI_Comm_free(&bridge);
  MPI_Comm_free(&side);
  MPI_Finalize();
  return 0;
}
