/* Operations that end while their rank is outside MPI. Usage: outside FOLDER [multiple] CASE|all */
#include "outside.h"
#include <pthread.h>

#if OMPI_MAJOR_VERSION < 5
int MPI_Allreduce_init(const void *, void *, int, MPI_Datatype, MPI_Op, MPI_Comm, MPI_Info,
                       MPI_Request *);
#endif

#define WORLD MPI_COMM_WORLD
enum { WORDS = 300000, BURST = 400, BURST_WORDS = 1000 };
static int *mine, *result;
static int is_multiple;

static void fill(void) {
  for (int i = 0; i < 2 * WORDS; i++) mine[i] = i + rank, result[i] = -1;
}

/* Rank 0 has started something. It is held until the others have ended theirs. */
static void end_with_rank_0_outside(MPI_Request *request) {
  if (rank == 0) {
    announce("left");
    stay_outside_until_all_others("done");
  }
  MPI_Wait(request, MPI_STATUS_IGNORE);
  announce("done");
}

/* The others start only when rank 0 is gone, so that its own call can do nothing. */
static void come_after_rank_0(void) {
  if (rank != 0) stay_outside_until("left", 0);
}

static MPI_Datatype every_other(void) {
  MPI_Datatype type;
  MPI_Type_vector(WORDS, 1, 2, MPI_INT, &type);
  MPI_Type_commit(&type);
  return type;
}

static void strided_send(void) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Datatype type = every_other();
  come_after_rank_0();
  if (rank == 0) MPI_Isend(mine, 1, type, size - 1, 0, WORLD, &request);
  if (rank == size - 1) MPI_Irecv(result, WORDS, MPI_INT, 0, 0, WORLD, &request);
  MPI_Type_free(&type);
  end_with_rank_0_outside(&request);
  for (int i = 0; rank == size - 1 && i < WORDS; i++) CHECK(result[i] == 2 * i);
}

static void strided_receive(void) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Datatype type = every_other();
  come_after_rank_0();
  if (rank == 0) MPI_Irecv(result, 1, type, MPI_ANY_SOURCE, 0, WORLD, &request);
  if (rank == size - 1) MPI_Isend(mine, WORDS, MPI_INT, 0, 0, WORLD, &request);
  MPI_Type_free(&type);
  end_with_rank_0_outside(&request);
  for (int i = 0; rank == 0 && i < WORDS; i++) CHECK(result[2 * i] == i + size - 1);
}

static void small_synchronous_send(void) {
  MPI_Request request = MPI_REQUEST_NULL;
  come_after_rank_0();
  if (rank == 0) MPI_Irecv(result, 1, MPI_INT, size - 1, 0, WORLD, &request);
  if (rank == size - 1) MPI_Issend(mine, 1, MPI_INT, 0, 0, WORLD, &request);
  end_with_rank_0_outside(&request);
  CHECK(rank != 0 || result[0] == size - 1);
}

/* Rank 0 is last seen waiting on another communicator, which may be in another shard. */
static void receive_behind_a_wait(void) {
  MPI_Comm other;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Comm_dup(WORLD, &other);
  if (rank == 0) MPI_Irecv(result, 1, MPI_INT, size - 1, 0, WORLD, &request);
  pause_ms(rank == 0 ? 30 : 60);
  MPI_Barrier(other);
  come_after_rank_0();
  if (rank == size - 1) MPI_Issend(mine, 1, MPI_INT, 0, 0, WORLD, &request);
  end_with_rank_0_outside(&request);
  MPI_Comm_free(&other);
}

static void burst(void) {
  MPI_Request requests[BURST], none = MPI_REQUEST_NULL;
  come_after_rank_0();
  for (int i = 0; i < BURST; i++) {
    requests[i] = MPI_REQUEST_NULL;
    if (rank == 0) MPI_Isend(mine + i, BURST_WORDS, MPI_INT, size - 1, 0, WORLD, &requests[i]);
    if (rank != size - 1) continue;
    MPI_Recv(result, BURST_WORDS, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    CHECK(result[0] == i && result[BURST_WORDS - 1] == i + BURST_WORDS - 1);
  }
  end_with_rank_0_outside(&none);
  MPI_Waitall(BURST, requests, MPI_STATUSES_IGNORE);
}

static void buffered_send(void) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Datatype type = every_other();
  int bytes = WORDS * (int)sizeof(int) + MPI_BSEND_OVERHEAD;
  void *buffer = zeroed(bytes, 1);
  MPI_Buffer_attach(buffer, bytes);
  come_after_rank_0();
  if (rank == 0) MPI_Bsend(mine, WORDS, MPI_INT, size - 1, 0, WORLD);
  if (rank == size - 1) MPI_Irecv(result, 1, type, 0, 0, WORLD, &request);
  end_with_rank_0_outside(&request);
  CHECK(rank != size - 1 || result[2 * WORDS - 2] == WORDS - 1);
  MPI_Buffer_detach(&buffer, &bytes);
  MPI_Type_free(&type);
  free(buffer);
}

