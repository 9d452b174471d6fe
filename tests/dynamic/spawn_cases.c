#include "cases.h"

#include <signal.h>

enum { LARGE = 1 << 18 };

static void begin(void) {
  MPI_Init(NULL, NULL);
  check_library();
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
}

static MPI_Comm begin_child(void) {
  MPI_Comm parent;
  begin();
  MPI_Comm_get_parent(&parent);
  CHECK(parent != MPI_COMM_NULL);
  return parent;
}

static MPI_Comm spawn(char *name, int count, MPI_Comm comm) {
  char *arguments[] = {name, NULL};
  MPI_Comm children;
  CHECK(MPI_Comm_spawn(program, arguments, count, MPI_INFO_NULL, 0, comm, &children, MPI_ERRCODES_IGNORE) == MPI_SUCCESS);
  return children;
}

static void merging_child(void) {
  MPI_Comm parent = begin_child();
  check_merges(parent, 1);
  MPI_Comm_disconnect(&parent);
  MPI_Comm_get_parent(&parent);
  CHECK(parent == MPI_COMM_NULL);
  MPI_Finalize();
}

static void one_cycle(void) {
  MPI_Comm children = spawn("merging_child", 2, MPI_COMM_WORLD);
  check_merges(children, 0);
  MPI_Comm_disconnect(&children);
}

static void cycles(void) {
  begin();
  check_flat(one_cycle, atoi(words[0]));
  MPI_Finalize();
}

/* Starts the words given, with "merging_child" after them: this program under a wrapper. */
static void wrapped(void) {
  MPI_Comm children;
  begin();
  MPI_Comm_spawn(words[0], words + 1, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &children, MPI_ERRCODES_IGNORE);
  check_merges(children, 0);
  MPI_Comm_disconnect(&children);
  MPI_Finalize();
}

static void describing_child(void) {
  MPI_Comm parent = begin_child();
  char line[200], folder[100], name[MPI_MAX_OBJECT_NAME];
  int *application, flag;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &application, &flag);
  MPI_Comm_get_name(parent, name, &flag);
  snprintf(line, sizeof line, "%d %s %s %s %s", *application, name, words[0], *application ? getcwd(folder, sizeof folder) : "-", getenv("COLOUR") ? getenv("COLOUR") : "-");
  MPI_Send(line, sizeof line, MPI_CHAR, 0, 0, parent);
  MPI_Finalize();
}

/* Nobody disconnects, and the children may end before their messages are received. */
static void multiple(void) {
  char *programs[] = {program, program}, line[200];
  char *first[] = {"describing_child", "one", NULL}, *second[] = {"describing_child", "two words", NULL};
  char **arguments[] = {first, second};
  int counts[] = {1, 2}, codes[] = {-1, -1, -1};
  MPI_Info infos[] = {MPI_INFO_NULL, MPI_INFO_NULL};
  MPI_Comm children;
  begin();
  MPI_Info_create(&infos[1]);
  MPI_Info_set(infos[1], "wdir", "/usr");
  MPI_Info_set(infos[1], "env", "SHAPE=round\nCOLOUR=red");
  if (rank == size - 1)
    MPI_Comm_spawn_multiple(2, programs, arguments, counts, infos, size - 1, MPI_COMM_WORLD, &children, codes);
  else
    MPI_Comm_spawn_multiple(-1, NULL, NULL, NULL, NULL, size - 1, MPI_COMM_WORLD, &children, codes);
  for (int child = 0; child < 3; child++) {
    CHECK(codes[child] == MPI_SUCCESS);
    if (rank != 0) continue;
    MPI_Recv(line, sizeof line, MPI_CHAR, child, 0, children, MPI_STATUS_IGNORE);
    puts(line);
  }
  MPI_Info_free(&infos[1]);
  MPI_Comm_free(&children);
  MPI_Finalize();
}

