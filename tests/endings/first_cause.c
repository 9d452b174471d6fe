/* One rank fails in the way that argv[1] names, and the others run into the consequences. */
#define _GNU_SOURCE
#include "check.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { BYTES = 1 << 20 };
static const char *way = "";

/* The launcher is held up meanwhile, as on a loaded machine, so that the peers notice first. */
static void die_unnoticed(void) {
  pid_t launcher = getppid();
  kill(launcher, SIGSTOP);
  if (fork() == 0) {
    closefrom(0);
    pause_ms(400);
    kill(launcher, SIGCONT);
    _exit(0);
  }
  raise(SIGKILL);
}

/* Under mpirun a node's first rank calls this in MPI_Init, to hand the shared memory over. */
__attribute__((visibility("default"))) int accept4(int socket, __SOCKADDR_ARG address,
                                                   socklen_t *length, int flags) {
  if (!strcmp(way, "init")) die_unnoticed();
  return (int)syscall(SYS_accept4, socket, address, length, flags);
}

static char *mapped(void) {
  return mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void put_to_dying_target(MPI_Errhandler handler) {
  char *data = mapped();
  MPI_Win win;
  MPI_Win_create(mapped(), BYTES, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_set_errhandler(win, handler);
  MPI_Win_lock_all(0, win);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1) die_unnoticed();
  while (MPI_Put(data, BYTES, MPI_BYTE, 1, 0, BYTES, MPI_BYTE, win) == MPI_SUCCESS &&
         MPI_Win_flush(1, win) == MPI_SUCCESS) {}
  MPI_Abort(MPI_COMM_WORLD, 3);
}

/* Rank 1 dies in the middle of a message, which rank 0 goes on reading. */
static void receive_from_dying_sender(void) {
  MPI_Request request;
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) MPI_Recv(mapped(), BYTES, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank != 1) return;
  MPI_Isend(mapped(), BYTES, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &request);
  die_unnoticed();
}

/* Rank 0 aborts when it finds that rank 1's process has gone. */
static void abort_after_death(void) {
  int process = getpid();
  MPI_Bcast(&process, 1, MPI_INT, 1, MPI_COMM_WORLD);
  if (rank == 1) raise(SIGKILL);
  while (kill(process, 0) == 0) pause_ms(1);
  /* The launcher answers this only after it has seen rank 1's channel close. */
  MPI_Publish_name("gone", MPI_INFO_NULL, "port");
  MPI_Abort(MPI_COMM_WORLD, 3);
}

/* Half of rank 1's buffer is closed to it. */
static void use_bad_buffer(int sender) {
  char *data = mapped();
  if (rank == 1) mprotect(data + BYTES / 2, BYTES / 2, sender == 1 ? PROT_NONE : PROT_READ);
  signal(SIGSEGV, SIG_DFL);
  if (rank == sender) MPI_Send(data, BYTES, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD);
  else MPI_Recv(data, BYTES, MPI_BYTE, sender, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
  way = argv[argc - 1];
  check_library();
  start();
  if (!strcmp(way, "window")) put_to_dying_target(MPI_ERRORS_ARE_FATAL);
  if (!strcmp(way, "window-returning")) put_to_dying_target(MPI_ERRORS_RETURN);
  if (!strcmp(way, "sender")) receive_from_dying_sender();
  if (!strcmp(way, "abort-after")) abort_after_death();
  if (!strcmp(way, "unreadable")) use_bad_buffer(1);
  if (!strcmp(way, "unwritable")) use_bad_buffer(0);
  return finish();
}
