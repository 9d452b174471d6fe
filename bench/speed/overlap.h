/* How much of a transfer is hidden behind what the application does meanwhile, which here is to
 * sleep for twice as long as the transfer takes alone. The figure is the share that is not hidden:
 * the time in the starting call and in MPI_Wait, over the time alone. */
enum { OVERLAPPED = 4 << 20, OVERLAP_ROUNDS = 31 };
typedef void starter(MPI_Request *request);

static void start_strided_send(MPI_Request *request) {
  if (rank % 2 == 0)
    MPI_Isend(source, OVERLAPPED / 8, every_other_word, partner, 0, MPI_COMM_WORLD, request);
  else
    MPI_Irecv(target, OVERLAPPED / 8, MPI_UINT64_T, partner, 0, MPI_COMM_WORLD, request);
}

static void start_allreduce(MPI_Request *request) {
  MPI_Iallreduce(source, target, OVERLAPPED / 8, MPI_UINT64_T, MPI_BOR, MPI_COMM_WORLD, request);
}

static void start_alltoall(MPI_Request *request) {
  int each = OVERLAPPED / size;
  MPI_Ialltoall(source, each, MPI_BYTE, target, each, MPI_BYTE, MPI_COMM_WORLD, request);
}

static void start_bcast(MPI_Request *request) {
  MPI_Ibcast(rank == 0 ? source : target, OVERLAPPED, MPI_BYTE, 0, MPI_COMM_WORLD, request);
}

/* The median of the slowest rank's seconds in MPI. */
static double seconds_in_mpi(starter *start, double absence) {
  double samples[OVERLAP_ROUNDS];
  for (int round = 0; round < OVERLAP_ROUNDS; round++) {
    MPI_Request request;
    turn++;
    memset(source, mark(rank), 2 * OVERLAPPED);
    MPI_Barrier(MPI_COMM_WORLD);
    double seconds = -MPI_Wtime();
    start(&request);
    seconds += MPI_Wtime();
    if (absence > 0) usleep((useconds_t)(absence * 1e6));
    seconds -= MPI_Wtime();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    seconds += MPI_Wtime();
    expect(rank != 1 || target[0] == (start == start_allreduce ? all_marks() : mark(0)));
    MPI_Allreduce(&seconds, &samples[round], 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  }
  qsort(samples, OVERLAP_ROUNDS, sizeof *samples, by_value);
  return samples[OVERLAP_ROUNDS / 2];
}

static void time_overlap(const char *name, starter *start) {
  double alone = seconds_in_mpi(start, 0), exposed = seconds_in_mpi(start, 2 * alone);
  if (rank == 0) printf("%s %.2f %%\n", name, 100 * exposed / alone);
}

static void overlap_cases(void) {
  if (size % 2) return;
  time_overlap("overlap.strided_send_not_hidden", start_strided_send);
  time_overlap("overlap.iallreduce_not_hidden", start_allreduce);
  time_overlap("overlap.ialltoall_not_hidden", start_alltoall);
  time_overlap("overlap.ibcast_not_hidden", start_bcast);
}
