/* What the helper thread costs an application, and what it leaves alone.
 * Usage: helper_manners FOLDER [off] */
#include <signal.h>
#include <sys/wait.h>
#include "outside.h"

#define WORLD MPI_COMM_WORLD
#define SLEEPS "voluntary_ctxt_switches: %lld"
enum { WORDS = 300000 };

static void blocking_calls_start_no_thread(int *data) {
  MPI_Comm copy;
  for (int words = 1; words <= WORDS; words *= 5) {
    MPI_Comm_dup(WORLD, &copy);
    MPI_Sendrecv_replace(data, words, MPI_INT, 1 - rank, 0, 1 - rank, 0, copy, MPI_STATUS_IGNORE);
    MPI_Allreduce(MPI_IN_PLACE, data, words, MPI_INT, MPI_MAX, copy);
    MPI_Bcast(data, words, MPI_INT, 0, copy);
    MPI_Comm_free(&copy);
  }
  CHECK(helper_status(SLEEPS) == -1);
}

static void signals_wait_for_the_applications_thread(void) {
  sigset_t one, pending;
  sigemptyset(&one);
  sigaddset(&one, SIGUSR1);
  CHECK(sigprocmask(SIG_BLOCK, &one, NULL) == 0 && kill(getpid(), SIGUSR1) == 0);
  CHECK(sigpending(&pending) == 0 && sigismember(&pending, SIGUSR1));
  int taken;
  CHECK(sigwait(&one, &taken) == 0);
}

static void a_child_can_exit(void) {
  int status = -1;
  pid_t child = fork();
  if (child == 0) _exit(7);
  CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 7);
}

/* It may wake a few times after the last call, ever more seldom. */
static void an_idle_helper_sleeps(void) {
  long long before = helper_status(SLEEPS);
  int pauses = 0;
  for (int still = 0; still < 20; pauses++) {
    pause_ms(10);
    long long now = helper_status(SLEEPS);
    still = now == before ? still + 1 : 0;
    before = now;
    CHECK(pauses < 1000);
  }
}

int main(int argc, char **argv) {
  folder = argv[1];
  start();
  int *data = zeroed(WORDS, sizeof(int));
  blocking_calls_start_no_thread(data);
  MPI_Request request;
  MPI_Irecv(data, WORDS, MPI_INT, 1 - rank, 1, WORLD, &request);
  if (argc > 2) {
    MPI_Barrier(WORLD);
    CHECK(helper_status(SLEEPS) == -1);
  } else {
    while (helper_status(SLEEPS) == -1) pause_ms(1);
    signals_wait_for_the_applications_thread();
    a_child_can_exit();
    an_idle_helper_sleeps();
  }
  MPI_Barrier(WORLD);
  MPI_Send(&rank, 1, MPI_INT, 1 - rank, 1, WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(data[0] == 1 - rank);
  free(data);
  return finish();
}
