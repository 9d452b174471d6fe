/* Does each kind of work with few objects live at once, and with ten times as many. Callgrind dumps
   its counts after each, and the kind's name is printed. To add a kind, add it to the list in main. */
#include "../cases/check.h"

#include <valgrind/callgrind.h>

int MPI_Psend_init(const void *, int, MPI_Count, MPI_Datatype, int, int, MPI_Comm, MPI_Info,
                   MPI_Request *);
int MPI_Precv_init(void *, int, MPI_Count, MPI_Datatype, int, int, MPI_Comm, MPI_Info,
                   MPI_Request *);

enum { FEW = 400, MANY = 10 * FEW };
#define SELF MPI_COMM_SELF
static int words[MANY];
static MPI_Request requests[MANY];

/* Visits 0 to n - 1 in an order that suits a search from neither end. */
static int scattered(int i, int n) { return (int)(i * 7919L % n); }

static void attach(int n, int bytes) {
  MPI_Win win;
  MPI_Win_create_dynamic(MPI_INFO_NULL, SELF, &win);
  for (int i = n; i-- > 0;) MPI_Win_attach(win, &words[i], bytes);
  for (int i = 0; i < n; i++) MPI_Win_detach(win, &words[scattered(i, n)]);
  MPI_Win_free(&win);
}
static void attachments(int n) { attach(n, 2); }
static void empty_attachments(int n) { attach(n, 0); }

static void post_receives(int n, int spacing) {
  for (int i = 0; i < n; i++) MPI_Irecv(&words[i], 1, MPI_INT, 0, i * spacing, SELF, &requests[i]);
  for (int i = n; i-- > 0;) MPI_Send(&i, 1, MPI_INT, 0, i * spacing, SELF);
  MPI_Waitall(n, requests, MPI_STATUSES_IGNORE);
}
static void consecutive_tags(int n) { post_receives(n, 1); }
static void tags_1024_apart(int n) { post_receives(n, 1024); }
static void tags_65536_apart(int n) { post_receives(n, 65536); }

static void waiting_messages(int n) {
  for (int i = 0; i < n; i++) MPI_Isend(&words[i], 1, MPI_INT, 0, i << 16, SELF, &requests[i]);
  for (int i = n, word; i-- > 0;)
    MPI_Recv(&word, 1, MPI_INT, MPI_ANY_SOURCE, i << 16, SELF, MPI_STATUS_IGNORE);
  MPI_Waitall(n, requests, MPI_STATUSES_IGNORE);
}

static void cancelled_receives(int n) {
  for (int i = 0; i < n; i++) MPI_Irecv(&words[i], 1, MPI_INT, 0, 0, SELF, &requests[i]);
  for (int i = n; i-- > 0;) MPI_Cancel(&requests[i]);
  MPI_Waitall(n, requests, MPI_STATUSES_IGNORE);
}

static void cancelled_sends(int n) {
  for (int i = 0; i < n; i++) MPI_Issend(&words[i], 1, MPI_INT, 0, 0, SELF, &requests[i]);
  for (int i = 0; i < n; i++) MPI_Cancel(&requests[scattered(i, n)]);
  MPI_Waitall(n, requests, MPI_STATUSES_IGNORE);
}

static void freed_requests(int n) {
  for (int i = 0; i < n; i++) {
    MPI_Issend(&words[i], 1, MPI_INT, 0, i, SELF, &requests[i]);
    MPI_Request_free(&requests[i]);
  }
  for (int i = n, word; i-- > 0;) MPI_Recv(&word, 1, MPI_INT, 0, i, SELF, MPI_STATUS_IGNORE);
}

static void buffered_sends(int n) {
  static char space[MANY * (sizeof(int) + MPI_BSEND_OVERHEAD)];
  void *address;
  int bytes;
  MPI_Buffer_attach(space, sizeof space);
  for (int i = 0; i < n; i++) MPI_Bsend(&i, 1, MPI_INT, 0, i, SELF);
  for (int i = n; i-- > 0;) MPI_Recv(words, 1, MPI_INT, 0, i, SELF, MPI_STATUS_IGNORE);
  MPI_Buffer_detach(&address, &bytes);
}

static void partitioned_pairs(int n) {
  for (int i = 0; i < n; i++)
    MPI_Precv_init(words, 1, 1, MPI_INT, 0, 0, SELF, MPI_INFO_NULL, &requests[i]);
  for (int i = 0; i < n; i++) {
    MPI_Request_free(&requests[i]);
    MPI_Psend_init(words, 1, 1, MPI_INT, 0, 0, SELF, MPI_INFO_NULL, &requests[i]);
    MPI_Request_free(&requests[i]);
  }
}

static void set_attributes(MPI_Comm comm, int n) {
  for (int i = 0; i < n; i++) {
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &words[i], NULL);
    MPI_Comm_set_attr(comm, words[i], NULL);
  }
}

