/* The MPI objects that this process has yet to free, for tests that assert that a scope leaks
 * nothing. The functions are local, need no setting, and may be called before MPI_Init and after
 * MPI_Finalize. Like any MPI call, they need MPI_THREAD_MULTIPLE to run beside another. */
#ifndef PLUMB_AUDIT_H
#define PLUMB_AUDIT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The values are part of the ABI; new kinds go at the end. */
enum {
  PLUMB_COMMUNICATOR,
  PLUMB_GROUP,
  PLUMB_DATATYPE,
  PLUMB_OP,
  PLUMB_REQUEST,
  PLUMB_MESSAGE,
  PLUMB_INFO,
  PLUMB_KEYVAL,
  PLUMB_ERROR_HANDLER,
  PLUMB_FILE,
  PLUMB_WINDOW,
  PLUMB_SESSION,
  PLUMB_MEMORY_BLOCK, /* from MPI_Alloc_mem */
  PLUMB_KINDS
};

/* Predefined handles are never counted. -1 for an unknown kind. */
__attribute__((visibility("default"))) int64_t plumb_live_objects(int kind);

/* Such as "error handler". Null for an unknown kind. */
__attribute__((visibility("default"))) const char* plumb_kind_name(int kind);

/* Names the present moment. From the first call on, Plumb notes where each object is made. */
__attribute__((visibility("default"))) uint64_t plumb_leak_mark(void);

/* How many objects were made since `mark` and are not yet freed, but for those that
 * PLUMB_LEAKS_SUPPRESSIONS names; -1 if that file is bad. Unless `size` is 0, `report` gets their
 * lines or the file's fault as a string, cut to fit. */
__attribute__((visibility("default"))) int64_t plumb_leaks_since(uint64_t mark, char* report,
                                                                 size_t size);

#ifdef __cplusplus
}
#endif

#endif
