/* A PMPI wrapper that counts calls and bytes. At finalize each rank prints "NAME CALLS SENT
 * RECEIVED" for each function. What a request moves belongs to the function that made it. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  const char *name;
  long calls, sent, received;
} Count;
static Count counts[64];
static struct {
  MPI_Request request;
  Count *count;
  long sends; /* with each start; -1 for a receive */
} pending[16];

static Count *count(const char *name, long sent, long received) {
  Count *at = counts;
  while (at->name && strcmp(at->name, name) != 0) at++;
  *at = (Count){name, at->calls + 1, at->sent + sent, at->received + received};
  return at;
}

static long bytes(long number, MPI_Datatype type) {
  int size;
  PMPI_Type_size(type, &size);
  return number * size;
}

static long to(int peer, int number, MPI_Datatype type) {
  return peer == MPI_PROC_NULL ? 0 : bytes(number, type);
}

static long arrived(const MPI_Status *status) {
  int number;
  PMPI_Get_count(status, MPI_BYTE, &number);
  return number;
}

static int rank_in(MPI_Comm comm) {
  int rank;
  PMPI_Comm_rank(comm, &rank);
  return rank;
}

static int size_of(MPI_Comm comm) {
  int size;
  PMPI_Comm_size(comm, &size);
  return size;
}

static long sum(const int *numbers, MPI_Comm comm) {
  long total = 0;
  for (int rank = 0; rank < size_of(comm); rank++) total += numbers[rank];
  return total;
}

static int place_of(MPI_Request request) {
  int at = 0;
  while (at < 15 && !(pending[at].count && pending[at].request == request)) at++;
  return at;
}

static void remember(MPI_Request request, Count *of, long sends) {
  int at = 0;
  while (pending[at].count) at++;
  pending[at].request = request, pending[at].count = of, pending[at].sends = sends;
}

/* `after` runs once the call has returned. */
#define WRAP(name, parameters, arguments, after) \
  int MPI_##name parameters {                    \
    const char *self = "MPI_" #name;             \
    const int code = PMPI_##name arguments;      \
    after;                                       \
    return code;                                 \
  }
#define DATA int n, MPI_Datatype t
#define PEER int p, int tag, MPI_Comm c
#define OUT const void *s, int sn, MPI_Datatype st
#define IN void *r, int rn, MPI_Datatype rt
#define TARGET int p, MPI_Aint at, int tn, MPI_Datatype tt
#define SEND(name) \
  WRAP(name, (const void *b, DATA, PEER), (b, n, t, p, tag, c), count(self, to(p, n, t), 0))
#define PLAIN(name, parameters, arguments) WRAP(name, parameters, arguments, count(self, 0, 0))

SEND(Send)
SEND(Ssend)
SEND(Bsend)
WRAP(Isend, (const void *b, DATA, PEER, MPI_Request *q), (b, n, t, p, tag, c, q),
     count(self, to(p, n, t), 0))
WRAP(Send_init, (const void *b, DATA, PEER, MPI_Request *q), (b, n, t, p, tag, c, q),
     remember(*q, count(self, 0, 0), to(p, n, t)))
WRAP(Recv, (void *b, DATA, PEER, MPI_Status *u), (b, n, t, p, tag, c, u), count(self, 0, arrived(u)))
WRAP(Irecv, (void *b, DATA, PEER, MPI_Request *q), (b, n, t, p, tag, c, q),
     remember(*q, count(self, 0, 0), -1))
WRAP(Recv_init, (void *b, DATA, PEER, MPI_Request *q), (b, n, t, p, tag, c, q),
     remember(*q, count(self, 0, 0), -1))
WRAP(Sendrecv, (OUT, int d, int dtag, IN, PEER, MPI_Status *u),
     (s, sn, st, d, dtag, r, rn, rt, p, tag, c, u), count(self, to(d, sn, st), arrived(u)))
WRAP(Sendrecv_replace, (void *b, DATA, int d, int dtag, PEER, MPI_Status *u),
     (b, n, t, d, dtag, p, tag, c, u), count(self, to(d, n, t), arrived(u)))
PLAIN(Iprobe, (PEER, int *flag, MPI_Status *u), (p, tag, c, flag, u))
PLAIN(Mprobe, (PEER, MPI_Message *m, MPI_Status *u), (p, tag, c, m, u))
WRAP(Mrecv, (void *b, DATA, MPI_Message *m, MPI_Status *u), (b, n, t, m, u),
     count(self, 0, arrived(u)))