static void attributes(int n) {
  MPI_Comm copy;
  set_attributes(SELF, n);
  MPI_Comm_dup(SELF, &copy);
  MPI_Comm_free(&copy);
  for (int i = 0; i < n; i++) {
    MPI_Comm_delete_attr(SELF, words[scattered(i, n)]);
    MPI_Comm_free_keyval(&words[scattered(i, n)]);
  }
}

static void attributes_of_freed_keys(int n) {
  MPI_Comm comm;
  MPI_Comm_dup(SELF, &comm);
  set_attributes(comm, n);
  for (int i = 0; i < n; i++) {
    int key = words[i], found;
    void *value;
    MPI_Comm_free_keyval(&key);
    MPI_Comm_get_attr(comm, words[i], &value, &found);
    CHECK(found);
  }
  MPI_Comm_free(&comm);
}

static void info_keys(int n) {
  char key[MPI_MAX_INFO_KEY];
  MPI_Info info, copy;
  MPI_Info_create(&info);
  for (int i = 0; i < n; i++) sprintf(key, "%d", i), MPI_Info_set(info, key, "value");
  MPI_Info_dup(info, &copy);
  for (int i = 0, length, found; i < n; i++)
    MPI_Info_get_nthkey(info, i, key), MPI_Info_get_valuelen(info, key, &length, &found);
  for (int i = 0; i < n; i++) sprintf(key, "%d", scattered(i, n)), MPI_Info_delete(info, key);
  for (int i = 0; i < n / 2; i++) MPI_Info_get_nthkey(copy, i, key), MPI_Info_delete(copy, key);
  MPI_Info_free(&info);
  MPI_Info_free(&copy);
}

static void fortran_kinds(int n) {
  MPI_Datatype type;
  for (int i = 0; i < n; i++) MPI_Type_create_f90_real(n == FEW ? 1 : 2, i, &type);
}

static void error_codes(int n) {
  for (int i = 0, code; i < n; i++) {
    MPI_Add_error_code(MPI_ERR_OTHER, &code);
    MPI_Add_error_string(code, "text");
  }
}

static void memory_blocks(int n) {
  static void *blocks[MANY];
  for (int i = 0; i < n; i++) MPI_Alloc_mem(8, MPI_INFO_NULL, &blocks[i]);
  for (int i = 0; i < n; i++) MPI_Free_mem(blocks[scattered(i, n)]);
}

static void communicators_and_groups(int n) {
  static MPI_Comm comms[MANY];
  static MPI_Group groups[MANY];
  for (int i = 0; i < n; i++) {
    MPI_Comm_split(SELF, 0, 0, &comms[i]);
    MPI_Comm_group(comms[i], &groups[i]);
  }
  for (int i = 0; i < n; i++) MPI_Comm_free(&comms[scattered(i, n)]), MPI_Group_free(&groups[i]);
}

static void fields_of_a_struct(int n) {
  static MPI_Datatype parts[MANY];
  static MPI_Aint places[MANY];
  MPI_Datatype whole;
  for (int i = 0; i < n; i++) {
    MPI_Type_vector(2, 1, 2 + i, i % 2 ? MPI_INT : MPI_FLOAT, &parts[i]);
    places[i] = 32L * MANY * scattered(i, n);
    words[i] = 1;
  }
  MPI_Type_create_struct(n, words, places, parts, &whole);
  MPI_Type_commit(&whole);
  for (int i = 0; i < n; i++) MPI_Type_free(&parts[i]);
  MPI_Type_free(&whole);
}

static void measure(const char *name, void (*work)(int)) {
  char label[128];
  for (int n = FEW; n <= MANY; n *= 10) {
    snprintf(label, sizeof label, "%s %s", name, n == FEW ? "few" : "many");
    CALLGRIND_ZERO_STATS;
    work(n);
    CALLGRIND_DUMP_STATS_AT(label);
  }
  puts(name);
}
#define MEASURE(work) measure(#work, work)

int main(void) {
  MPI_Init(NULL, NULL);
  check_library();
  MEASURE(attachments);
  MEASURE(empty_attachments);
  MEASURE(consecutive_tags);
  MEASURE(tags_1024_apart);
  MEASURE(tags_65536_apart);
  MEASURE(waiting_messages);
  MEASURE(cancelled_receives);
  MEASURE(cancelled_sends);
  MEASURE(freed_requests);
  MEASURE(buffered_sends);
  MEASURE(partitioned_pairs);
  MEASURE(attributes);
  MEASURE(attributes_of_freed_keys);
  MEASURE(info_keys);
  MEASURE(fortran_kinds);
  MEASURE(error_codes);
  MEASURE(memory_blocks);
  MEASURE(communicators_and_groups);
  MEASURE(fields_of_a_struct);
  return finish();
}