static void check_sum(int words) {
  for (int i = 0; i < words; i++) CHECK(result[i] == size * i + size * (size - 1) / 2);
}

static void allreduce(void) {
  MPI_Request request;
  come_after_rank_0();
  MPI_Iallreduce(mine, result, WORDS, MPI_INT, MPI_SUM, WORLD, &request);
  end_with_rank_0_outside(&request);
  check_sum(WORDS);
}

static void alltoall(void) {
  MPI_Request request;
  int each = WORDS / size;
  come_after_rank_0();
  MPI_Ialltoall(mine, each, MPI_INT, result, each, MPI_INT, WORLD, &request);
  end_with_rank_0_outside(&request);
  for (int peer = 0; peer < size; peer++) CHECK(result[peer * each] == rank * each + peer);
}

static void persistent_allreduce(void) {
  MPI_Request request;
  MPI_Allreduce_init(mine, result, WORDS, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &request);
  come_after_rank_0();
  MPI_Start(&request);
  end_with_rank_0_outside(&request);
  check_sum(WORDS);
  MPI_Request_free(&request);
}

/* More than a first lease holds, so that rank 0's broadcast of another must be passed on. */
static void duplicates(void) {
  enum { COUNT = 100 };
  MPI_Comm parent, children[COUNT];
  MPI_Request requests[COUNT], none = MPI_REQUEST_NULL;
  MPI_Comm_split(WORLD, 0, (rank + 1) % size, &parent);
  come_after_rank_0();
  for (int i = 0; i < COUNT; i++) MPI_Comm_idup(parent, &children[i], &requests[i]);
  if (rank != 0) MPI_Waitall(COUNT, requests, MPI_STATUSES_IGNORE);
  end_with_rank_0_outside(&none);
  MPI_Waitall(COUNT, requests, MPI_STATUSES_IGNORE);
  check_usable(children[COUNT - 1], 1);
  for (int i = 0; i < COUNT; i++) MPI_Comm_free(&children[i]);
  MPI_Comm_free(&parent);
}

/* Only the application's own reading of its buffer, which the standard forbids, can show this. */
__attribute__((no_sanitize("thread"))) static void stay_outside_until_result(int index) {
  while (((volatile int *)result)[index] == -1) pause_ms(1);
}

