#include "cases.h"

#include <signal.h>

static char port[MPI_MAX_PORT_NAME];

static void begin(void) {
  MPI_Init(NULL, NULL);
  check_library();
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
}

/* With a port's name it connects; with none it prints one, and accepts. */
static MPI_Comm meet(void) {
  MPI_Comm other;
  if (words[0]) {
    MPI_Comm_connect(words[0], MPI_INFO_NULL, size - 1, MPI_COMM_WORLD, &other);
    return other;
  }
  if (rank == 0 && !port[0]) {
    MPI_Open_port(MPI_INFO_NULL, port);
    puts(port);
    fflush(stdout);
  }
  MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other);
  return other;
}

/* Both jobs make the same calls, and so issue the same serials. A message waits on every
   communicator while the others are used, so any two that shared a context would mix them up. */
static void twins(void) {
  enum { EACH = 40 };
  MPI_Comm comms[2 * EACH];
  begin();
  for (int i = 0; i < EACH; i++) MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
  for (int round = 0; round < 2; round++) {
    MPI_Comm other = meet();
    MPI_Intercomm_merge(other, words[0] != NULL, &comms[EACH]);
    for (int i = EACH + 1; i < 2 * EACH; i++) MPI_Comm_dup(comms[i - 1], &comms[i]);
    for (int i = 0, me, all; i < 2 * EACH; i++) {
      MPI_Comm_rank(comms[i], &me);
      MPI_Comm_size(comms[i], &all);
      MPI_Send(&i, 1, MPI_INT, (me + 1) % all, 0, comms[i]);
    }
    for (int i = 2 * EACH - 1, got; i >= 0; i--) {
      MPI_Recv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comms[i], MPI_STATUS_IGNORE);
      CHECK(got == i);
      check_usable(comms[i], i);
      if (i >= EACH) MPI_Comm_free(&comms[i]);
    }
    MPI_Comm_disconnect(&other);
  }
  for (int i = 0; i < EACH; i++) MPI_Comm_free(&comms[i]);
  MPI_Finalize();
}

/* The job that connects is killed. Every rank of the other hears of it, and goes on. */
static void bereaved(void) {
  begin();
  MPI_Comm other = meet();
  MPI_Comm_set_errhandler(other, MPI_ERRORS_RETURN);
  MPI_Barrier(other);
  if (words[0]) raise(SIGKILL);
  for (int attempt = 0; attempt < 2; attempt++)
    CHECK(MPI_Recv(NULL, 0, MPI_INT, 0, 0, other, MPI_STATUS_IGNORE) == MPI_ERR_OTHER);
  /* Finalize needs no such help. */
  if (rank == 0) {
    MPI_Comm_free(&other);
    MPI_Recv(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  } else {
    pause_ms(20);
    MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
  MPI_Finalize();
}

static int try_connect(const char *name, MPI_Comm comm, const char *seconds) {
  MPI_Comm other;
  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, "timeout", seconds);
  const int code = MPI_Comm_connect(name, info, 0, comm, &other);
  MPI_Info_free(&info);
  if (code == MPI_SUCCESS) MPI_Comm_disconnect(&other);
  return code;
}

static void bad_ports(void) {
  MPI_Comm other;
  begin();
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  CHECK(try_connect("", MPI_COMM_WORLD, "60") == MPI_ERR_PORT);
  CHECK(try_connect("plumb:1:zz", MPI_COMM_WORLD, "60") == MPI_ERR_PORT);
  CHECK(MPI_Comm_accept("nonsense", MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other) == MPI_ERR_PORT);
  if (rank == 0) MPI_Open_port(MPI_INFO_NULL, port);
  MPI_Bcast(port, sizeof port, MPI_CHAR, 0, MPI_COMM_WORLD);
  CHECK(try_connect(port, MPI_COMM_WORLD, "soon") == MPI_ERR_INFO_VALUE);
  CHECK(try_connect(port, MPI_COMM_WORLD, "1") == MPI_ERR_PORT);

  /* Neither the caller that gave up nor one with a wrong token is accepted. */
  if (rank == 0) {
    CHECK(MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &other) == MPI_SUCCESS);
    MPI_Comm_disconnect(&other);
    CHECK(MPI_Close_port(port) == MPI_SUCCESS);
  } else {
    char *token = port + strlen("plumb:1:") + 32, digit = *token;
    *token = digit == '0' ? '1' : '0';
    CHECK(try_connect(port, MPI_COMM_SELF, "600") == MPI_ERR_PORT);
    *token = digit;
    CHECK(try_connect(port, MPI_COMM_SELF, "600") == MPI_SUCCESS);
  }
  CHECK(try_connect(port, MPI_COMM_WORLD, "600") == MPI_ERR_PORT);
  CHECK(MPI_Close_port(port) == MPI_ERR_PORT);
  MPI_Finalize();
}

static void names(void) {
  char found[MPI_MAX_PORT_NAME];
  begin();
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  if (rank == 0) CHECK(MPI_Publish_name("ocean", MPI_INFO_NULL, "harbour") == MPI_SUCCESS);
  MPI_Barrier(MPI_COMM_WORLD);
  CHECK(MPI_Publish_name("ocean", MPI_INFO_NULL, "other") == MPI_ERR_SERVICE);
  CHECK(MPI_Lookup_name("ocean", MPI_INFO_NULL, found) == MPI_SUCCESS);
  CHECK(strcmp(found, "harbour") == 0);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) CHECK(MPI_Unpublish_name("ocean", MPI_INFO_NULL, "harbour") == MPI_SUCCESS);
  MPI_Barrier(MPI_COMM_WORLD);
  CHECK(MPI_Lookup_name("ocean", MPI_INFO_NULL, found) == MPI_ERR_NAME);
  CHECK(MPI_Unpublish_name("ocean", MPI_INFO_NULL, "harbour") == MPI_ERR_SERVICE);
  MPI_Finalize();
}

/* Standard input is a socket, which afterwards is the application's again. */
static void join(void) {
  MPI_Comm other;
  char letter = 'x';
  begin();
  MPI_Comm_join(STDIN_FILENO, &other);
  CHECK(write(STDIN_FILENO, "y", 1) == 1 && read(STDIN_FILENO, &letter, 1) == 1 && letter == 'y');
  check_merges(other, 0);
  MPI_Comm_disconnect(&other);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  CHECK(MPI_Comm_join(-1, &other) == MPI_ERR_ARG);
  MPI_Finalize();
}

int main(int argc, char **argv) {
  (void)argc;
  const struct named_case cases[] = {CASE(twins), CASE(bereaved), CASE(bad_ports), CASE(names), CASE(join)};
  return run_case(argv, cases, LENGTH(cases));
}
