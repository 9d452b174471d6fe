/* Leaks, or seems to, in the way that argv[1] names. The tests find lines by their comments. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

static int rank;

static void combine(void *in, void *inout, int *count, MPI_Datatype *type) {
  (void)in, (void)inout, (void)count, (void)type;
}
static void on_error(MPI_Comm *comm, int *code, ...) { (void)comm, (void)code; }

static void every_kind(const char *path) {
  static int word;
  MPI_Comm comm;
  MPI_Group group;
  MPI_Datatype type;
  MPI_Op op;
  MPI_Request request;
  MPI_Message message;
  MPI_Info info;
  MPI_Errhandler handler;
  MPI_File file;
  MPI_Win window;
  int keyval;
  void *block;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm); /* communicator */
  MPI_Comm_set_name(comm, "say \"hi\"\\\n\033[2J\xff\xc3\xa9");
  MPI_Comm_group(comm, &group);                             /* group */
  MPI_Type_contiguous(2, MPI_INT, &type);                   /* datatype */
  MPI_Op_create(combine, 1, &op);                           /* op */
  MPI_Irecv(&word, 1, MPI_INT, 1 - rank, 1, comm, &request); /* request */
  MPI_Send(&rank, 1, MPI_INT, 1 - rank, 2, comm);
  MPI_Mprobe(1 - rank, 2, comm, &message, MPI_STATUS_IGNORE); /* message */
  MPI_Info_create(&info);                                     /* info */
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &keyval, 0); /* keyval */
  MPI_Comm_create_errhandler(on_error, &handler); /* error handler */
  MPI_File_open(comm, path, MPI_MODE_CREATE | MPI_MODE_WRONLY, info, &file); /* file */
  MPI_Win_allocate(8, 1, info, comm, &block, &window);                       /* window */
  static void *volatile still_in_use;
  MPI_Alloc_mem(100, info, &block); /* memory block */
  still_in_use = block;
  if (rank == 0) MPI_Send(&rank, 1, MPI_INT, 1, 7, MPI_COMM_WORLD);
  memset(still_in_use, 0, 100);
}

static int free_communicator(MPI_Comm self, int keyval, void *value, void *state) {
  (void)self, (void)keyval, (void)state;
  return MPI_Comm_free(value);
}

static void freed_by_self_callback(void) {
  static MPI_Comm comm;
  int keyval;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_communicator, &keyval, NULL);
  MPI_Comm_set_attr(MPI_COMM_SELF, keyval, &comm);
  MPI_Comm_free_keyval(&keyval);
}

static void handler_got_again(void) {
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(on_error, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  MPI_Errhandler_free(&handler);
  MPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler); /* got again */
}

static MPI_Info make_info(void) {
  MPI_Info info;
  MPI_Info_create(&info); /* shared line */
  return info;
}

/* The three calls are at one depth of the stack, and differ only in a caller. */
static void shared_wrapper(void) {
  for (int round = 0; round < 50; round++) {
    MPI_Info tidy = make_info();
    make_info();                     /* often */
    if (round % 10 == 0) make_info(); /* seldom */
    MPI_Info_free(&tidy);
  }
}

static void in_unloaded_library(const char *path) {
  /* Each rank loads it at another address, even where addresses are not randomised. */
  mmap(NULL, (size_t)(rank + 1) << 16, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  void *library = dlopen(path, RTLD_NOW);
  void (*setup)(void) = (void (*)(void))dlsym(library, "helper_setup");
  setup(); /* calls library */
  dlclose(library);
}

/* Turns the report on through MPI_T, and reads the setting back. */
static int ask_for_report(void) {
  int provided, index, count, choice = 1, beyond = 3;
  MPI_T_cvar_handle handle;
  MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
  MPI_T_cvar_get_index("PLUMB_LEAKS", &index);
  MPI_T_cvar_handle_alloc(index, NULL, &handle, &count);
  return MPI_T_cvar_write(handle, &choice) == MPI_SUCCESS &&
         MPI_T_cvar_write(handle, &beyond) == MPI_T_ERR_INVALID &&
         MPI_T_cvar_read(handle, &beyond) == MPI_SUCCESS && beyond == choice;
}

static int open_session(void) {
  /* Open MPI 4's header has no sessions. */
  extern int MPI_Session_init(MPI_Info, MPI_Errhandler, void *);
  void *session;
  return MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session); /* session */
}

int main(int argc, char **argv) {
  const char *way = argv[1];
  if (!strcmp(way, "open-session")) return open_session();
  if (!strcmp(way, "tool") && !ask_for_report()) return 2;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (!strcmp(way, "every-kind")) every_kind(argv[2]);
  if (!strcmp(way, "self-callback")) freed_by_self_callback();
  if (!strcmp(way, "got-again")) handler_got_again();
  if (!strcmp(way, "wrapper") && rank > 0) shared_wrapper();
  if (!strcmp(way, "library")) in_unloaded_library(argv[2]);
  if (!strcmp(way, "no-finalize")) return 0;
  MPI_Finalize();
  if (!strcmp(way, "tool")) return MPI_T_finalize();
  printf("finalized\n");
  return 0;
}
