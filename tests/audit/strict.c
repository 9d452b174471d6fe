/* At 2 ranks, makes the mistake that argv[1] names through the call that argv[2] names. The lines
 * that a report must give end in a comment with the name of either. */
#include <mpi.h>
#include <pthread.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define IS(name) (strcmp(way, name) == 0)
#define BY(name) (strcmp(call, name) == 0)
#define WAIT(request) MPI_Wait(&(request), MPI_STATUS_IGNORE)

void helper_overlap(void);
/* Open MPI 4's header lacks these. */
int MPI_Psend_init(const void*, int, MPI_Count, MPI_Datatype, int, int, MPI_Comm, MPI_Info, MPI_Request*);
int MPI_Precv_init(void*, int, MPI_Count, MPI_Datatype, int, int, MPI_Comm, MPI_Info, MPI_Request*);
int MPI_Pready(int, MPI_Request);

static const char *way, *call;
static int rank, other, ints[64], more[64], spare[64];
static MPI_Request request = MPI_REQUEST_NULL, second;

/* These two leave any request in `request`, started. */
static void send_by(int* data, int count, MPI_Datatype type) {
  static char attached[4096];
  MPI_Buffer_attach(attached, sizeof attached);
  if (BY("Send")) MPI_Send(data, count, type, other, 0, WORLD); /* Send */
  if (BY("Ssend")) MPI_Ssend(data, count, type, other, 0, WORLD); /* Ssend */
  if (BY("Bsend")) MPI_Bsend(data, count, type, other, 0, WORLD); /* Bsend */
  if (BY("Rsend")) MPI_Rsend(data, count, type, other, 0, WORLD); /* Rsend */
  if (BY("Isend")) MPI_Isend(data, count, type, other, 0, WORLD, &request); /* Isend */
  if (BY("Issend")) MPI_Issend(data, count, type, other, 0, WORLD, &request); /* Issend */
  if (BY("Ibsend")) MPI_Ibsend(data, count, type, other, 0, WORLD, &request); /* Ibsend */
  if (BY("Irsend")) MPI_Irsend(data, count, type, other, 0, WORLD, &request); /* Irsend */
  if (BY("Send_init")) MPI_Send_init(data, count, type, other, 0, WORLD, &request); /* Send_init */
  if (BY("Ssend_init")) MPI_Ssend_init(data, count, type, other, 0, WORLD, &request); /* Ssend_init */
  if (strstr(call, "_init")) MPI_Start(&request);
}

static void receive_by(int* data, int count, MPI_Datatype type) {
  const int nobody = MPI_PROC_NULL, from = other;
  MPI_Status s;
  MPI_Message message;
  if (BY("Mrecv") || BY("Imrecv")) MPI_Mprobe(from, 0, WORLD, &message, &s);
  if (BY("Recv")) MPI_Recv(data, count, type, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &s); /* Recv */
  if (BY("Irecv")) MPI_Irecv(data, count, type, from, 0, WORLD, &request); /* Irecv */
  if (BY("Recv_init")) MPI_Recv_init(data, count, type, from, 0, WORLD, &request); /* Recv_init */
  if (BY("Mrecv")) MPI_Mrecv(data, count, type, &message, &s); /* Mrecv */
  if (BY("Imrecv")) MPI_Imrecv(data, count, type, &message, &request); /* Imrecv */
  if (BY("Precv_init")) MPI_Precv_init(data, 1, count, type, from, 0, WORLD, MPI_INFO_NULL, &request); /* Precv_init */
  if (BY("Sendrecv")) MPI_Sendrecv(0, 0, type, nobody, 0, data, count, type, from, 0, WORLD, &s); /* Sendrecv */
  if (BY("Sendrecv_replace")) MPI_Sendrecv_replace(data, count, type, nobody, 0, from, 0, WORLD, &s); /* Sendrecv_replace */
  if (strstr(call, "_init")) MPI_Start(&request);
}

static void collective_by(int* in, int* out) {
  int counts[] = {2, 2}, places[] = {0, IS("repeats") ? 1 : 2};
  MPI_Datatype t = MPI_INT;
  if (BY("Allreduce")) MPI_Allreduce(in, out, 4, t, MPI_SUM, WORLD); /* Allreduce */
  if (BY("Allgatherv")) MPI_Allgatherv(in, 2, t, out, counts, places, t, WORLD); /* Allgatherv */
  if (BY("Iallreduce")) MPI_Iallreduce(in, out, 4, t, MPI_SUM, WORLD, &request); /* Iallreduce */
  if (BY("Ialltoall")) MPI_Ialltoall(in, 2, t, out, 2, t, WORLD, &request); /* Ialltoall */
  if (BY("Ibcast")) MPI_Ibcast(rank == 0 ? in : out, 4, t, 0, WORLD, &request); /* Ibcast */
}

