/* The steps that speed.c times. Each checks its result. */
enum { BURST = 64, DRAINED = 1000, MOST_RANKS = 1024 };

static int rank, size, partner;
static unsigned char *source, *target;
static long turn;
static MPI_Datatype every_other_word;
static MPI_Group everyone;

typedef void step(int bytes);

static void expect(int truth) {
  if (truth) return;
  fprintf(stderr, "rank %d: wrong result\n", rank);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static unsigned char mark(int of_rank) { return (unsigned char)(turn + of_rank); }

static void round_trip_of(int count, MPI_Datatype type, int checked_byte) {
  if (partner >= size) return;
  if (rank < partner) MPI_Send(source, count, type, partner, 0, MPI_COMM_WORLD);
  MPI_Recv(target, count, type, partner, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank > partner) MPI_Send(target, count, type, partner, 0, MPI_COMM_WORLD);
  expect(target[checked_byte] == mark(rank & ~1));
}

static void round_trip(int bytes) { round_trip_of(bytes, MPI_BYTE, bytes - 1); }

static void strided_round_trip(int bytes) {
  round_trip_of(bytes / 16, every_other_word, bytes - 16);
}

static void exchange(int bytes) {
  MPI_Request requests[2];
  if (partner >= size) return;
  MPI_Irecv(target, bytes, MPI_BYTE, partner, 0, MPI_COMM_WORLD, requests);
  MPI_Isend(source, bytes, MPI_BYTE, partner, 0, MPI_COMM_WORLD, requests + 1);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  expect(target[bytes - 1] == mark(partner));
}

static void burst(int bytes) {
  MPI_Request requests[2 * BURST];
  if (partner >= size) return;
  for (int i = 0; i < BURST; i++)
    MPI_Irecv(target + i * bytes, bytes, MPI_BYTE, partner, i, MPI_COMM_WORLD, requests + i);
  for (int i = 0; i < BURST; i++)
    MPI_Isend(source, bytes, MPI_BYTE, partner, i, MPI_COMM_WORLD, requests + BURST + i);
  MPI_Waitall(2 * BURST, requests, MPI_STATUSES_IGNORE);
  expect(target[BURST * bytes - 1] == mark(partner));
}

static void drain_with_waitany(int bytes) {
  static MPI_Request requests[DRAINED];
  int index;
  if (partner >= size) return;
  for (int i = 0; i < DRAINED; i++)
    MPI_Irecv(target + i * bytes, bytes, MPI_BYTE, partner, i, MPI_COMM_WORLD, requests + i);
  for (int i = 0; i < DRAINED; i++) MPI_Send(source, bytes, MPI_BYTE, partner, i, MPI_COMM_WORLD);
  for (int i = 0; i < DRAINED; i++) MPI_Waitany(DRAINED, requests, &index, MPI_STATUS_IGNORE);
  expect(target[DRAINED * bytes - 1] == mark(partner));
}

static void barrier(int bytes) {
  (void)bytes;
  MPI_Barrier(MPI_COMM_WORLD);
}

static void bcast(int bytes) {
  int root = (int)(turn % size);
  unsigned char *data = rank == root ? source : target;
  MPI_Bcast(data, bytes, MPI_BYTE, root, MPI_COMM_WORLD);
  expect(data[bytes - 1] == mark(root));
}

static unsigned char all_marks(void) {
  unsigned char all = 0;
  for (int other = 0; other < size; other++) all |= mark(other);
  return all;
}

static void allreduce_on(MPI_Comm comm, int bytes) {
  if (bytes % 8 == 0)
    MPI_Allreduce(source, target, bytes / 8, MPI_UINT64_T, MPI_BOR, comm);
  else
    MPI_Allreduce(source, target, bytes, MPI_UINT8_T, MPI_BOR, comm);
  expect(target[bytes - 1] == all_marks());
}

static void allreduce(int bytes) { allreduce_on(MPI_COMM_WORLD, bytes); }

static void iallreduce(int bytes) {
  MPI_Request request;
  MPI_Iallreduce(source, target, bytes / 8, MPI_UINT64_T, MPI_BOR, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  expect(target[bytes - 1] == all_marks());
}

static void reduce(int bytes) {
  int root = (int)(turn % size), words = bytes % 8 == 0;
  MPI_Reduce(source, target, words ? bytes / 8 : bytes, words ? MPI_UINT64_T : MPI_UINT8_T, MPI_BOR,
             root, MPI_COMM_WORLD);
  expect(rank != root || target[bytes - 1] == all_marks());
}

static void gather(int bytes) {
  int root = (int)(turn % size), each = (bytes + size - 1) / size;
  MPI_Gather(source, each, MPI_BYTE, target, each, MPI_BYTE, root, MPI_COMM_WORLD);
  expect(rank != root || target[(size - 1) * each] == mark(size - 1));
}

static void scatter(int bytes) {
  int root = (int)(turn % size), each = (bytes + size - 1) / size;
  MPI_Scatter(source, each, MPI_BYTE, target, each, MPI_BYTE, root, MPI_COMM_WORLD);
  expect(rank > 0 || target[0] == mark(root));
}

static int counts[MOST_RANKS], places[MOST_RANKS];

static void share_out(int bytes) {
  for (int other = 0; other < size; other++)
    places[other] = other * (counts[other] = (bytes + size - 1) / size);
}

static void allgatherv(int bytes) {
  share_out(bytes);
  MPI_Allgatherv(source, counts[0], MPI_BYTE, target, counts, places, MPI_BYTE, MPI_COMM_WORLD);
  expect(target[places[size - 1]] == mark(size - 1));
}

static void alltoallv(int bytes) {
  share_out(bytes);
  MPI_Alltoallv(source, counts, places, MPI_BYTE, target, counts, places, MPI_BYTE, MPI_COMM_WORLD);
  expect(rank > 0 || target[places[size - 1]] == mark(size - 1));
}

static void reduce_scatter(int bytes) {
  MPI_Reduce_scatter_block(source, target, bytes / 8 / size, MPI_UINT64_T, MPI_BOR, MPI_COMM_WORLD);
  expect(rank > 0 || target[0] == all_marks());
}

static void allgather(int bytes) {
  int each = (bytes + size - 1) / size;
  MPI_Allgather(source, each, MPI_BYTE, target, each, MPI_BYTE, MPI_COMM_WORLD);
  expect(target[(size - 1) * each] == mark(size - 1));
}

static void alltoall(int bytes) {
  int each = (bytes + size - 1) / size;
  MPI_Alltoall(source, each, MPI_BYTE, target, each, MPI_BYTE, MPI_COMM_WORLD);
  expect(rank > 0 || target[(size - 1) * each] == mark(size - 1));
}

static void dup_and_free(int bytes) {
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  if (bytes > 1) allreduce_on(comm, bytes);
  MPI_Comm_free(&comm);
}

static void split_and_free(int bytes) {
  MPI_Comm comm;
  MPI_Comm_split(MPI_COMM_WORLD, bytes, -rank, &comm);
  MPI_Comm_free(&comm);
}

static void idup_and_free(int bytes) {
  MPI_Comm comm;
  MPI_Request request;
  (void)bytes;
  MPI_Comm_idup(MPI_COMM_WORLD, &comm, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Comm_free(&comm);
}

static void create_group_and_free(int bytes) {
  MPI_Comm comm;
  MPI_Comm_create_group(MPI_COMM_WORLD, everyone, bytes, &comm);
  MPI_Comm_free(&comm);
}
