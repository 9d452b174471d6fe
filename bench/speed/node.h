/* The cases of a full node, for 16 ranks or more. */
enum { NEIGHBOURS = 6, ROW_LENGTH = 8 };

/* A periodic grid whose rows hold 3 ranks and whose planes hold 9. */
static void halo(int bytes) {
  MPI_Request requests[2 * NEIGHBOURS];
  int from = 0;
  for (int side = 0; side < NEIGHBOURS; side++) {
    int shift = (side < 2 ? 1 : side < 4 ? 3 : 9) * (side % 2 ? 1 : size - 1) % size;
    from = (rank + size - shift) % size;
    MPI_Irecv(target + side * bytes, bytes, MPI_BYTE, from, side, MPI_COMM_WORLD, requests + side);
    MPI_Isend(source, bytes, MPI_BYTE, (rank + shift) % size, side, MPI_COMM_WORLD,
              requests + NEIGHBOURS + side);
  }
  MPI_Waitall(2 * NEIGHBOURS, requests, MPI_STATUSES_IGNORE);
  expect(target[NEIGHBOURS * bytes - 1] == mark(from));
}

static void split_into_rows(int bytes) {
  MPI_Comm row;
  MPI_Comm_split(MPI_COMM_WORLD, rank / ROW_LENGTH, 0, &row);
  MPI_Bcast(source, bytes, MPI_BYTE, 0, row);
  expect(source[0] == mark(rank - rank % ROW_LENGTH));
  MPI_Comm_free(&row);
}

/* With no MPI: each rank fills its line, the last to arrive sums them, and the others yield. */
static void bare_allreduce(int bytes) {
  line *arrived = lines + size, *result = arrived + 1, *ended = result + 1;
  (void)bytes;
  atomic_store_explicit(&lines[rank].turn, rank + turn, memory_order_relaxed);
  if (atomic_fetch_add(&arrived->turn, 1) % size == size - 1) {
    long sum = 0;
    for (int other = 0; other < size; other++) sum += lines[other].turn;
    result->turn = sum;
    ended->turn = turn;
  }
  while (ended->turn != turn) sched_yield();
  expect(result->turn == size * turn + size * (size - 1L) / 2);
}

static double kibibytes_in(const char *path, const char *format) {
  char text[256];
  double amount = 0;
  FILE *file = fopen(path, "r");
  expect(file != NULL);
  while (fgets(text, sizeof text, file) && sscanf(text, format, &amount) != 1) {}
  fclose(file);
  return amount;
}

static void node_cases(void) {
  if (size < 16) return;
  time_case("node.barrier", barrier, 1);
  time_case("node.allreduce_8B", allreduce, 8);
  time_case("node.allreduce_2KiB", allreduce, 2 << 10);
  time_case("node.allreduce_512KiB", allreduce, 512 << 10);
  time_case("node.bcast_8B", bcast, 8);
  time_case("node.bcast_256KiB", bcast, 256 << 10);
  time_case("node.reduce_64KiB", reduce, 64 << 10);
  time_case("node.allgather_2KiB_each", allgather, 2048 * size);
  time_case("node.alltoall_32B_each", alltoall, 32 * size);
  time_case("node.alltoall_2KiB_each", alltoall, 2048 * size);
  time_case("node.halo_2KiB", halo, 2 << 10);
  time_case("node.split_into_rows", split_into_rows, 8);
  double own = kibibytes_in("/proc/self/smaps_rollup", "Pss_Shmem: %lf") +
               kibibytes_in("/proc/self/status", "VmPTE: %lf");
  MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("node.shared_memory_and_page_tables %.0f KiB\n", own / size);
  share_lines();
  time_case("limit.bare_allreduce", bare_allreduce, 8);
}