static MPI_Datatype strided(int count, int block, int stride) {
  MPI_Datatype type;
  MPI_Type_vector(count, block, stride, MPI_INT, &type);
  MPI_Type_commit(&type);
  return type;
}

static MPI_Datatype int_and_float(void) {
  MPI_Datatype type;
  MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 4}, (MPI_Datatype[]){MPI_INT, MPI_FLOAT}, &type);
  MPI_Type_commit(&type);
  return type;
}

static void message_mistakes(void) {
  if (IS("sent-type")) {
    if (rank == 0) send_by(ints, 4, MPI_FLOAT);
    if (rank == 1) MPI_Recv(ints, 8, int_and_float(), 0, 0, WORLD, MPI_STATUS_IGNORE); /* sent-type */
  } else if (IS("received-type")) {
    if (rank == 0) MPI_Send(ints, 2, int_and_float(), 1, 0, WORLD); /* received-type */
    if (rank == 1) receive_by(ints, 4, MPI_INT);
  } else if (IS("buffering")) {
    send_by(ints, 4, MPI_INT);
    WAIT(request);
    MPI_Recv(more, 4, MPI_INT, other, 0, WORLD, MPI_STATUS_IGNORE);
  } else if (IS("changed-send")) {
    send_by(ints, 1, strided(2, 1, 3));
    ints[3] = 1;
    MPI_Recv(more, 2, MPI_INT, other, 0, WORLD, MPI_STATUS_IGNORE);
  } else if (IS("changed-signs")) {
    send_by(ints, 64, MPI_INT);
    for (int word = 1; word < 64; word += 2) ints[word] = 1u << 31;
    MPI_Recv(more, 64, MPI_INT, other, 0, WORLD, MPI_STATUS_IGNORE);
  } else if (IS("changed-partition")) {
    MPI_Precv_init(more, 2, 2, MPI_INT, other, 0, WORLD, MPI_INFO_NULL, &second);
    MPI_Psend_init(ints, 2, 2, MPI_INT, other, 0, WORLD, MPI_INFO_NULL, &request); /* changed-partition */
    MPI_Start(&second), MPI_Start(&request);
    MPI_Pready(0, request), MPI_Pready(1, request);
    ints[3] = 1;
  } else if (IS("changed-receive")) {
    MPI_Isend(more, 4, MPI_INT, other, 0, WORLD, &second);
    receive_by(ints, 4, MPI_INT);
    ints[2] = 1;
  } else if (IS("changed-operand")) {
    collective_by(ints, more);
    ints[1] = 1;
  } else if (IS("overlaps")) {
    MPI_Isend(more, 2, MPI_INT, other, 0, WORLD, &second);
    MPI_Irecv(ints + 3, 1, MPI_INT, other, 9, WORLD, &second); /* overlaps */
    receive_by(ints, 1, strided(2, 1, 3));
    collective_by(spare, ints);
  } else if (IS("sends-pending")) {
    MPI_Irecv(ints + 3, 1, MPI_INT, other, 9, WORLD, &second); /* sends-pending */
    send_by(ints, 4, MPI_INT);
  } else if (IS("repeats")) {
    MPI_Isend(more, 2, MPI_INT, other, 0, WORLD, &second);
    receive_by(ints, 1, strided(2, 2, 1));
    collective_by(spare, ints);
  } else if (IS("freed")) {
    MPI_Isend(more, 2, MPI_INT, other, 0, WORLD, &second);
    receive_by(ints, 2, MPI_INT);
    MPI_Request_free(&request); /* freed */
  } else if (IS("in-library")) {
    helper_overlap();
  }
  WAIT(request);
}

/* Each touches the ints at `place` and after it in rank 0's window. */
static void access_by(MPI_Win w, int place) {
  const MPI_Datatype t = MPI_INT;
  const MPI_Op op = IS("two-ops") && rank == 1 ? MPI_PROD : MPI_SUM;
  if (BY("Put")) MPI_Put(more, 2, t, 0, place, 2, t, w); /* Put */
  if (BY("Get")) MPI_Get(spare, 2, t, 0, place, 2, t, w); /* Get */
  if (BY("Accumulate")) MPI_Accumulate(more, 2, t, 0, place, 2, t, op, w); /* Accumulate */
  if (BY("Get_accumulate")) MPI_Get_accumulate(more, 2, t, spare, 2, t, 0, place, 2, t, op, w); /* Get_accumulate */
  if (BY("Fetch_and_op")) MPI_Fetch_and_op(more, spare, t, 0, place, op, w); /* Fetch_and_op */
  if (BY("Compare_and_swap")) MPI_Compare_and_swap(more, more + 1, spare, t, 0, place, w); /* Compare_and_swap */
  if (BY("Rput")) MPI_Rput(more, 2, t, 0, place, 2, t, w, &request); /* Rput */
  if (BY("Raccumulate")) MPI_Raccumulate(more, 2, t, 0, place, 2, t, op, w, &request); /* Raccumulate */
}