/* After a spell of calls that are waited for at once, which lets the helper nap. */
static void nobody_waits(void) {
  MPI_Request request;
  for (int round = 0; round < 200; round++) {
    MPI_Iallreduce(mine, result, 1, MPI_INT, MPI_SUM, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  MPI_Iallreduce(mine, result, WORDS, MPI_INT, MPI_SUM, WORLD, &request);
  stay_outside_until_result(WORDS - 1);
  announce("done");
  stay_outside_until_all_others("done");
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  check_sum(WORDS);
}

/* The receiver has posted nothing. A later send with the same tag is the one that it gets. */
static void cancels(void) {
  const int counts[] = {1, WORDS};
  if (rank == size - 1) {
    announce("left");
    stay_outside_until("done", 0);
    MPI_Recv(result, WORDS, MPI_INT, 0, 3, WORLD, MPI_STATUS_IGNORE);
    CHECK(result[0] == 7);
  } else if (rank == 0) {
    stay_outside_until("left", size - 1);
    for (int i = 0; i < 6; i++) {
      MPI_Request request;
      MPI_Status status;
      int cancelled = 0;
      MPI_Issend(mine, counts[i % 2], MPI_INT, size - 1, 3, WORLD, &request);
      MPI_Cancel(&request);
      MPI_Wait(&request, &status);
      MPI_Test_cancelled(&status, &cancelled);
      CHECK(cancelled);
    }
    announce("done");
    MPI_Ssend(mine + 7, WORDS, MPI_INT, size - 1, 3, WORLD);
  }
}

static void passive_target(void) {
  MPI_Win window;
  MPI_Request none = MPI_REQUEST_NULL;
  MPI_Datatype type = every_other();
  MPI_Win_create(mine, 2 * WORDS * sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &window);
  come_after_rank_0();
  if (rank != 0) {
    const int one = 1;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Get(result, WORDS, MPI_INT, 0, 0, 1, type, window);
    MPI_Accumulate(&one, 1, MPI_INT, 0, 1, 1, MPI_INT, MPI_SUM, window);
    MPI_Win_unlock(0, window);
    CHECK(result[WORDS - 1] == 2 * WORDS - 2);
  }
  end_with_rank_0_outside(&none);
  MPI_Win_free(&window);
  MPI_Type_free(&type);
  CHECK(rank != 0 || mine[1] == size);
}

static void files(void) {
  char path[512];
  MPI_File file;
  MPI_Offset position;
  MPI_Request request = MPI_REQUEST_NULL;
  path_of(path, "file", 0);
  CHECK(!MPI_File_open(WORLD, path, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file));
  come_after_rank_0();
  if (rank != 0) CHECK(!MPI_File_write_shared(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE));
  end_with_rank_0_outside(&request);
  MPI_Barrier(WORLD);
  MPI_File_get_position_shared(file, &position);
  CHECK(position == (size - 1) * (int)sizeof(int));

  STEP("files_written_together");
  come_after_rank_0();
  CHECK(!MPI_File_iwrite_at_all(file, rank * WORDS * (MPI_Offset)sizeof(int), mine, WORDS, MPI_INT,
                                &request));
  end_with_rank_0_outside(&request);
  MPI_File_close(&file);
}

static pthread_t main_thread;

static void add(void *in, void *inout, int *count, MPI_Datatype *type) {
  (void)type;
  CHECK(is_multiple || pthread_equal(pthread_self(), main_thread));
  for (int i = 0; i < *count; i++) ((int *)inout)[i] += ((int *)in)[i];
}

/* Below MPI_THREAD_MULTIPLE it waits for its rank's next call, and holds up no other operation. */
static void users_reduction(void) {
  MPI_Op op;
  MPI_Request requests[2];
  MPI_Op_create(add, 1, &op);
  come_after_rank_0();
  MPI_Iallreduce(mine, result, WORDS, MPI_INT, op, WORLD, &requests[0]);
  MPI_Iallreduce(mine, result + WORDS, WORDS, MPI_INT, MPI_MAX, WORLD, &requests[1]);
  end_with_rank_0_outside(&requests[is_multiple ? 0 : 1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  check_sum(WORDS);
  MPI_Op_free(&op);
}

static void error_comes_back_from_its_request(void) {
  MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL}, none = MPI_REQUEST_NULL;
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  come_after_rank_0();
  for (int tag = 0; tag < 2; tag++) {
    if (rank == 0)
      MPI_Irecv(result + tag * WORDS, WORDS - tag, MPI_INT, size - 1, tag, WORLD, &requests[tag]);
    if (rank == size - 1) MPI_Ssend(mine, WORDS, MPI_INT, 0, tag, WORLD);
  }
  end_with_rank_0_outside(&none);
  CHECK(MPI_Wait(&requests[0], MPI_STATUS_IGNORE) == MPI_SUCCESS);
  CHECK(MPI_Wait(&requests[1], MPI_STATUS_IGNORE) == (rank == 0 ? MPI_ERR_TRUNCATE : MPI_SUCCESS));
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}

#define CASE(name) \
  { #name, name }
static const struct {
  const char *name;
  void (*run)(void);
} cases[] = {CASE(cancels),
             CASE(strided_send),
             CASE(strided_receive),
             CASE(small_synchronous_send),
             CASE(burst), CASE(receive_behind_a_wait),
             CASE(buffered_send),
             CASE(allreduce),
             CASE(alltoall),
             CASE(persistent_allreduce),
             CASE(duplicates),
             CASE(nobody_waits),
             CASE(passive_target),
             CASE(files),
             CASE(users_reduction),
             CASE(error_comes_back_from_its_request)};

int main(int argc, char **argv) {
  folder = argv[1];
  is_multiple = strcmp(argv[2], "multiple") == 0;
  main_thread = pthread_self();
  (is_multiple ? start_threaded : start)();
  mine = zeroed(2 * WORDS, sizeof(int));
  result = zeroed(2 * WORDS, sizeof(int));
  int ran = 0;
  for (int i = 0; i < LENGTH(cases); i++) {
    if (strcmp(argv[argc - 1], "all") != 0 && strcmp(argv[argc - 1], cases[i].name) != 0) continue;
    STEP("%s", cases[i].name);
    fill();
    MPI_Barrier(WORLD);
    cases[i].run();
    ran++;
  }
  CHECK(ran > 0);
  free(mine);
  free(result);
  return finish();
}
