#include "cases.h"

#include <pthread.h>
#include <signal.h>

#include "open_mpi_5.h"

struct library {
  MPI_Session session;
  MPI_Comm comm;
};

static struct library open_library(const char *set, const char *tag) {
  struct library library;
  MPI_Group group;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ABORT, &library.session);
  MPI_Group_from_session_pset(library.session, set, &group);
  MPI_Comm_create_from_group(group, tag, MPI_INFO_NULL, MPI_ERRORS_ABORT, &library.comm);
  MPI_Group_free(&group);
  return library;
}

static void close_library(struct library library) {
  check_usable(library.comm, 1);
  MPI_Comm_free(&library.comm);
  MPI_Session_finalize(&library.session);
}

/* Rank 0 opens twice as many sessions as the others. */
static void one_cycle(void) {
  struct library library = open_library("mpi://WORLD", "cycle");
  MPI_Comm_rank(library.comm, &rank);
  close_library(library);
  if (rank == 0) close_library(open_library("mpi://SELF", "alone"));
}

static void cycles(void) {
  int initialized = 1;
  check_flat(one_cycle, atoi(words[0]));
  MPI_Initialized(&initialized);
  CHECK(!initialized);
}

static void before_and_past_the_world(void) {
  one_cycle();
  struct library library = open_library("mpi://WORLD", "early");
  start();
  check_usable(MPI_COMM_WORLD, 2);
  finish();
  close_library(library);
  one_cycle();
}

static void after_the_world(void) {
  MPI_Info info;
  start();
  MPI_Info_create(&info);
  one_cycle();
  finish();
  one_cycle();
  CHECK(MPI_Info_free(&info) == MPI_SUCCESS);
}

static void one_rank_stays(void) {
  start();
  if (rank != 0) {
    finish();
  } else {
    struct library library = open_library("mpi://SELF", "late");
    finish();
    close_library(library);
  }
  one_cycle();
}

static struct library lasting;
static void close_lasting(void) { close_library(lasting); }

static void closed_at_exit(void) {
  atexit(close_lasting);
  lasting = open_library("mpi://WORLD", "lasting");
}

static void never_closed(void) { check_usable(open_library("mpi://WORLD", "leaked").comm, 0); }

static void *use_library(void *tag) {
  for (int round = 0; round < 20; round++) close_library(open_library("mpi://WORLD", tag));
  return NULL;
}

static void threads_start_at_once(void) {
  char *tags[] = {"ocean", "atmosphere", "ice"};
  pthread_t threads[LENGTH(tags)];
  for (int i = 0; i < LENGTH(tags); i++) CHECK(pthread_create(&threads[i], NULL, use_library, tags[i]) == 0);
  for (int i = 0; i < LENGTH(tags); i++) CHECK(pthread_join(threads[i], NULL) == 0);
}

static void one_rank_fails(void) {
  one_cycle();
  if (rank == 1) exit(7);
  one_cycle();
}

static void aborts(void) {
  MPI_Group group;
  MPI_Group_from_session_pset(open_library("mpi://SELF", "doomed").session, "mpi://MOON", &group);
}

static void world_is_closed(void) {
  one_cycle();
  MPI_Barrier(MPI_COMM_WORLD);
}

static void check_that_no_other_thread_takes_signals(void) {
  sigset_t only;
  int taken = 0;
  sigemptyset(&only);
  sigaddset(&only, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &only, NULL);
  kill(getpid(), SIGUSR1);
  CHECK(sigwait(&only, &taken) == 0 && taken == SIGUSR1);
}

static void check_that_settings_are_fixed(void) {
  int provided, index, count, on = 1;
  MPI_T_cvar_handle handle;
  MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
  CHECK(MPI_T_cvar_get_index("PLUMB_VERBOSE", &index) == MPI_SUCCESS);
  MPI_T_cvar_handle_alloc(index, NULL, &handle, &count);
  CHECK(MPI_T_cvar_write(handle, &on) == MPI_T_ERR_CVAR_SET_NOT_NOW);
  MPI_T_finalize();
}

/* Rank 1 stays out of MPI until rank 0 has opened and closed a session. words[0] is a new file. */
static void one_rank_comes_late(void) {
  MPI_Session session;
  if (strcmp(getenv("PMI_RANK"), "0") == 0) {
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ABORT, &session);
    CHECK(MPI_File_delete(words[0], MPI_INFO_NULL) == MPI_ERR_NO_SUCH_FILE);
    check_that_settings_are_fixed();
    check_that_no_other_thread_takes_signals();
    MPI_Session_finalize(&session);
    fclose(fopen(words[0], "w"));
  }
  while (access(words[0], F_OK) != 0) pause_ms(1);
  one_cycle();
}

static void one_rank_comes_late_after_the_world(void) {
  start();
  finish();
  one_rank_comes_late();
}

/* Rank 1 starts only when rank 0's MPI_Session_init has returned. */
static void late_child(void) {
  MPI_Session session;
  MPI_Comm parent;
  if (strcmp(getenv("PMI_RANK"), "0") != 0)
    while (access(words[0], F_OK) != 0) pause_ms(1);
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ABORT, &session);
  fclose(fopen(words[0], "w"));
  MPI_Comm_get_parent(&parent);
  CHECK(parent != MPI_COMM_NULL);
  MPI_Comm_disconnect(&parent);
  MPI_Session_finalize(&session);
}

static void one_child_comes_late(void) {
  char *arguments[] = {"late_child", words[0], NULL};
  MPI_Comm children;
  start();
  MPI_Comm_spawn(program, arguments, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &children, MPI_ERRCODES_IGNORE);
  MPI_Comm_disconnect(&children);
  finish();
}

/* With an argument, rank 0 goes on to need the others. */
static void the_others_have_left(void) {
  MPI_Session session;
  start();
  finish();
  if (rank != 0) return;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ABORT, &session);
  MPI_Session_finalize(&session);
  if (words[0]) one_cycle();
}

int main(int argc, char **argv) {
  (void)argc;
  const struct named_case cases[] = {CASE(cycles), CASE(before_and_past_the_world), CASE(after_the_world), CASE(one_rank_stays), CASE(closed_at_exit), CASE(never_closed), CASE(threads_start_at_once), CASE(one_rank_fails), CASE(aborts), CASE(world_is_closed),
      CASE(one_rank_comes_late), CASE(one_rank_comes_late_after_the_world), CASE(late_child), CASE(one_child_comes_late), CASE(the_others_have_left)};
  return run_case(argv, cases, LENGTH(cases));
}
