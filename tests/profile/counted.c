/* counted FILE, on up to 8 ranks: calls of many kinds and sizes, for wrapper.c to count. It checks
 * the data that its messages carry, since the profile moves them in the library's place. */
#include <mpi.h>
#include <stdlib.h>

enum { most = 70000 };
static int out[8 * most], in[8 * most], rank, size;
static MPI_Status status;

static void expect_from(int sender, int count, const int *data) {
  for (int at = 0; at < count; at++)
    if (data[at] != sender + at) MPI_Abort(MPI_COMM_WORLD, 3);
}

static void messages(MPI_Comm comm, int count, MPI_Datatype gaps) {
  const int next = (rank + 1) % size, previous = (rank + size - 1) % size;
  MPI_Request receive, send;
  MPI_Message message;
  for (int mode = 0; mode < 3; mode++) {
    MPI_Irecv(in, most, MPI_INT, MPI_ANY_SOURCE, mode, comm, &receive);
    (mode == 0 ? MPI_Send : mode == 1 ? MPI_Ssend : MPI_Bsend)(out, count, MPI_INT, next, mode, comm);
    MPI_Wait(&receive, &status);
    expect_from(previous, count, in);
  }
  MPI_Isend(out, count / 4, gaps, next, 3, comm, &send);
  MPI_Recv(in, most, MPI_INT, previous, 3, comm, &status);
  MPI_Wait(&send, &status);

  MPI_Isend(out, count, MPI_INT, next, 4, comm, &send);
  for (int has_come = 0; !has_come;) MPI_Iprobe(previous, 4, comm, &has_come, &status);
  MPI_Mprobe(previous, 4, comm, &message, &status);
  MPI_Mrecv(in, most, MPI_INT, &message, &status);
  MPI_Wait(&send, &status);

  MPI_Sendrecv(out, count, MPI_INT, rank + 1 == size ? MPI_PROC_NULL : next, 5, in, most, MPI_INT,
               rank == 0 ? MPI_PROC_NULL : previous, 5, comm, &status);
  MPI_Sendrecv_replace(in, count, MPI_INT, previous, 6, next, 6, comm, &status);
  if (next != 0) expect_from(rank, count, in);

  MPI_Recv_init(in, most, MPI_INT, previous, 7, comm, &receive);
  MPI_Send_init(out, count, MPI_INT, next, 7, comm, &send);
  for (int turn = 0; turn < 3; turn++) {
    MPI_Start(&receive);
    MPI_Start(&send);
    MPI_Wait(&send, &status);
    MPI_Wait(&receive, &status);
  }
  MPI_Request_free(&send);
  MPI_Request_free(&receive);

  MPI_Irecv(in, most, MPI_INT, previous, 8, comm, &receive);
  MPI_Cancel(&receive);
  MPI_Wait(&receive, &status);
}

static void collectives(MPI_Comm comm, int count) {
  int sent[8], received[8], places[8];
  MPI_Request request;
  for (int peer = 0; peer < size; peer++)
    sent[peer] = count / (peer + 1), received[peer] = count / (rank + 1), places[peer] = peer * most;
  MPI_Bcast(in, count, MPI_INT, size - 1, comm);
  MPI_Reduce(out, in, count, MPI_INT, MPI_MAX, 0, comm);
  MPI_Allreduce(MPI_IN_PLACE, in, count, MPI_INT, MPI_MAX, comm);
  MPI_Iallgather(out, count, MPI_INT, in, count, MPI_INT, comm, &request);
  MPI_Wait(&request, &status);
  MPI_Scatter(out, count, MPI_INT, in, count, MPI_INT, 0, comm);
  MPI_Alltoallv(out, sent, places, MPI_INT, in, received, places, MPI_INT, comm);
  MPI_Barrier(comm);
}

static void accesses(MPI_Win window, MPI_File file, int count) {
  const int next = (rank + 1) % size;
  const MPI_Offset own = (MPI_Offset)sizeof(int) * rank * count;
  MPI_Request request;
  MPI_Win_fence(0, window);
  MPI_Put(out, count, MPI_INT, next, 0, count, MPI_INT, window);
  MPI_Get(in, count, MPI_INT, next, most, count, MPI_INT, window);
  MPI_Accumulate(out, count, MPI_INT, 0, 2 * most, count, MPI_INT, MPI_MAX, window);
  MPI_Fetch_and_op(out, in + most, MPI_INT, 0, 3 * most, MPI_MAX, window);
  MPI_Win_fence(0, window);
  MPI_File_write_at_all(file, own, out, count, MPI_INT, &status);
  MPI_File_iread_at(file, own, in, count, MPI_INT, &request);
  MPI_Wait(&request, &status);
}

/* A call from a callback counts too. */
static int free_inner(MPI_Comm comm, int key, void *inner, void *state) {
  (void)comm, (void)key, (void)state;
  return MPI_Comm_free(inner);
}

int main(int argc, char **argv) {
  static int exposed[4 * most], buffer[4 * most];
  const int counts[] = {0, 1, 100, 5000, most};
  MPI_Comm comm, inner;
  MPI_Datatype gaps;
  MPI_Win window;
  MPI_File file;
  int key;
  MPI_Init(&argc, &argv);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &comm);
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_split(comm, 0, 0, &inner);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_inner, &key, NULL);
  MPI_Comm_set_attr(comm, key, &inner);
  for (int at = 0; at < most; at++) out[at] = rank + at;
  MPI_Buffer_attach(buffer, sizeof buffer);
  MPI_Type_vector(2, 1, 3, MPI_INT, &gaps);
  MPI_Type_commit(&gaps);
  MPI_Win_create(exposed, sizeof exposed, sizeof(int), MPI_INFO_NULL, comm, &window);
  MPI_File_open(comm, argv[1], MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  for (int at = 0; at < 5; at++) {
    messages(comm, counts[at], gaps);
    collectives(comm, counts[at]);
    accesses(window, file, counts[at]);
  }
  MPI_File_close(&file);
  MPI_Win_free(&window);
  MPI_Type_free(&gaps);
  MPI_Comm_free(&comm);
  MPI_Comm_free_keyval(&key);
  return MPI_Finalize();
}
