// The predefined attribute callbacks of C.

#define PLUMB_C_CALLBACKS(prefix)                                             \
  int prefix##NULL_COPY_FN(void*, int, void*, void*, void*, int* flag) {      \
    *flag = 0;                                                                \
    return 0;                                                                 \
  }                                                                           \
  int prefix##DUP_FN(void*, int, void*, void* value, void* copy, int* flag) { \
    *static_cast<void**>(copy) = value;                                       \
    *flag = 1;                                                                \
    return 0;                                                                 \
  }                                                                           \
  int prefix##NULL_DELETE_FN(void*, int, void*, void*) { return 0; }

#pragma GCC visibility push(default)
extern "C" {
PLUMB_C_CALLBACKS(OMPI_C_MPI_)
PLUMB_C_CALLBACKS(OMPI_C_MPI_COMM_)
PLUMB_C_CALLBACKS(OMPI_C_MPI_TYPE_)
PLUMB_C_CALLBACKS(OMPI_C_MPI_WIN_)
}
#pragma GCC visibility pop
