/* How speed.c times a step. */
enum { SAMPLES = 5, TIMED_ALONE = 4096 };

/* The same round trip and exchange with no MPI in the way, on the same two cores. */
typedef struct {
  _Alignas(128) atomic_long turn;
} line;
static line *lines;

static void raise_flag(void) {
  atomic_store_explicit(&lines[rank * 64 + turn % 64].turn, turn, memory_order_release);
}

static void await_flag(void) {
  line *theirs = &lines[partner * 64 + turn % 64];
  while (atomic_load_explicit(&theirs->turn, memory_order_acquire) < turn) {}
}

static void bare_round_trip(int bytes) {
  (void)bytes;
  if (rank == 0) raise_flag();
  await_flag();
  if (rank == 1) raise_flag();
}

static void bare_exchange(int bytes) {
  (void)bytes;
  raise_flag();
  await_flag();
}

static MPI_Win window_of_lines = MPI_WIN_NULL;

static void share_lines(void) {
  MPI_Aint bytes = rank == 0 ? (129 + size) * (MPI_Aint)sizeof(line) : 0;
  int unit;
  char *memory;
  if (lines) return;
  MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window_of_lines);
  MPI_Win_shared_query(window_of_lines, 0, &bytes, &unit, &memory);
  if (rank == 0) memset(memory, 0, (size_t)bytes);
  lines = (line *)(memory + (128 - (size_t)memory % 128) % 128);
  MPI_Barrier(MPI_COMM_WORLD);
}

/* The source is written afresh each time, as a program's mostly is, or else only at the two ends
 * that the checks read. */
static int leaves_source_unwritten;

static void write_source(int bytes) {
  if (!leaves_source_unwritten || bytes <= 32) {
    memset(source, mark(rank), (size_t)bytes);
    return;
  }
  memset(source, mark(rank), 16);
  memset(source + bytes - 16, mark(rank), 16);
}

/* Seconds a step on the slowest rank. For large sizes, writing the source is not timed. */
static double sample(step *run, int bytes, long repeats) {
  double seconds = 0, slowest;
  MPI_Barrier(MPI_COMM_WORLD);
  double start = MPI_Wtime();
  for (long left = repeats; left > 0; left--) {
    turn++;
    write_source(bytes);
    if (bytes >= TIMED_ALONE) {
      MPI_Barrier(MPI_COMM_WORLD);
      start = MPI_Wtime();
    }
    run(bytes);
    if (bytes >= TIMED_ALONE || left == 1) seconds += MPI_Wtime() - start;
  }
  MPI_Allreduce(&seconds, &slowest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return slowest / (double)repeats;
}

/* A virtual machine's host moves its cores about, which changes their distance severalfold. If
 * these are set, a sample counts only if a bare exchange took between them, in seconds, before and
 * after. */
static double least_distance, most_distance;

static int is_well_placed(void) {
  double distance = sample(bare_exchange, 1, 500);
  return least_distance <= distance && distance <= most_distance;
}

static double placed_sample(step *run, int bytes, long repeats) {
  if (most_distance == 0) return sample(run, bytes, repeats);
  share_lines();
  for (int tries = 0; tries < 10000; tries++) {
    if (!is_well_placed()) {
      usleep(8000 + 3000 * (unsigned)rank); /* an idle core is placed anew when it wakes */
      continue;
    }
    double seconds = sample(run, bytes, repeats);
    if (is_well_placed()) return seconds;
  }
  fprintf(stderr, "the cores never stayed at the distance that was asked for\n");
  return MPI_Abort(MPI_COMM_WORLD, 1);
}

static int by_value(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void time_case(const char *name, step *run, int bytes) {
  long repeats = 1;
  sample(run, bytes, 4);
  while (sample(run, bytes, repeats) * (double)repeats < 0.002) repeats *= 2;
  double samples[SAMPLES];
  for (int i = 0; i < SAMPLES; i++) samples[i] = placed_sample(run, bytes, repeats);
  qsort(samples, SAMPLES, sizeof *samples, by_value);
  if (rank == 0) printf("%s %.4f us\n", name, samples[SAMPLES / 2] * 1e6);
}
