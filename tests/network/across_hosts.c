/* Does what argv[1] names in a job that spans hosts, and prints "on Plumb" if all was well. */
#include <arpa/inet.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int rank, size;

static void require(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "rank %d: wrong: %s\n", rank, what);
  MPI_Abort(MPI_COMM_WORLD, 3);
}

/* Every pair swaps `count` ints: packed, and from or into every other int. */
static void swap_with_all(int count) {
  int *out = malloc(2 * sizeof(int) * count), *in = malloc(2 * sizeof(int) * count);
  MPI_Datatype spaced;
  MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
  MPI_Type_commit(&spaced);
  for (int i = 0; i < 2 * count; i++) out[i] = rank + 7 * i;
  for (int distance = 1; distance < size; distance++) {
    int to = (rank + distance) % size, from = (rank + size - distance) % size;
    for (int form = 0; form < 3; form++) {
      int out_step = form == 1 ? 2 : 1, in_step = form == 2 ? 2 : 1;
      MPI_Sendrecv(out, count, form == 1 ? spaced : MPI_INT, to, form, in, count,
                   form == 2 ? spaced : MPI_INT, from, form, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      for (int i = 0; i < count; i++)
        require(in[i * in_step] == from + 7 * i * out_step, "a message's contents");
    }
  }
  MPI_Type_free(&spaced);
  free(out);
  free(in);
}

static void talk(int ranks_here) {
  MPI_Comm node;
  int neighbours;
  swap_with_all(1);
  swap_with_all(3000);
  swap_with_all(100000);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &neighbours);
  require(rank != 0 || neighbours == ranks_here, "the ranks on the first host");
  MPI_Comm_free(&node);
}

static void print_resident_size(void) {
  char line[128];
  FILE* file = fopen("/proc/self/status", "r");
  while (fgets(line, sizeof line, file))
    if (strncmp(line, "VmRSS:", 6) == 0) fputs(line, stdout);
  fclose(file);
}

static void print_listening_addresses(void) {
  for (int number = 3; number < 256; number++) {
    struct sockaddr_in address;
    int listens = 0;
    socklen_t length = sizeof listens;
    if (getsockopt(number, SOL_SOCKET, SO_ACCEPTCONN, &listens, &length) != 0 || !listens) continue;
    length = sizeof address;
    if (getsockname(number, (struct sockaddr*)&address, &length) == 0 &&
        address.sin_family == AF_INET)
      printf("rank %d listens at %s\n", rank, inet_ntoa(address.sin_addr));
  }
}

static void use_names(void) {
  char port[MPI_MAX_PORT_NAME] = "a port", found[MPI_MAX_PORT_NAME];
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  if (rank == 0) require(MPI_Publish_name("ocean", MPI_INFO_NULL, port) == 0, "publishing");
  MPI_Barrier(MPI_COMM_WORLD);
  require(MPI_Lookup_name("ocean", MPI_INFO_NULL, found) == 0 && !strcmp(found, port), "a look-up");
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank != 0) return;
  require(MPI_Unpublish_name("ocean", MPI_INFO_NULL, port) == 0, "unpublishing");
  require(MPI_Lookup_name("ocean", MPI_INFO_NULL, found) != 0, "a withdrawn name");
}

static void spawn_or_answer(char* program) {
  char* arguments[] = {"spawn", NULL};
  MPI_Comm other;
  int theirs, one = 1;
  MPI_Comm_get_parent(&other);
  int is_child = other != MPI_COMM_NULL;
  if (!is_child)
    MPI_Comm_spawn(program, arguments, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other,
                   MPI_ERRCODES_IGNORE);
  MPI_Allreduce(&one, &theirs, 1, MPI_INT, MPI_SUM, other);
  require(is_child || theirs == 1, "the children's sum");
  MPI_Comm_disconnect(&other);
}

int main(int argc, char** argv) {
  char version[MPI_MAX_LIBRARY_VERSION_STRING];
  int length, sum, one = 1;
  const char *way = argc > 1 ? argv[1] : "", *detail = argc > 2 ? argv[2] : "";
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Get_library_version(version, &length);
  require(strncmp(version, "Plumb", 5) == 0, "the library");
  MPI_Barrier(MPI_COMM_WORLD);

  int last = rank == size - 1;
  if (!strcmp(way, "talk")) {
    print_resident_size();
    talk(atoi(detail));
  }
  if (!strcmp(way, "listen")) {
    print_listening_addresses();
    swap_with_all(3000);
  }
  if (!strcmp(way, "dynamic")) use_names();
  if (!strcmp(way, "dynamic") || !strcmp(way, "spawn")) spawn_or_answer(argv[0]);
  if (!strcmp(way, "compute") && last) sleep(atoi(detail));
  if (!strcmp(way, "killed") && last) raise(SIGKILL);
  if (!strcmp(way, "shell") && last) require(system(detail) == 0, detail);

  MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  require(sum == size, "a sum");
  MPI_Finalize();
  puts("on Plumb");
  return 0;
}