static void misuse_epoch(MPI_Win* w, MPI_Group peer) {
  if (BY("Win_fence")) MPI_Win_fence(MPI_MODE_NOPRECEDE, *w); /* Win_fence */
  if (BY("Win_lock")) MPI_Win_lock(MPI_LOCK_SHARED, other, 0, *w); /* Win_lock */
  if (BY("Win_lock_all")) MPI_Win_lock_all(0, *w); /* Win_lock_all */
  if (BY("Win_start")) MPI_Win_start(peer, 0, *w); /* Win_start */
  if (BY("Win_free")) MPI_Win_free(w); /* Win_free */
}

static void legal_accesses(MPI_Win w) {
  MPI_Datatype every_other = strided(4, 1, 2);
  MPI_Win_fence(0, w);
  MPI_Put(more, 4, MPI_INT, 0, rank, 1, every_other, w);
  MPI_Get(spare, 2, MPI_INT, 0, 8, 2, MPI_INT, w);
  MPI_Accumulate(more, 2, MPI_INT, 0, 10, 2, MPI_INT, MPI_SUM, w);
  MPI_Fetch_and_op(NULL, spare + 2, MPI_INT, 0, 10, MPI_NO_OP, w);
  MPI_Win_fence(0, w);
  if (rank == 1) MPI_Put(more, 4, MPI_INT, 0, 0, 4, MPI_INT, w);
  MPI_Win_fence(0, w);
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w);
  MPI_Get(spare, 1, MPI_INT, 0, 0, 1, MPI_INT, w);
  MPI_Win_flush_local(0, w);
  MPI_Rput(spare, 1, MPI_INT, 0, 0, 1, MPI_INT, w, &request);
  WAIT(request);
  spare[0]++;
  MPI_Win_flush(0, w);
  MPI_Put(spare, 1, MPI_INT, 0, 0, 1, MPI_INT, w);
  MPI_Win_unlock(0, w);
  MPI_Type_free(&every_other);
}

static void window_mistakes(void) {
  static int exposed[64], one;
  MPI_Win w;
  MPI_Group all, first, peer;
  MPI_Comm_group(WORLD, &all);
  MPI_Group_incl(all, 1, (int[]){0}, &first);
  MPI_Group_incl(all, 1, &other, &peer);
  MPI_Win_create(exposed, sizeof exposed, sizeof(int), MPI_INFO_NULL, WORLD, &w);
  if (IS("fenced") || IS("posted") || IS("two-ops")) {
    if (IS("posted") && rank == 0) MPI_Win_post(all, 0, w);
    IS("posted") ? MPI_Win_start(first, 0, w) : MPI_Win_fence(0, w);
    if (rank == 0 && IS("fenced")) MPI_Put(&one, 1, MPI_INT, 0, 4, 1, MPI_INT, w); /* fenced */
    if (rank == 0 && IS("posted")) MPI_Put(&one, 1, MPI_INT, 0, 4, 1, MPI_INT, w); /* posted */
    if (rank == 1 || IS("two-ops")) access_by(w, 4);
    IS("posted") ? MPI_Win_complete(w) : MPI_Win_fence(0, w);
    if (IS("posted") && rank == 0) MPI_Win_wait(w);
  } else if (IS("locked") || IS("changed-origin")) {
    MPI_Win_lock_all(0, w);
    if (IS("locked")) MPI_Put(&one, 1, MPI_INT, 0, 4, 1, MPI_INT, w); /* locked */
    access_by(w, 4);
    more[0]++;
    WAIT(request);
    MPI_Win_unlock_all(w);
  } else if (IS("no-put")) {
    MPI_Win_fence(rank == 0 ? MPI_MODE_NOPUT : 0, w); /* no-put */
    if (rank == 1) access_by(w, 4);
    MPI_Win_fence(0, w);
  } else if (IS("unfinished")) {
    MPI_Win_fence(0, w);
    MPI_Put(&one, 1, MPI_INT, other, 0, 1, MPI_INT, w); /* unfinished */
    misuse_epoch(&w, peer);
  } else if (IS("in-lock")) {
    MPI_Win_lock(MPI_LOCK_SHARED, other, 0, w); /* in-lock */
    misuse_epoch(&w, peer);
  } else if (IS("legal")) {
    legal_accesses(w);
  }
  MPI_Win_free(&w);
  MPI_Group_free(&all), MPI_Group_free(&first), MPI_Group_free(&peer);
}