static void slow_child(void) {
  MPI_Comm parent = begin_child();
  int *data = zeroed(LARGE, sizeof(int));
  pause_ms(100);
  MPI_Recv(data, LARGE, MPI_INT, 0, 0, parent, MPI_STATUS_IGNORE);
  CHECK(data[LARGE - 1] == 42);
  MPI_Status status;
  MPI_Recv(NULL, 0, MPI_INT, 0, MPI_ANY_TAG, parent, &status);
  if (status.MPI_TAG == 1) MPI_Comm_disconnect(&parent);
  free(data);
  puts("received");
  MPI_Finalize();
}

/* First disconnect, and then finalize, has a large send to see through. */
static void pending_sends(void) {
  int *data = zeroed(LARGE, sizeof(int)), *room = zeroed(2 * LARGE, sizeof(int));
  MPI_Request request;
  begin();
  MPI_Comm child = spawn("slow_child", 1, MPI_COMM_SELF);
  data[LARGE - 1] = 42;
  MPI_Isend(data, LARGE, MPI_INT, 0, 0, child, &request);
  MPI_Request_free(&request);
  MPI_Send(NULL, 0, MPI_INT, 0, 1, child);
  MPI_Comm_disconnect(&child);
  data[LARGE - 1] = 0;

  child = spawn("slow_child", 1, MPI_COMM_SELF);
  MPI_Buffer_attach(room, 2 * LARGE * sizeof(int));
  data[LARGE - 1] = 42;
  MPI_Bsend(data, LARGE, MPI_INT, 0, 0, child);
  MPI_Send(NULL, 0, MPI_INT, 0, 2, child);
  MPI_Comm_free(&child);
  MPI_Finalize();
  free(data);
  free(room);
}

/* Each group of children has met only its own parent, until all are joined. */
static void join_families(MPI_Comm relatives, int is_child, int other_parent) {
  MPI_Comm family, between;
  MPI_Intercomm_merge(relatives, is_child, &family);
  MPI_Intercomm_create(family, 0, MPI_COMM_WORLD, other_parent, 0, &between);
  int sum = 0;
  MPI_Allreduce(&is_child, &sum, 1, MPI_INT, MPI_SUM, between);
  CHECK(sum == 2);
  check_merges(between, 0);
  MPI_Comm_disconnect(&between);
  MPI_Comm_disconnect(&family);
  MPI_Comm_disconnect(&relatives);
  MPI_Finalize();
}

static void cousin(void) { join_families(begin_child(), 1, -1); }

static void cousins(void) {
  begin();
  join_families(spawn("cousin", 2, MPI_COMM_SELF), 0, 1 - rank);
}

static void dying_child(void) { raise(SIGKILL); }

static void failures(void) {
  char *dying[] = {"dying_child", NULL};
  int codes[2] = {0, 0};
  MPI_Comm children;
  begin();
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  CHECK(MPI_Comm_spawn("/no/such/program", MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &children, codes) == MPI_ERR_SPAWN);
  CHECK(children == MPI_COMM_NULL && codes[0] == MPI_ERR_SPAWN && codes[1] == MPI_ERR_SPAWN);
  CHECK(MPI_Comm_spawn(program, dying, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &children, codes) == MPI_ERR_SPAWN);
  CHECK(MPI_Comm_spawn(program, dying, -1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &children, codes) == MPI_ERR_ARG);
  CHECK(MPI_Comm_spawn(program, dying, 1, MPI_INFO_NULL, size, MPI_COMM_WORLD, &children, codes) == MPI_ERR_ROOT);
  one_cycle();
  MPI_Finalize();
}

int main(int argc, char **argv) {
  (void)argc;
  const struct named_case cases[] = {CASE(merging_child), CASE(cycles), CASE(wrapped), CASE(describing_child), CASE(multiple), CASE(slow_child), CASE(pending_sends), CASE(cousin), CASE(cousins), CASE(dying_child), CASE(failures)};
  return run_case(argv, cases, LENGTH(cases));
}
