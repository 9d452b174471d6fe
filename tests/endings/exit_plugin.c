/* For plugin_host.c: leaves state in many chapters, and then uses it all while the process exits. */
#include "check.h"

static void *block;
static int keyval, code;
static MPI_Datatype real;
static MPI_Info info;
static char port[MPI_MAX_PORT_NAME];

void begin(void) {
  start();
  MPI_Alloc_mem(64, MPI_INFO_NULL, &block);
  MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &keyval, NULL);
  MPI_Comm_set_attr(MPI_COMM_WORLD, keyval, block);
  MPI_Add_error_class(&code);
  MPI_Add_error_string(code, "a text too long to be kept in place");
  MPI_Type_create_f90_real(6, 30, &real);
  MPI_Info_create(&info);
  MPI_Open_port(MPI_INFO_NULL, port);
}

void end(void) {
  char text[MPI_MAX_ERROR_STRING];
  void *value;
  int found, length;
  MPI_Comm copy;
  MPI_Datatype again;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  check_usable(copy, 1);
  MPI_Comm_get_attr(copy, keyval, &value, &found);
  CHECK(found && value == block);
  MPI_Error_string(code, text, &length);
  CHECK(!strcmp(text, "a text too long to be kept in place"));
  MPI_Type_create_f90_real(6, 30, &again);
  CHECK(again == real);
  MPI_Close_port(port);
  MPI_Comm_free(&copy);
  MPI_Comm_free_keyval(&keyval);
  MPI_Free_mem(block);
  CHECK(!finish());
  CHECK(MPI_Info_free(&info) == MPI_SUCCESS);
  puts("finalized");
}