WRAP(Start, (MPI_Request *q), (q), count(self, 0, 0); const int at = place_of(*q);
     if (pending[at].sends > 0) pending[at].count->sent += pending[at].sends)
PLAIN(Cancel, (MPI_Request *q), (q))

int MPI_Wait(MPI_Request *request, MPI_Status *status) {
  const int at = place_of(*request);
  const int code = PMPI_Wait(request, status);
  count("MPI_Wait", 0, 0);
  if (pending[at].count && pending[at].sends < 0) pending[at].count->received += arrived(status);
  if (*request == MPI_REQUEST_NULL) pending[at].count = NULL;
  return code;
}

int MPI_Request_free(MPI_Request *request) {
  pending[place_of(*request)].count = NULL;
  count("MPI_Request_free", 0, 0);
  return PMPI_Request_free(request);
}

PLAIN(Barrier, (MPI_Comm c), (c))
WRAP(Bcast, (void *b, DATA, int root, MPI_Comm c), (b, n, t, root, c),
     count(self, (rank_in(c) == root) * bytes(n, t), (rank_in(c) != root) * bytes(n, t)))
WRAP(Reduce, (const void *s, void *r, DATA, MPI_Op op, int root, MPI_Comm c),
     (s, r, n, t, op, root, c), count(self, bytes(n, t), (rank_in(c) == root) * bytes(n, t)))
WRAP(Allreduce, (const void *s, void *r, DATA, MPI_Op op, MPI_Comm c), (s, r, n, t, op, c),
     count(self, bytes(n, t), bytes(n, t)))
WRAP(Iallgather, (OUT, IN, MPI_Comm c, MPI_Request *q), (s, sn, st, r, rn, rt, c, q),
     count(self, bytes(sn, st), size_of(c) * bytes(rn, rt)))
WRAP(Scatter, (OUT, IN, int root, MPI_Comm c), (s, sn, st, r, rn, rt, root, c),
     count(self, (rank_in(c) == root) * size_of(c) * bytes(sn, st), bytes(rn, rt)))
WRAP(Alltoallv,
     (const void *s, const int *sn, const int *sd, MPI_Datatype st, void *r, const int *rn,
      const int *rd, MPI_Datatype rt, MPI_Comm c),
     (s, sn, sd, st, r, rn, rd, rt, c), count(self, bytes(sum(sn, c), st), bytes(sum(rn, c), rt)))

PLAIN(Comm_split, (MPI_Comm c, int colour, int key, MPI_Comm *made), (c, colour, key, made))
PLAIN(Comm_free, (MPI_Comm *c), (c))
PLAIN(Type_commit, (MPI_Datatype *t), (t))
PLAIN(Win_fence, (int assertion, MPI_Win w), (assertion, w))
WRAP(Put, (OUT, TARGET, MPI_Win w), (s, sn, st, p, at, tn, tt, w), count(self, to(p, sn, st), 0))
WRAP(Get, (IN, TARGET, MPI_Win w), (r, rn, rt, p, at, tn, tt, w), count(self, 0, to(p, rn, rt)))
WRAP(Accumulate, (OUT, TARGET, MPI_Op op, MPI_Win w), (s, sn, st, p, at, tn, tt, op, w),
     count(self, to(p, sn, st), 0))
WRAP(Fetch_and_op, (const void *s, void *r, MPI_Datatype t, int p, MPI_Aint at, MPI_Op op, MPI_Win w),
     (s, r, t, p, at, op, w), count(self, to(p, 1, t), to(p, 1, t)))
WRAP(File_write_at_all, (MPI_File f, MPI_Offset at, OUT, MPI_Status *u), (f, at, s, sn, st, u),
     count(self, bytes(sn, st), 0))
WRAP(File_iread_at, (MPI_File f, MPI_Offset at, IN, MPI_Request *q), (f, at, r, rn, rt, q),
     count(self, 0, bytes(rn, rt)))

int MPI_Finalize(void) {
  for (Count *at = counts; at->name; at++) {
    printf("%s %ld %ld %ld\n", at->name, at->calls, at->sent, at->received);
    fflush(stdout);
  }
  return PMPI_Finalize();
}