static void* second_thread(void* unused) {
  MPI_Recv(more, 1, MPI_INT, rank, 7, WORLD, MPI_STATUS_IGNORE); /* thread */
  return NULL;
}

static void* brief_thread(void* unused) {
  MPI_Barrier(MPI_COMM_SELF);
  return NULL;
}

static void thread_mistakes(void) {
  pthread_t thread;
  if (!IS("thread")) return;
  pthread_create(&thread, NULL, second_thread, NULL);
  for (;;) MPI_Barrier(MPI_COMM_SELF);
}

/* Everything here is legal, and close to a mistake. */
static void legal(void) {
  MPI_Request all[4];
  MPI_Status status;
  MPI_Datatype every_other = strided(4, 1, 2), mixed = int_and_float();
  int count, position = 0;
  pthread_t thread;
  /* Interleaved layouts, a gap that changes, and two sends of one buffer. */
  MPI_Irecv(ints, 1, every_other, other, 0, WORLD, &all[0]);
  MPI_Irecv(ints + 1, 1, every_other, other, 1, WORLD, &all[1]);
  more[6] = 77;
  MPI_Isend(more, 1, every_other, other, 0, WORLD, &all[2]);
  MPI_Isend(more, 1, every_other, other, 1, WORLD, &all[3]);
  more[1] = 1;
  MPI_Waitall(4, all, MPI_STATUSES_IGNORE);
  if (ints[6] != 77 || ints[7] != 77) MPI_Abort(WORLD, 9);
  /* A message that ends inside an element, and packed data. */
  MPI_Sendrecv(more, 1, MPI_INT, other, 0, ints, 3, mixed, other, 0, WORLD, &status);
  MPI_Get_elements(&status, mixed, &count);
  if (count != 1) MPI_Abort(WORLD, 9);
  MPI_Pack(more, 2, MPI_INT, spare, sizeof spare, &position, WORLD);
  MPI_Sendrecv(spare, position, MPI_PACKED, other, 0, ints, 2, MPI_INT, other, 0, WORLD, &status);
  /* One envelope with two types, whose receives are completed in the other order. */
  memset(more, 0, sizeof more);
  MPI_Irecv(ints, 2, MPI_INT, MPI_ANY_SOURCE, 3, WORLD, &all[0]);
  MPI_Irecv(spare, 1, MPI_DOUBLE, other, 3, WORLD, &all[1]);
  MPI_Send(more, 2, MPI_INT, other, 3, WORLD);
  MPI_Send(more, 1, MPI_DOUBLE, other, 3, WORLD);
  WAIT(all[1]), WAIT(all[0]);
  /* A receive that is cancelled and freed, a send that is freed, and a buffered send. */
  MPI_Irecv(ints, 1, MPI_INT, MPI_ANY_SOURCE, 4, WORLD, &all[0]);
  MPI_Cancel(&all[0]);
  MPI_Request_free(&all[0]);
  MPI_Isend(more, 1, MPI_INT, other, 5, WORLD, &all[0]);
  MPI_Request_free(&all[0]);
  MPI_Recv(ints, 1, MPI_INT, other, 5, WORLD, &status);
  call = "Bsend";
  send_by(more, 1, MPI_INT);
  MPI_Recv(more + 8, 1, MPI_INT, other, 0, WORLD, &status);
  MPI_Sendrecv_replace(ints, 4, MPI_INT, other, 0, other, 0, WORLD, &status);
  MPI_Iallreduce(MPI_IN_PLACE, ints, 4, MPI_INT, MPI_SUM, WORLD, &all[0]);
  WAIT(all[0]);
  /* Threads that take turns. */
  for (int turn = 0; turn < 2; turn++) {
    pthread_create(&thread, NULL, brief_thread, NULL);
    pthread_join(thread, NULL);
  }
  MPI_Type_free(&every_other);
  MPI_Type_free(&mixed);
}

int main(int argc, char** argv) {
  int provided, length;
  char version[MPI_MAX_LIBRARY_VERSION_STRING];
  way = argv[1];
  call = argc > 2 ? argv[2] : "";
  const int level = BY("SINGLE") ? MPI_THREAD_SINGLE : BY("FUNNELED") ? MPI_THREAD_FUNNELED : MPI_THREAD_SERIALIZED;
  MPI_Init_thread(&argc, &argv, level, &provided); /* thread */
  MPI_Get_library_version(version, &length);
  if (strncmp(version, "Plumb", 5) != 0) return 9;
  MPI_Comm_rank(WORLD, &rank);
  other = rank ^ 1;
  message_mistakes();
  thread_mistakes();
  window_mistakes();
  if (IS("legal")) legal();
  return MPI_Finalize();
}
