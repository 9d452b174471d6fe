// MPI_COMM_DUP_FN and the other predefined callbacks of Fortran. The ABIs keep them in different
// libraries.

#include <cstdint>

// An mpi.h has macros of the upper-case names, so only the assembler may see those.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names being declared.
#define PLUMB_FORTRAN_PROCEDURE(target, lower, UPPER)                       \
  [[gnu::visibility("default")]] decltype(target) lower __attribute__((alias(#target)));     \
  [[gnu::visibility("default")]] decltype(target) lower##_ __attribute__((alias(#target)));  \
  [[gnu::visibility("default")]] decltype(target) lower##__ __attribute__((alias(#target))); \
  [[gnu::visibility("default")]] decltype(target) upper_##lower __asm__(#UPPER) __attribute__((alias(#target)));
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

void fortran_null_copy(int*, int*, void*, void*, void*, int* flag,
                       int* ierror) {
  *flag = 0;
  *ierror = 0;
}
PLUMB_FORTRAN_PROCEDURE(fortran_null_copy, mpi_null_copy_fn, MPI_NULL_COPY_FN)
PLUMB_FORTRAN_PROCEDURE(fortran_null_copy, mpi_comm_null_copy_fn, MPI_COMM_NULL_COPY_FN)
PLUMB_FORTRAN_PROCEDURE(fortran_null_copy, mpi_type_null_copy_fn, MPI_TYPE_NULL_COPY_FN)
PLUMB_FORTRAN_PROCEDURE(fortran_null_copy, mpi_win_null_copy_fn, MPI_WIN_NULL_COPY_FN)

void fortran_null_delete(int*, int*, void*, void*, int* ierror) {
  *ierror = 0;
}
PLUMB_FORTRAN_PROCEDURE(fortran_null_delete, mpi_null_delete_fn, MPI_NULL_DELETE_FN)
PLUMB_FORTRAN_PROCEDURE(fortran_null_delete, mpi_comm_null_delete_fn, MPI_COMM_NULL_DELETE_FN)
PLUMB_FORTRAN_PROCEDURE(fortran_null_delete, mpi_type_null_delete_fn, MPI_TYPE_NULL_DELETE_FN)
PLUMB_FORTRAN_PROCEDURE(fortran_null_delete, mpi_win_null_delete_fn, MPI_WIN_NULL_DELETE_FN)

void fortran_copy_integer(int*, int*, void*, const int* value, int* copy,
                          int* flag, int* ierror) {
  *copy = *value;
  *flag = 1;
  *ierror = 0;
}
PLUMB_FORTRAN_PROCEDURE(fortran_copy_integer, mpi_dup_fn, MPI_DUP_FN)

void fortran_copy_address(int*, int*, void*, const int64_t* value, int64_t* copy,
                          int* flag, int* ierror) {
  *copy = *value;
  *flag = 1;
  *ierror = 0;
}
PLUMB_FORTRAN_PROCEDURE(fortran_copy_address, mpi_comm_dup_fn, MPI_COMM_DUP_FN)
PLUMB_FORTRAN_PROCEDURE(fortran_copy_address, mpi_type_dup_fn, MPI_TYPE_DUP_FN)
PLUMB_FORTRAN_PROCEDURE(fortran_copy_address, mpi_win_dup_fn, MPI_WIN_DUP_FN)

// Only its address matters: MPI_REGISTER_DATAREP takes it for "no conversion".
void fortran_no_conversion(void*, int*, int*, void*, int64_t*, int64_t*,
                           int* ierror) {
  *ierror = 1;
}
PLUMB_FORTRAN_PROCEDURE(fortran_no_conversion, mpi_conversion_fn_null, MPI_CONVERSION_FN_NULL)
}
